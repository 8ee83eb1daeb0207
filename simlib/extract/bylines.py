"""Finds the short lines around a headline and an article's ends, and the author that they or the page's tags name."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from simlib.extract.boilerplate import BOILERPLATE, FOREIGN
from simlib.extract.layout import Box, Line
from simlib.extract.metadata import Metadata
from simlib.extract.parsing import Element, collapse_spaces

MAX_BYLINE = 300  # bytes
BELOW_HEADLINE, ABOVE_TEXT, BELOW_TEXT = 14, 5, 4  # lines; share buttons often come before the byline
ELSEWHERE = re.compile(r"related|recommend|popular|trending|teaser|promo", re.IGNORECASE)
MARKED_ELEMENTS = 60  # a byline's box has fewer

AUTHOR_TAGS = ("citation_author", "dc.creator", "parsely-author", "author", "article:author")
CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w'’.-]*"
NAME = rf"{CAPITALISED}(?: (?:(?:van|von|der?|la|da|bin|al) )*{CAPITALISED}){{0,3}}"
BY = re.compile(
    r"(?i:^(?:(?:written|story|words|opinion|analysis) )?by\b:?"
    r"|^(?:posted|published)\b.{0,60}?\bby|[|·•] ?by|^authors?:)"
    rf" ?({NAME}(?:(?:, | and | & ){NAME})*)(?! (?!(?:on|at|in|for)\b)[a-z]|\w|, [a-z])"
)
DAY = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d")
AFTER_NAME = re.compile(
    r"\s*(?:[|·•/@(（]|\s[-–—]\s|\b(?:on|at|for|Published|Posted|Updated|Staff|Senior|Contributor|Correspondent)\b"
    rf"|{DAY.pattern}|\s\d).*"
)
# A name of two characters is often spaced out to the width of three.
HAN_NAME = r"(?:[一-鿿]{1,6}·[一-鿿·]{1,9}|[一-鿿]{2,4}|[一-鿿]\s[一-鿿])(?![一-鿿:：])"
HAN_NAMES = rf"{HAN_NAME}(?:[\s、,，]+{HAN_NAME})*"
WRITER = re.compile(
    rf"(?:(?<![一-鿿])(?:本文|文章)?(?:作者|撰文|撰稿人?)\s*[:：|丨｜/]|(?<![一-鿿])文\s*[/|丨｜／])\s*"
    rf"(?:[一-鿿]{{0,8}}(?:作者|[记記]者)\s*)?({HAN_NAMES}|{NAME}(?!\w)|[\w·]{{2,20}}(?![\w:：]))"
)
REPORTER = re.compile(
    rf"(?<!摄影)(?<!攝影)[记記]者(?:\s*[:：/]\s*|\s+)({HAN_NAMES})|[记記]者([一-鿿、]{{2,11}}?)(?:[)）]|[报報][道導])"
)
ROLES = re.compile(
    r"[\s、,，]*(?:通讯员|实习生|[记記]者|摄影|[编編][辑輯]|责编|[来來]源|[报報][道導]|发自|时间|日期).*"
)
NOBODY = re.compile(
    r"https?:|www\.|\.(?:com|cn|net|org)\b|^@|^\W*\d*$|^(?:admin\w*|unknown|null|none|by|authors?|佚名|未知|不详)$",
    re.I,
)
OTHER_ROLE = re.compile(r"[编編辑輯源]\W*$")
OUTLET = re.compile(r"(?:[网網报報社]|新[闻聞]|[财財][经經]|科技|整理|[综綜]合)$")
AUTHOR_CLASS = re.compile(r"author|byline", re.IGNORECASE)
MAX_AUTHOR = 100


class Byline(Struct, frozen=True):
    line: Line
    is_below: bool
    """Whether it comes after the text."""

    def elements(self) -> Iterator[Element]:
        """Yield the elements that the line may be written in, innermost last."""
        box = self.line.box
        if box.end - box.start <= ABOVE_TEXT:
            yield from islice(box.element.iter(), MARKED_ELEMENTS)


def find_bylines(lines: list[Line], text: list[int], headline: int | None) -> list[Byline]:
    """Return the lines that may be bylines, likeliest first.

    Dates and names further away are the site's clock, or belong to comments and other articles.
    """
    if not text:
        return []
    first = next((n for n in text if lines[n].is_sentence or lines[n].size > MAX_BYLINE), text[0])
    if headline is None:
        above = [*range(first - 1, max(first - ABOVE_TEXT, 0) - 1, -1)]
    else:
        above = [*range(headline + 1, min(headline + BELOW_HEADLINE, max(first, headline + 2)) + 1)]
        above += range(max(first - ABOVE_TEXT, headline + 1), first)
        above += [number for number in (headline - 1, headline - 2) if _is_beside(lines, number, headline)]
    below = range(text[-1], text[-1] + BELOW_TEXT + 1)
    near = (number for number in dict.fromkeys((*above, *below)) if 0 <= number < len(lines) and number != headline)
    return [Byline(lines[n], n not in above) for n in near if _may_be_byline(lines[n], headline, first)]


def _is_beside(lines: list[Line], number: int, headline: int) -> bool:
    """Return whether a line above the headline shares a box with it that is not the whole page."""
    box: Box | None = lines[headline].box
    while box and not box.holds(number):
        box = box.parent
    return box is not None and (box.tag == "article" or (box.tag != "body" and box.start >= max(1, number - 2)))


def _may_be_byline(line: Line, headline: int | None, first: int) -> bool:
    if line.size > MAX_BYLINE:
        return False
    box: Box | None = line.box
    while box and not box.holds(headline) and not box.holds(first):
        if box.purpose == FOREIGN and box.end - box.start > 1:
            return False
        if box.purpose == BOILERPLATE and (box.tag == "nav" or ELSEWHERE.search(box.element.get("class") or "")):
            return False
        if box.tag in ("header", "footer") and box.parent and box.parent.tag == "body":
            return False
        box = box.parent
    return True


def find_author(metadata: Metadata, bylines: list[Byline], opening: str) -> str | None:
    """Return the article's author, if the page names one.

    Editors and sources are not authors. Several authors are parted by commas.
    """
    return next(filter(None, map(_clean_name, _candidates(metadata, bylines, opening))), None)


def _candidates(metadata: Metadata, bylines: list[Byline], opening: str) -> Iterator[str]:
    # Chinese sites put their own name or the editor's in the author tag, so what the page shows comes first.
    texts = [byline.line.text for byline in bylines]
    for pattern, places in ((WRITER, texts), (REPORTER, [opening[:60], *texts])):
        for text in places:
            if found := pattern.search(text):
                names = ROLES.sub("", found[found.lastindex or 1])
                if re.fullmatch(HAN_NAMES, names):
                    names = ", ".join("".join(name.split()) for name in re.findall(HAN_NAME, names))
                yield names
    yield ", ".join(dict.fromkeys(filter(None, map(_clean_name, metadata.json_ld("author")))))
    site = [name.lower() for name in metadata.meta_tags("og:site_name", "application-name", "sitename")]
    for name in metadata.meta_tags(*AUTHOR_TAGS):
        is_other = any(name in text and OTHER_ROLE.search(text.partition(name)[0]) for text in texts)
        is_site = name.lower() in site or OUTLET.search(name) or (not name.isascii() and name in metadata.title[-12:])
        if not is_other and not is_site:
            yield name
    for byline in bylines:
        line = byline.line
        # "By Monday, Paris had fallen." is no byline.
        if not (line.is_sentence and line.text.startswith("By ")) and (found := BY.search(DAY.sub("|", line.text))):
            yield found[1]
    for byline in bylines:
        for element in reversed([*byline.elements()]):
            if not AUTHOR_CLASS.search(f"{element.get('class')}{element.get('rel')}{element.get('itemprop')}"):
                continue
            if re.fullmatch(rf"{NAME}|[\w.-]{{2,20}}", name := collapse_spaces("".join(map(str, element.itertext())))):
                yield name


def _clean_name(written: str) -> str | None:
    if len(written) > 2 * MAX_AUTHOR or NOBODY.search(written):
        return None
    name = AFTER_NAME.sub("", re.sub(r"(?i)^by:? ", "", written)).strip(" ,;")
    return name if name and len(name) <= MAX_AUTHOR else None
