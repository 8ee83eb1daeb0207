"""Takes the headline, bylines, credits and pointers to other pages out of an article's box."""

import re

from simlib.extract.body import Body
from simlib.extract.layout import HEADINGS, Line

CREDIT = re.compile(
    r"(?:^|[\s(（\[【|/])(?:(?:责任|責任|值班|本文|执行)?(?:编辑|編輯)|责编|責編|作者"
    r"|(?:文章|稿件|信息)?[来來]源|校对|审核|监制|原[标標][题題]"
    r"|(?:发布|發[布佈]|发表|更新)?(?:时间|時間|日期)|浏览|点击|字号)\s*[:：|丨｜/]"
    r"|^(?:责任)?编辑\s|^(?:\W*(?:字号|打印|关闭|分享|收藏|返回顶部|图集)(?:本页|窗口)?)+\W*$"
    r"|^(?:By|BY) [A-Z]|^(?:(?:Posted|Published|Updated|Last updated)\b.*\d|Written by|Filed under|Tags:|Source:)"
    r"|^\W*(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?\s*\d\d?:\d\d)"
)
NOTICE = re.compile(
    r"^\W*?(?:(?:免责|特别|版权|免責|版權)?[声聲]明\W|(?:copyright\W*)?(?:©|\(c\) ?\d)|copyright \d{4}"
    r"|[上下]一[篇页頁]|分享到|扫一扫|扫描二维码|相关(?:阅读|新闻|文章|推荐)|(?:推荐|延伸)阅读)"
    r"|all rights reserved|版[权權]所有(?![者人权權])"
    r"|[转轉][载載][请請][注註]明|未[经經].{0,12}(?:不得|禁止|严禁)[转轉][载載]",
    re.IGNORECASE,
)
ADVERT = re.compile(r"\W*(?:advertisement|advert|ad|sponsored|广告|廣告)\W*", re.IGNORECASE)
CONTENT_TAGS = ("p", "li", "dt", "dd", "td", "th", "pre", "blockquote", *HEADINGS)  # tags of authors, not of templates
MAX_CREDIT, MAX_NOTICE = 200, 400  # bytes
MAX_KICKER = 300  # more text than this above the headline is the article's own


def trim_body(lines: list[Line], body: Body, headline: int | None) -> list[int]:
    """Return the numbers of the body's lines, without the headline, credits, adverts and links to other pages."""
    numbers = [n for n in body.lines if not _is_pointer(lines, n) and not ADVERT.fullmatch(lines[n].text[:30])]
    if headline is not None and sum(lines[n].size for n in numbers if n < headline) < MAX_KICKER:
        numbers = [n for n in numbers if n > headline or (lines[n].is_sentence and lines[n].box.tag not in HEADINGS)]

    def is_edge(number: int) -> bool:
        line = lines[number]
        if line.size < MAX_CREDIT and not line.is_sentence and CREDIT.search(line.text):
            return True
        is_verse = line.text.endswith((",", "，"))
        return not (line.is_prose or is_verse or body.core.holds(number) or line.box.tag in CONTENT_TAGS)

    first, last = 0, len(numbers)
    while first < last and is_edge(numbers[first]):
        first += 1
    while first < last and (is_edge(numbers[last - 1]) or _is_closing(lines[numbers[last - 1]])):
        last -= 1
    return numbers[first:last]


def _is_pointer(lines: list[Line], number: int) -> bool:
    """A link to elsewhere. Cells, addresses, whole paragraphs, and lone headings and items are part of the text."""
    line = lines[number]
    if not (line.linked and line.is_link):
        return False
    if line.box.tag == "td" or line.text.startswith(("http", "www.")):
        return False
    alone = not any(other.is_link for other in lines[number - 1 : number] + lines[number + 1 : number + 2])
    is_paragraph = line.box.tag == "p" and line.size > MAX_CREDIT
    return not (is_paragraph or (alone and line.box.tag in (*HEADINGS, "li")))


def _is_closing(line: Line) -> bool:
    if line.box.tag in HEADINGS and not line.is_prose:
        return True
    return line.size < MAX_NOTICE and NOTICE.search(line.text) is not None
