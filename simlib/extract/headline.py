"""Finds a page's title, without the site's name, and the line that shows it."""

import re

from simlib.extract.layout import HEADINGS, Line
from simlib.extract.metadata import Metadata

SEPARATOR = re.compile(r"\s[-–—·•»/:]+\s|\s?[|｜]\s?|_|(?<=[^\0-\u2e7f])\s?(?:-+|—)|-+(?=[^\0-\u2e7f])")
NOT_LETTERS = re.compile(r"[\W_]+")
MIN_TITLE, MAX_TITLE = 15, 300  # the shorter headings are sections' names, such as 新闻动态
TITLE_TO_TEXT = 5  # lines
# A line that is a smaller part of the title than this is the name of the site or of a section.
MIN_PART = 0.3
CONFIRMED = 2  # the fit of a line that is the title, or of a heading that is much of it


def find_headline(lines: list[Line], metadata: Metadata) -> tuple[str | None, int | None]:
    """Return the title, and the number of its line if the page shows it."""
    titles = [*metadata.meta_tags("og:title", "twitter:title", "articletitle"), *metadata.json_ld("headline")[:1]]
    titles = [title[:MAX_TITLE] for title in (*titles, metadata.title) if title]
    site = {_letters(name) for name in metadata.meta_tags("og:site_name", "application-name", "sitename")}
    titles = [title for title in titles if _letters(title) not in site] or titles
    own = [_strip_site_name(title, site) for title in titles]
    wholes, parts = {_letters(title) for title in titles}, {_letters(title) for title in own}
    shortest = MIN_PART * min(map(len, parts), default=0)
    longest = 2 * max(map(len, titles), default=0)

    best, number = 0.0, None
    for index, line in enumerate(lines):
        if shortest <= len(line.text) <= (MAX_TITLE if _level(line) == "h1" else longest):
            key = _letters(line.text)
            if key and key not in site and (fit := _score_headline(line, key, wholes, parts)) > best:
                best, number = fit, index
    # An h1 that no title bears out may be a logo or a section's name.
    if number is not None and (best >= CONFIRMED or not own):
        return lines[number].text, number
    return (own[0] if own else None), number


def _score_headline(line: Line, key: str, wholes: set[str], parts: set[str]) -> float:
    """How likely the line is the headline, given the declared titles with and without the site's name."""
    heading = _level(line)
    rank = (1 if heading == "h1" else 0.6 if heading else 0) + 0.05 * (not line.linked)
    if line.linked and not heading:
        return 0
    if key in parts or key in wholes:
        return CONFIRMED + rank
    is_start = any(whole.startswith(key) and len(key) > MIN_PART * len(whole) for whole in wholes)
    if heading and (is_start or any(key in part and 2 * len(key) > len(part) for part in parts)):
        return CONFIRMED - 0.5 + rank
    return rank if heading == "h1" and not line.linked and not any(key in whole for whole in wholes) else 0


def find_title_above(lines: list[Line], first: int, metadata: Metadata) -> int | None:
    """Return the heading over a text that starts at line `first`, for pages whose title tag names only the site."""
    if metadata.meta_tags("og:title") or metadata.json_ld("headline"):
        return None
    for number in range(first - 1, max(first - TITLE_TO_TEXT, 0) - 1, -1):
        line = lines[number]
        is_title = _level(line) in HEADINGS[:3] or "title" in (line.box.element.get("class") or "").lower()
        is_plain = not line.linked and not SEPARATOR.search(line.text)
        if is_title and is_plain and MIN_TITLE <= line.size <= MAX_TITLE:
            return number
    return None


def _letters(text: str) -> str:
    return NOT_LETTERS.sub("", text).lower()


def _level(line: Line) -> str | None:
    box = line.box
    return box.tag if box.tag in HEADINGS else "h1" if box.parent and box.parent.tag == "h1" else None


def _strip_site_name(title: str, site: set[str]) -> str:
    """From the start of the title to the end of its longest part: sites and sections nearly always come last."""
    cuts = [0, *(edge for found in SEPARATOR.finditer(title) for edge in found.span()), len(title)]
    spans = list(zip(cuts[::2], cuts[1::2], strict=True))
    spans = [(start, end) for start, end in spans if _letters(title[start:end]) not in site] or spans
    sizes = [len(title[start:end].encode()) for start, end in spans]
    if len(spans) > 1 and sizes[-1] < 3 * sum(sizes[:-1]) and sizes[-1] < 40:
        sizes.pop()
    return title[spans[0][0] : spans[sizes.index(max(sizes))][1]].strip() or title
