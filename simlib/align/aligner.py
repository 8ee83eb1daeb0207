"""Aligning documents with their candidate sources. Fingerprints only propose the pairs; here the texts decide."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from simlib.align.chains import places_of
from simlib.align.kinds import PASSAGE_KINDS, PassageKind
from simlib.align.passages import passages_of
from simlib.align.pieces import COLUMNS, END, SOURCE_END, SOURCE_START, START, VERBATIM, pieces_of
from simlib.align.queries import Queries, one_of
from simlib.align.rewording import rewordings_of
from simlib.align.runs import seeds_of, shared_runs
from simlib.document import DocumentVersion
from simlib.fingerprint.keys import whole_units
from simlib.fingerprint.shingles import GUARANTEE, sums_of
from simlib.jit import Array, borrowed, inlined, kernel, with_room
from simlib.text.terms import Language, stems_of
from simlib.text.tokens import Texts, Tokens, room_for, scan

_VERBATIM, _EDITED, _PARAPHRASED = map(PASSAGE_KINDS.index, ("verbatim", "edited", "paraphrased"))
_RUN = -1  # in the place of `how`, marks a row that is an exact run


class Pairs(NamedTuple):
    """Which tokens of which query to align with which source. Those of one source come together."""

    sources: Array
    queries: Array
    firsts: Array
    lasts: Array
    reworded: Array
    """Whether to look for rewording too, which doubles the work."""


class Span(NamedTuple):
    """A passage: tokens in the document, code points in the source."""

    first: int
    last: int
    source_start: int
    source_end: int
    how: int
    """The place of its kind in `PASSAGE_KINDS`."""

    @property
    def kind(self) -> PassageKind:
        return PASSAGE_KINDS[self.how]


class Alignment(NamedTuple):
    spans: list[Span]
    runs: list[tuple[int, int]]
    """The document's tokens that stand in the source exactly, as ranges."""


class SourceAlignment(NamedTuple):
    """A draft's alignment with one source."""

    source: DocumentVersion
    text: bytes
    alignment: Alignment
    ignored: bool
    """Whether the user chose to leave this source out."""


def covered(size: int, spans: Iterable[Span]) -> Array:
    inside = np.zeros(size, np.bool_)
    for span in spans:
        inside[span.first : span.last] = True
    return inside


def align_all(queries: Queries, sources: Texts, language: Language) -> list[tuple[int, int, Alignment]]:
    """Align every query with every source."""
    lengths, count = np.diff(queries.bounds), len(sources.bounds) - 1
    which, query = np.divmod(np.arange(count * len(lengths)), len(lengths) or 1)
    return align(
        queries,
        sources,
        Pairs(which, query, np.zeros_like(query), lengths[query], np.ones_like(query)),
        language,
    )


def align(queries: Queries, sources: Texts, pairs: Pairs, language: Language) -> list[tuple[int, int, Alignment]]:
    """The query, the source and the alignment of each pair that shares a passage."""
    found = _align(queries, sources, pairs, language)
    aligned = defaultdict[int, Alignment](lambda: Alignment([], []))
    for pair, first, last, source_start, source_end, how in zip(*found.T.tolist(), strict=True):
        if how == _RUN:
            aligned[pair].runs.append((first, last))
        else:
            insort(aligned[pair].spans, Span(first, last, source_start, source_end, how))
    return [(pairs.queries.item(pair), pairs.sources.item(pair), alignment) for pair, alignment in aligned.items()]


@kernel
def _align(queries: Queries, sources: Texts, pairs: Pairs, language: Language) -> Array:
    room = room_for(sources, language.folding)
    row, taken = np.empty(len(room.hashes) + 2, np.int64), queries.blocked.copy()
    return _align_in(room, row, taken, queries, sources, pairs, language)


@kernel
def _align_in(
    room: Tokens, row: Array, taken: Array, queries: Queries, sources: Texts, pairs: Pairs, language: Language
) -> Array:
    room, row, taken, queries, sources, language = borrowed((room, row, taken, queries, sources, language))
    found, count, pair = np.empty((1024, 6), np.int64), 0, 0
    no_places = places_of(room.hashes[:0])
    while pair < len(pairs.sources):
        number = pairs.sources[pair]
        source = scan(sources, number, language.folding, room)
        seeds, places = seeds_of(source), no_places
        while pair < len(pairs.sources) and pairs.sources[pair] == number:
            query, offset = one_of(queries, pairs.queries[pair]), queries.bounds[pairs.queries[pair]]
            first, last = pairs.firsts[pair], pairs.lasts[pair]
            runs = passages = _equal_unit(query, source)
            reworded = passages[:0]
            if not len(passages):
                runs = shared_runs(query.hashes, query.windows, first, last, source.hashes, seeds)
                pieces = pieces_of(query, source, runs, taken[offset : offset + len(query.hashes)], row)
                passages = passages_of(query, source, pieces)
                if pairs.reworded[pair] and not _is_all(passages, first, last, len(source.hashes)):
                    places = places if len(places.stems) else places_of(stems_of(source, language.table))
                    reworded = rewordings_of(query, first, last, source, places, passages)
            if len(passages) + len(reworded):
                found = with_room(found, count + len(passages) + len(reworded) + len(runs))
                count += _record(found[count:], pair, source, passages, reworded, runs)
            pair += 1
    return found[:count]


@inlined
def _is_all(passages: Array, first: int, last: int, source_length: int) -> bool:
    """Whether one passage is the whole of either text, which leaves nothing to have been reworded."""
    if len(passages) != 1:
        return False
    is_source = passages[0, SOURCE_END] - passages[0, SOURCE_START] == source_length
    return bool(is_source or (passages[0, START] <= first and last <= passages[0, END]))


@kernel
def _equal_unit(query: Queries, source: Tokens) -> Array:
    """For a text too short for the guarantee: the sentence, paragraph or article that it equals, as a passage."""
    length, passages = len(query.hashes), np.zeros((1, COLUMNS), np.int64)
    if length < GUARANTEE and query.weights.sum() < GUARANTEE:
        units = whole_units(source, sums_of(source))
        for unit in range(len(units)):
            first, last, same = units[unit, 0], units[unit, 1], 0
            while last - first == length > same and source.hashes[first + same] == query.hashes[same]:
                same += 1
            if same == length == last - first:
                passages[0, END], passages[0, VERBATIM] = length, True
                passages[0, SOURCE_START], passages[0, SOURCE_END] = first, last
                return passages
    return passages[:0]


@kernel
def _record(rows: Array, pair: int, source: Tokens, passages: Array, reworded: Array, runs: Array) -> int:
    """Write rows of (pair, *Span), and count them."""
    count = len(passages) + len(reworded)
    for at in range(count):
        passage = passages[at] if at < len(passages) else reworded[at - len(passages)]
        rows[at, 1], rows[at, 2] = passage[START], passage[END]
        rows[at, 3], rows[at, 4] = source.starts[passage[SOURCE_START]], source.ends[passage[SOURCE_END] - 1]
        rows[at, 5] = _PARAPHRASED if at >= len(passages) else _VERBATIM if passage[VERBATIM] else _EDITED
    following = 0
    for run in runs:
        while following < len(passages) and passages[following, END] <= run[0]:
            following += 1
        if following < len(passages) and passages[following, START] < run[1]:
            rows[count, 1], rows[count, 2], rows[count, 5] = run[0], run[1], _RUN
            count += 1
    rows[:count, 0] = pair
    return count
