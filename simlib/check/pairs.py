"""Each submission's report against all the others → ranked pairs. The reports name submissions by their numbers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simlib.align.kinds import PASSAGE_KINDS
from simlib.check.pair_results import Pair, Side, Submission
from simlib.check.results import Exclusion, Extent, Passage, Report
from simlib.fingerprint.shingles import GUARANTEE
from simlib.jit import Array
from simlib.text.tokens import WORD, Tokens

_OUTSIDE = len(PASSAGE_KINDS)


class Sharing(NamedTuple):
    """What pairing keeps of a report. The arrays have an entry for each token that is not left out."""

    starts: Array
    weights: Array
    crowded: Array
    """Whether it is common wording."""
    passages: dict[int, list[Passage]]
    """By the other submission's number."""


def sharing_of(report: Report, tokens: Tokens) -> Sharing:
    """Of those that share only widely held text, just the closest is kept, or a class of 100 would make 4,950 pairs."""
    counted = ~_within(tokens.starts, report.excluded)
    starts, weights = tokens.starts[counted].astype(np.int64), tokens.weights[counted]
    inside = [_kinds(starts, source.passages) < _OUTSIDE for source in report.sources]
    sharing = Sharing(starts, weights, _within(starts, report.common_wording), {})
    for rank, (source, shared) in enumerate(zip(report.sources, inside, strict=True)):
        if not rank or not _is_widely_shared(sharing, shared):
            sharing.passages[int(source.id)] = source.passages
    return sharing


def ranked_pairs(submissions: Sequence[Submission], sharings: Mapping[int, Sharing]) -> list[Pair]:
    numbers = {(min(one, other), max(one, other)) for one, own in sharings.items() for other in own.passages}
    pairs = [_pair(submissions, sharings, *both) for both in sorted(numbers)]
    return sorted(pairs, key=lambda p: (p.widely_shared, -(p.score if p.widely_shared else p.rare_score), -p.words))


def _pair(submissions: Sequence[Submission], sharings: Mapping[int, Sharing], first: int, second: int) -> Pair:
    sides, widely_shared = [], False
    for number, other in ((first, second), (second, first)):
        own = sharings[number]
        # A report names only so many holders of a passage, so one of the two may not have named the other.
        kinds = _kinds(own.starts, own.passages.get(other) or list(map(_mirrored, sharings[other].passages[number])))
        sides.append(_side(number, submissions[number], own, kinds))
        widely_shared |= _is_widely_shared(own, kinds < _OUTSIDE)
    a, b = sorted(sides, key=lambda side: -side.score)
    own_passages = sharings[a.number].passages.get(b.number)
    passages = own_passages or sorted(map(_mirrored, sharings[b.number].passages[a.number]), key=lambda p: p.start)
    return Pair(
        a=a,
        b=b,
        score=a.score,
        rare_score=max(a.rare_score, b.rare_score),
        words=a.words,
        widely_shared=widely_shared,
        methods=submissions[a.number].report.methods,
        passages=passages,
    )


def _side(number: int, submission: Submission, own: Sharing, kinds: Array) -> Side:
    size, shared, report = max(len(kinds), 1), kinds < _OUTSIDE, submission.report
    counts = np.bincount(kinds).tolist()
    shares = {kind: count / size for kind, count in zip(PASSAGE_KINDS, counts, strict=False) if count}
    score, rare_score = int(shared.sum()) / size, int((shared & ~own.crowded).sum()) / size
    words = -(-int(own.weights[shared].sum()) // WORD)
    return Side(number, report.id, report.collection, submission.name, score, shares, rare_score, words)


def _within(starts: Array, extents: Sequence[Extent | Exclusion]) -> Array:
    inside = np.zeros(len(starts), np.bool_)
    for extent in extents:
        inside[slice(*starts.searchsorted([extent.start, extent.end]))] = True
    return inside


def _kinds(starts: Array, passages: Sequence[Passage]) -> Array:
    """For each token, the place in `PASSAGE_KINDS` of the closest passage that it lies in."""
    kinds = np.full(len(starts), _OUTSIDE, np.uint8)
    for passage in passages:
        within = kinds[starts.searchsorted(passage.start) : starts.searchsorted(passage.end)]
        np.minimum(within, PASSAGE_KINDS.index(passage.kind), out=within)
    return kinds


def _is_widely_shared(own: Sharing, shared: Array) -> bool:
    """A few words beside the widely held text don't count: many answers to one question start alike."""
    rare = int(own.weights[shared & ~own.crowded].sum())
    return rare < min(GUARANTEE, int(own.weights[shared].sum()) / 2)


def _mirrored(p: Passage) -> Passage:
    return Passage(p.kind, p.source_start, p.source_end, p.source_text, p.start, p.end, p.text, p.boilerplate)
