"""Chooses what a report leaves out of other people's texts: all but the matched passages and a little context."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from simlib.check.results import Report, Source
from simlib.chinese import is_chinese

# Characters on each side of a passage: a sentence or two, enough to see how the text uses it.
CONTEXT, CHINESE_CONTEXT = 200, 70
# Of a text's unmatched part. Without this limit, the context would be nearly all of a short text.
MAX_SHOWN = 1 / 3

_WORD_CHARACTER = re.compile(r"\w")
_SPELLED = "[!-\u2e7f]{1,20}"  # Han characters come later, and may be cut anywhere.
_LAST_WORD, _FIRST_WORD = re.compile(rf"(?<=\s){_SPELLED}\Z"), re.compile(rf"{_SPELLED}(?=\s)")


class Span(NamedTuple):
    start: int
    end: int


Contexts = Mapping[str, int]
"""For each text, how many characters are shown on either side of its passages."""


def document_spans(report: Report) -> list[Span]:
    return [Span(passage.start, passage.end) for source in report.sources for passage in source.passages]


def source_spans(source: Source) -> list[Span]:
    return [Span(passage.source_start, passage.source_end) for passage in source.passages]


def size_contexts(reports: Iterable[Report], both_sides: bool = False) -> Contexts:
    """Return how much context to show of each text.

    It goes by all of a text's passages in one file, or many reports together could show the whole of it.
    """
    pooled: defaultdict[str, list[Span]] = defaultdict(list)
    for report in reports:
        if both_sides:
            pooled[report.text] += document_spans(report)
        for source in report.sources:
            pooled[source.text or ""] += source_spans(source)
    return {text: _context(text, list(_unmatched(text, spans))) for text, spans in pooled.items()}


def find_omissions(text: str, spans: list[Span], context: int) -> list[Span]:
    """Return the parts that lie further than `context` from any passage, widened to whole words."""
    found = []
    for gap in _unmatched(text, spans):
        start, end = gap.start + context * (gap.start > 0), gap.end - context * (gap.end < len(text))
        if start < end and _WORD_CHARACTER.search(text, start, end):
            before, after = _LAST_WORD.search(text, gap.start, start), _FIRST_WORD.match(text, end, gap.end)
            found.append(Span(before.start() if before else start, after.end() if after else end))
    return found


def _context(text: str, gaps: list[Span]) -> int:
    sides = sum((gap.start > 0) + (gap.end < len(text)) for gap in gaps)
    allowed = int(MAX_SHOWN * sum(gap.end - gap.start for gap in gaps) / max(sides, 1))
    return min(allowed, CHINESE_CONTEXT if is_chinese(text) else CONTEXT)


def _unmatched(text: str, spans: list[Span]) -> Iterator[Span]:
    reached = 0
    for start, end in [*sorted(spans), (len(text), len(text))]:
        if reached < start:
            yield Span(reached, start)
        reached = max(reached, end)
