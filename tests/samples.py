"""Texts that many tests share."""

import random

EN = (
    "The night baker weighs the flour twice, because a damp sack can spoil every loaf "
    "in the first batch of the morning."
)
ZH = "图书馆从2021年起延长开放时间，读者可以在晚上借阅旧报纸，也可以预约三楼的安静书房。"
TRADITIONAL = "圖書館從2021年起延長開放時間，讀者可以在晚上借閱舊報紙，也可以預約三樓的安靜書房。"


def words(seed, count):
    """Made-up words. Two seeds share no run of them."""
    chance = random.Random(f"words {seed}")
    return [
        "".join(chance.choices("bcdfghjklmnpqrstvwz", k=3)) + chance.choice(["ar", "en", "ix"]) for _ in range(count)
    ]


def prose(seed, count=60):
    return " ".join(words(seed, count))


def han(seed, count=120):
    return "".join(random.Random(f"han {seed}").choices([chr(code) for code in range(0x5400, 0x5700)], k=count))


def passages(report):
    return [passage for source in report.sources for passage in source.passages]


def ids(report):
    return [source.id for source in report.sources]


def about(subject, seed, count=40):
    """Words of a subject's own small vocabulary. Two seeds share no long run of them."""
    return " ".join(random.Random(f"{subject} {seed}").choices(words(subject, 30), k=count))


def examples(**labels):
    """Training rows: for each label, some texts about its subject."""
    return [{"text": about(subject, seed), "label": label} for label, subject in labels.items() for seed in range(12)]
