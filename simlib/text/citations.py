"""Finds a text's quotations and reference lists. Offsets count code points."""

import re
from collections.abc import Iterator

MAX_QUOTATION = 3000  # characters; a mark with no partner must not swallow the text after it
MAX_ENTRY = 500  # characters on a line; longer ones are prose
MAX_CUE_GAP = 300  # characters between two lines that look like entries


def _quote_pattern(opening: str, closing: str) -> str:
    return rf"{opening}(?:(?!\n\s*\n|{opening}|{closing})[\s\S]){{1,{MAX_QUOTATION}}}+{closing}"


_MARKED = "|".join(
    [
        *(_quote_pattern(*marks) for marks in ("“”", "「」", "『』", "«»", "＂＂")),
        r"(?<![0-9A-Za-z.,!?])(?!\"\s)" + _quote_pattern('"', '"'),
        _quote_pattern("‘", "’(?![A-Za-z])"),
        _quote_pattern(r"(?<![\w.,!?])'(?=[^\W\d])", r"(?<=\S)'(?!\w)"),
    ]
)
_QUOTATION = re.compile(rf"{_MARKED}|^ {{0,3}}>.*", re.MULTILINE)
_OPENING = re.compile("[“「『«＂\"‘'>]")  # A search for one character is many times faster than for a quotation.
_HEADING = re.compile(
    r"^[ \t\u3000#*_\[【]*(?:[\dIVX一二三四五六七八九十]+[.、]? *)?"
    r"(?:references?(?: list| cited)?|bibliography|works cited|literature cited"
    r"|(?:主要)?[参參]\s?考\s?(?:文\s?[献獻]|[资資]料|[书書]目)|引用文[献獻])"
    r"[ \t*_\]】]*(?:[:：]|\r?$)",
    re.MULTILINE | re.IGNORECASE,
)
_ENTRY_CUE = re.compile(
    r"^\s*(?:[\[［(（]\d+[\]］)）]|\d{1,3}[.．、](?!\d))"  # a number
    r"|[,，.．(（:：]\s*(?:\w+\.? ){0,2}(?:1[5-9]|20)\d\d[a-z]?年?\s*(?:[,，.．。()（）;；:：]|$)"  # a year
    r"|https?://|\bdoi\b|\[[A-Z]{1,2}(?:/OL)?\]|\bpp?\. ?\d|^\s*[A-Z][\w'’-]+, [A-Z]\."
)
_NEXT_SECTION = re.compile(
    r"[\s#*\d.]*(?:appendi|acknowledg|chapter\b|introduction\s*$|附\s?[录錄]|致\s?[谢謝]|第.{1,3}章)", re.IGNORECASE
)
_LINE = re.compile(r".+")


def find_quotations(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each quotation, whether in quotation marks or on a line that starts with `>`."""
    at = 0
    while opening := _OPENING.search(text, at):
        start, at = opening.span()
        if opening[0] == ">":  # It may be indented.
            start -= len(before := text[max(start - 3, 0) : start]) - len(before.rstrip(" "))
        if found := _QUOTATION.match(text, start):
            yield found.span()
            at = found.end()


def find_references(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each reference list.

    A list runs from its heading to the last line that looks like an entry, so that prose further on still counts.
    """
    at = 0
    while heading := _HEADING.search(text, at):
        at, wrapped = heading.end(), False
        for line in _LINE.finditer(text, at):
            content = line[0].rstrip()
            if len(content) > MAX_ENTRY or line.start() - at > MAX_CUE_GAP or _NEXT_SECTION.match(content):
                break
            if _ENTRY_CUE.search(content) or (wrapped and content and line.start() == at + 1):
                at, wrapped = line.end(), bool(_ENTRY_CUE.search(content)) and not content.endswith((".", "。", "．"))
        if at > heading.end():
            yield heading.start(), at
