"""Aligns documents with their candidate sources. Fingerprints only propose the pairs; here the texts decide."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from simlib.align.chains import index_stems
from simlib.align.kinds import PASSAGE_KINDS, PassageKind
from simlib.align.passages import join_pieces
from simlib.align.pieces import COLUMNS, END, SOURCE_END, SOURCE_START, START, VERBATIM, extend_runs
from simlib.align.queries import Queries, get_query
from simlib.align.rewording import find_rewordings
from simlib.align.runs import find_runs, index_seeds
from simlib.document import DocumentVersion
from simlib.fingerprint.keys import find_units
from simlib.fingerprint.shingles import GUARANTEE, prefix_sums
from simlib.jit import Array, borrowed, inlined, kernel, reserve
from simlib.text.terms import Language, stem_tokens
from simlib.text.tokens import Texts, Tokens, allocate_tokens, scan

_VERBATIM, _EDITED, _PARAPHRASED = map(PASSAGE_KINDS.index, ("verbatim", "edited", "paraphrased"))
_RUN = -1  # in the place of `how`, marks a row that is an exact run


class Pairs(NamedTuple):
    """Lists which tokens of which query to align with which source. The pairs of one source come together."""

    sources: Array
    queries: Array
    firsts: Array
    lasts: Array
    reworded: Array
    """Whether to look for rewording too, which doubles the work."""


class Span(NamedTuple):
    """Locates a passage: by tokens in the document, and by code points in the source."""

    first: int
    last: int
    source_start: int
    source_end: int
    how: int
    """The index of its kind in `PASSAGE_KINDS`."""

    @property
    def kind(self) -> PassageKind:
        return PASSAGE_KINDS[self.how]


class Alignment(NamedTuple):
    """Holds what one document shares with one source. The spans are in order, and don't overlap."""

    spans: list[Span]
    runs: list[tuple[int, int]]
    """The document's tokens that stand in the source exactly, as ranges."""


class SourceAlignment(NamedTuple):
    """Holds a draft's alignment together with its source."""

    source: DocumentVersion
    text: bytes
    alignment: Alignment
    ignored: bool
    """Whether the user chose to leave this source out."""


def coverage_mask(size: int, spans: Iterable[Span]) -> Array:
    """Return a mask of the `size` tokens that says which lie inside a span."""
    inside = np.zeros(size, np.bool_)
    for span in spans:
        inside[span.first : span.last] = True
    return inside


def align_all(queries: Queries, sources: Texts, language: Language) -> list[tuple[int, int, Alignment]]:
    """Align every query with every source."""
    lengths, count = np.diff(queries.bounds), len(sources.bounds) - 1
    which, query = np.divmod(np.arange(count * len(lengths)), len(lengths) or 1)
    pairs = Pairs(which, query, np.zeros_like(query), lengths[query], np.ones_like(query))
    return align(queries, sources, pairs, language)


def align(queries: Queries, sources: Texts, pairs: Pairs, language: Language) -> list[tuple[int, int, Alignment]]:
    """Return the query, the source and the alignment of each pair that shares a passage."""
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
    """Allocate the scratch space, so that `_align_in` can use it without reference counts, and align the pairs."""
    room = allocate_tokens(sources, language.folding)
    row, taken = np.empty(len(room.hashes) + 2, np.int64), queries.blocked.copy()
    return _align_in(room, row, taken, queries, sources, pairs, language)


@kernel
def _align_in(
    room: Tokens, row: Array, taken: Array, queries: Queries, sources: Texts, pairs: Pairs, language: Language
) -> Array:
    """Align each pair, and return the rows of `_write_rows`. Each source is tokenized and indexed once."""
    room, row, taken, queries, sources, language = borrowed((room, row, taken, queries, sources, language))
    found, count, pair = np.empty((1024, 6), np.int64), 0, 0
    no_index = index_stems(room.hashes[:0])
    while pair < len(pairs.sources):
        number = pairs.sources[pair]
        source = scan(sources, number, language.folding, room)
        seeds, stem_index = index_seeds(source), no_index
        while pair < len(pairs.sources) and pairs.sources[pair] == number:
            query, offset = get_query(queries, pairs.queries[pair]), queries.bounds[pairs.queries[pair]]
            first, last = pairs.firsts[pair], pairs.lasts[pair]
            runs = passages = _find_equal_unit(query, source)
            reworded = passages[:0]
            if not len(passages):
                runs = find_runs(query.hashes, query.windows, first, last, source.hashes, seeds)
                pieces = extend_runs(query, source, runs, taken[offset : offset + len(query.hashes)], row)
                passages = join_pieces(query, source, pieces)
                if pairs.reworded[pair] and not _covers_all(passages, first, last, len(source.hashes)):
                    stem_index = (
                        stem_index if len(stem_index.stems) else index_stems(stem_tokens(source, language.table))
                    )
                    reworded = find_rewordings(query, first, last, source, stem_index, passages)
            if len(passages) + len(reworded):
                found = reserve(found, count + len(passages) + len(reworded) + len(runs))
                count += _write_rows(found[count:], pair, source, passages, reworded, runs)
            pair += 1
    return found[:count]


@inlined
def _covers_all(passages: Array, first: int, last: int, source_length: int) -> bool:
    """Return whether one passage is the whole of either text, which leaves nothing to have been reworded."""
    if len(passages) != 1:
        return False
    is_source = passages[0, SOURCE_END] - passages[0, SOURCE_START] == source_length
    return bool(is_source or (passages[0, START] <= first and last <= passages[0, END]))


@kernel
def _find_equal_unit(query: Queries, source: Tokens) -> Array:
    """Return, as a passage, the source's sentence, paragraph or article that equals the query, if there is one.

    This applies only to a query that is too short for the guarantee.
    """
    length, passages = len(query.hashes), np.zeros((1, COLUMNS), np.int64)
    if length < GUARANTEE and query.weights.sum() < GUARANTEE:
        units = find_units(source, prefix_sums(source))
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
def _write_rows(rows: Array, pair: int, source: Tokens, passages: Array, reworded: Array, runs: Array) -> int:
    """Write a row of (pair, *Span) for each passage, and for each exact run that overlaps one. Return the count."""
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
