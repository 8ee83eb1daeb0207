"""Ranks pairs of submissions, from each one's report against all the others. Reports name them by number."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simlib.align.aligner import Span, coverage_mask
from simlib.align.kinds import PASSAGE_KINDS
from simlib.check.pair_results import Pair, Side, Submission
from simlib.check.results import Exclusion, Extent, Passage, Report
from simlib.check.scoring import score_spans
from simlib.fingerprint.shingles import GUARANTEE
from simlib.jit import Array
from simlib.text.tokens import WORD, Tokens


class Sharing(NamedTuple):
    """What pairing keeps of a report. The arrays have an entry for each token that is not left out."""

    starts: Array
    weights: Array
    crowded: Array
    """Whether it is common wording."""
    passages: dict[int, list[Passage]]
    """By the other submission's number."""


def find_sharing(report: Report, tokens: Tokens) -> Sharing:
    """Return what pairing needs of a report.

    Of the sources that share only widely held text, just the closest is kept, or a class of 100 would make 4,950 pairs.
    """
    counted = ~_within(tokens.starts, report.excluded)
    starts, weights = tokens.starts[counted].astype(np.int64), tokens.weights[counted]
    sharing = Sharing(starts, weights, _within(starts, report.common_wording), {})
    for rank, source in enumerate(report.sources):
        if not rank or not _is_widely_shared(sharing, _within(starts, source.passages)):
            sharing.passages[int(source.id)] = source.passages
    return sharing


def rank_pairs(submissions: Sequence[Submission], sharings: Mapping[int, Sharing]) -> list[Pair]:
    """Return each pair that shares text once, those with the most rare text first."""
    numbers = {(min(one, other), max(one, other)) for one, own in sharings.items() for other in own.passages}
    pairs = [_pair(submissions, sharings, *both) for both in sorted(numbers)]
    return sorted(pairs, key=lambda p: (p.widely_shared, -(p.score if p.widely_shared else p.rare_score), -p.words))


def _pair(submissions: Sequence[Submission], sharings: Mapping[int, Sharing], first: int, second: int) -> Pair:
    sides, widely_shared = [], False
    for number, other in ((first, second), (second, first)):
        own = sharings[number]
        # A report names only so many holders of a passage, so one of the two may not have named the other.
        spans = _to_spans(own.starts, own.passages.get(other) or map(_mirror, sharings[other].passages[number]))
        shared = coverage_mask(len(own.starts), spans)
        sides.append(_side(number, submissions[number], own, spans, shared))
        widely_shared |= _is_widely_shared(own, shared)
    a, b = sorted(sides, key=lambda side: -side.score)
    own_passages = sharings[a.number].passages.get(b.number)
    passages = own_passages or sorted(map(_mirror, sharings[b.number].passages[a.number]), key=lambda p: p.start)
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


def _side(number: int, submission: Submission, own: Sharing, spans: list[Span], shared: Array) -> Side:
    report, (score, shares) = submission.report, score_spans(spans, len(shared))
    rare_score = int((shared & ~own.crowded).sum()) / max(len(shared), 1)
    words = -(-int(own.weights[shared].sum()) // WORD)
    return Side(number, report.id, report.collection, submission.name, score, shares, rare_score, words)


def _within(starts: Array, extents: Sequence[Extent | Exclusion | Passage]) -> Array:
    inside = np.zeros(len(starts), np.bool_)
    for extent in extents:
        inside[slice(*starts.searchsorted([extent.start, extent.end]))] = True
    return inside


def _to_spans(starts: Array, passages: Iterable[Passage]) -> list[Span]:
    ranges = ((starts.searchsorted([p.start, p.end]).tolist(), p) for p in passages)
    return [Span(a, b, p.source_start, p.source_end, PASSAGE_KINDS.index(p.kind)) for (a, b), p in ranges if a < b]


def _is_widely_shared(own: Sharing, shared: Array) -> bool:
    """Return whether little but common wording is shared. Many answers to one question start with a few like words."""
    rare = int(own.weights[shared & ~own.crowded].sum())
    return rare < min(GUARANTEE, int(own.weights[shared].sum()) / 2)


def _mirror(p: Passage) -> Passage:
    return Passage(p.kind, p.source_start, p.source_end, p.source_text, p.start, p.end, p.text, p.boilerplate)
