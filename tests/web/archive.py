"""A small corpus for the API's tests."""

ORIGINAL = (
    "The harbour authority closed the eastern pier on Monday after divers found that three of its oak piles "
    "had rotted through below the waterline, and ferries will berth at the coal wharf until spring."
)
CHINESE = (
    "市政府昨天宣布，老城区的石板路将在明年春天全部翻修，沿街商户可以申请三个月的租金补贴，施工期间公交车改道行驶。"
)
OTHER = "Beekeepers in the valley report a poor season, since late frosts killed the clover that their hives feed on."
COPY = f"Our reporter writes from the coast this week. {ORIGINAL}"
ROWS = [
    {"id": "pier", "title": "Eastern pier closed", "text": ORIGINAL, "published": "2024-03-01"},
    {"id": "路", "title": "老城区翻修", "text": CHINESE, "published": "2024-03-02"},
    {"id": 7, "text": OTHER, "published": "2024-03-03"},
]


def refusal(answer):
    return answer.status_code, answer.json()["code"]
