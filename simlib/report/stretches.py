"""Cuts a text into stretches that are each marked in one way. All slicing by offset happens here."""

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeVar

from simlib.check.results import Exclusion, ExclusionKind, Passage, Report, Source
from simlib.report.excerpts import Span, find_omissions, source_spans
from simlib.text.flags import Flag, FlagKind

# These draw nothing, though Unicode files them as letters or symbols: the Hangul fillers and the blank Braille cell.
BLANK_GLYPHS = "\u115f\u1160\u3164\uffa0\u2800"
# A cut moves this far at most to fall between words; it is longer than nearly any English word.
WORD_REACH = 20


@dataclass(frozen=True, slots=True)
class Mark:
    """Where a passage lies in one of its two texts."""

    start: int
    end: int
    source: int
    """The source's number in the report, from 1."""
    index: int
    """The passage's place among its source's passages."""
    passage: Passage

    @property
    def key(self) -> str:
        return f"{self.source}.{self.index}"


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    flag: FlagKind | None = None
    """With `hidden-characters`, the text is nothing but characters that can't be seen."""


@dataclass(frozen=True, slots=True)
class Stretch:
    start: int
    end: int
    pieces: tuple[Piece, ...]
    """Empty when the text is elided."""
    marks: tuple[Mark, ...] = ()
    """Every passage that covers it, the best source's first."""
    excluded: ExclusionKind | None = None
    omitted: bool = False
    """Whether it lies outside the excerpts, and so must not leave the screen."""

    @property
    def shown_as(self) -> str | None:
        """Equal for neighbours that read as one passage, or as one part left out; None for plain text."""
        return self.marks[0].key if self.marks else self.excluded


Layer = TypeVar("Layer", bound=Mark | Exclusion | Flag | Span)


def document_marks(report: Report) -> list[Mark]:
    return [
        Mark(passage.start, passage.end, number, index, passage)
        for number, source in enumerate(report.sources, 1)
        for index, passage in enumerate(source.passages)
    ]


def cut_document(report: Report, context: int | None = None, omitted: Sequence[Span] = ()) -> list[Stretch]:
    """Cut a document into stretches that tile it. Given `context`, elide text that far from any passage or flag."""
    return _cut(report.text, document_marks(report), report.excluded, report.flags, context, omitted)


def cut_source(source: Source, number: int, context: int = 0) -> list[Stretch]:
    """Cut a source. What lies further than `context` from its passages is `omitted`; without its text, elided."""
    marks = [
        Mark(passage.source_start, passage.source_end, number, index, passage)
        for index, passage in enumerate(source.passages)
    ]
    # A short passage inside a long one could otherwise never be picked from this side.
    marks.sort(key=lambda mark: mark.end - mark.start)
    if source.text is None:
        return _cut(_known_text(source.passages), marks, [], [], context=0)
    return _cut(source.text, marks, [], [], None, find_omissions(source.text, source_spans(source), context))


def group_runs(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Group the neighbouring stretches that share one label."""
    return [list(run) for _, run in groupby(stretches, lambda stretch: stretch.shown_as)]


def count_covered(spans: Sequence[Exclusion]) -> int:
    """Return how many characters lie in at least one span."""
    length = max((span.end for span in spans), default=0)
    return sum(end - start for start, end, active in _layers(spans, length) if active)


def _cut(
    text: str,
    marks: Sequence[Mark],
    excluded: Sequence[Exclusion],
    flags: Sequence[Flag],
    context: int | None,
    omitted: Sequence[Span] = (),
) -> list[Stretch]:
    flagged = [
        Flag(active[0].kind, start, end) for start, end, active in _layers(_sort_flags(flags), len(text)) if active
    ]
    spans: list[Mark | Exclusion | Span] = [*marks, *excluded, *omitted]
    stretches = []
    for start, end, active in _layers(spans, len(text)):
        covering = tuple(span for span in active if isinstance(span, Mark))
        reason = next((span.kind for span in active if isinstance(span, Exclusion)), None)
        is_omitted = any(isinstance(span, Span) for span in active)
        inside = _flags_within(flagged, start, end)
        gaps = [] if covering or context is None else _gaps(text, start, end, inside, context)
        edges = [start, *(edge for gap in gaps for edge in gap), end]
        for position, (left, right) in enumerate(pairwise(edges)):
            if left < right:
                elided = position % 2 == 1
                pieces = () if elided else tuple(_pieces(text, left, right, _flags_within(inside, left, right)))
                stretches.append(Stretch(left, right, pieces, covering, reason, is_omitted))
    return stretches


def _sort_flags(flags: Sequence[Flag]) -> list[Flag]:
    """Put hidden characters first, so that one inside a word of look-alike letters is still revealed."""
    return sorted(flags, key=lambda flag: flag.kind != "hidden-characters")


def _layers(spans: Sequence[Layer], length: int) -> Iterator[tuple[int, int, list[Layer]]]:
    """Split 0..length at every span's ends, and yield each part with the spans that cover it, in the order given."""
    toggled: defaultdict[int, set[int]] = defaultdict(set)
    for rank, span in enumerate(spans):
        if span.start < min(span.end, length):
            toggled[span.start].add(rank)
            toggled[min(span.end, length)].add(rank)
    active: set[int] = set()
    for start, end in pairwise(sorted({0, length, *toggled})):
        active ^= toggled[start]
        yield start, end, [spans[rank] for rank in sorted(active)]


def _flags_within(flags: Sequence[Flag], start: int, end: int) -> list[Flag]:
    """Return the parts of sorted, disjoint flags that lie between start and end."""
    first = bisect_right(flags, start, key=lambda flag: flag.end)
    last = bisect_right(flags, end - 1, key=lambda flag: flag.start)
    return [Flag(flag.kind, max(flag.start, start), min(flag.end, end)) for flag in flags[first:last]]


def _gaps(text: str, start: int, end: int, flags: Sequence[Flag], context: int) -> list[tuple[int, int]]:
    """Return what to elide from unmatched text. No gap is shorter than `context`: its notice would save nothing."""
    edges = [start, *(edge for flag in flags for edge in (flag.start, flag.end)), end]
    reach = min(WORD_REACH, context)
    gaps = []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if right - left > 3 * context:
            left, right = left + context, right - context
            space_before, space_after = text.rfind(" ", left - reach, left), text.find(" ", right, right + reach)
            gaps.append((left if space_before < 0 else space_before + 1, right if space_after < 0 else space_after))
    return gaps


def _pieces(text: str, start: int, end: int, flags: Sequence[Flag]) -> Iterator[Piece]:
    for flag in flags:
        if start < flag.start:
            yield Piece(text[start : flag.start])
        if flag.kind == "hidden-characters":
            for hidden, characters in groupby(text[flag.start : flag.end], _is_invisible):
                yield Piece("".join(characters), flag.kind if hidden else None)
        else:
            yield Piece(text[flag.start : flag.end], flag.kind)
        start = flag.end
    if start < end:
        yield Piece(text[start:end])


def _is_invisible(character: str) -> bool:
    # Variation selectors and the grapheme joiner are marks that, unlike accents, have no combining class.
    category = unicodedata.category(character)
    if category == "Mn":
        return not unicodedata.combining(character)
    return character in BLANK_GLYPHS or not (character.isprintable() or character in "\t\r\n")


def _known_text(passages: Sequence[Passage]) -> str:
    """Return the passages' source text at its true offsets, with spaces standing in for the rest."""
    parts, length = [], 0
    for passage in sorted(passages, key=lambda passage: passage.source_start):
        ahead = passage.source_start - length
        parts.append(" " * ahead + passage.source_text[max(-ahead, 0) :])
        length += len(parts[-1])
    return "".join(parts)
