"""Summarises a run for people: counts, the largest groups, the spread of similarities, and sample pairs."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from simlib.duplicates.method import Method
from simlib.duplicates.results import Band, DuplicatePair, LargeGroup, Summary
from simlib.duplicates.rows import RowName, make_removal
from simlib.fingerprint.minhash import SHINGLE_TOKENS
from simlib.jit import Array
from simlib.text.tokens import tokenize

MAX_LISTED_GROUPS = 10
BANDS = 5  # between the threshold and 1, which has a band of its own
SAMPLE_PAIRS = 12
EXCERPT, SAMPLE_TEXT = 100, 6000  # characters
_Shown = tuple[RowName, str]


def summarise(
    method: Method,
    counts: tuple[int, int],
    verdicts: tuple[Array, Array, Array],
    fetch: Callable[[Array], Iterable[_Shown]],
    folding: Array,
) -> tuple[Summary, list[DuplicatePair]]:
    """Return a run's summary, and its sample pairs.

    `counts` are the documents read and the rows set aside. `verdicts` are the removed documents' numbers, those kept
    for them, and their similarities. `fetch` is called once, for the few documents that are shown.
    """
    (read, set_aside), (removed, kept, similarities) = counts, verdicts
    heads, sizes = np.unique(kept, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:MAX_LISTED_GROUPS]
    # From the least alike, which a reader most wants to see, to the first exact copy.
    order = np.argsort(similarities, kind="stable")[: np.count_nonzero(similarities < 1) + 1]
    samples = order[np.linspace(0, len(order) - 1, min(SAMPLE_PAIRS, len(order))).astype(np.int64)]
    numbers = np.unique(np.concatenate([heads[largest], removed[samples], kept[samples]]))
    shown = dict(zip(numbers.tolist(), fetch(numbers), strict=True))
    groups = [
        LargeGroup(name.id, name.collection, int(size) + 1, " ".join(text[: 4 * EXCERPT].split())[:EXCERPT])
        for (name, text), size in zip(map(shown.__getitem__, heads[largest]), sizes[largest], strict=True)
    ]
    totals = read, read - len(removed), len(removed), set_aside, len(heads)
    summary = Summary(method.name, method.threshold, *totals, groups, _histogram(similarities, method.threshold))
    pairs = [_make_pair(shown[removed[at]], shown[kept[at]], float(similarities[at]), folding) for at in samples]
    return summary, pairs


def _histogram(similarities: Array, threshold: float) -> list[Band]:
    edges = sorted({*np.linspace(threshold, 1, BANDS + 1).round(6).tolist()})
    counts = np.bincount(np.searchsorted(edges[1:], similarities, "right"), minlength=len(edges))
    return [Band(low, high, int(count)) for (low, high), count in zip(pairwise([*edges, 1.0]), counts, strict=True)]


def _make_pair(one: _Shown, other: _Shown, similarity: float, folding: Array) -> DuplicatePair:
    """Return each text's start, in stretches that are by turns shared with the other text and its own."""
    texts = [one[1][: 10 * SAMPLE_TEXT], other[1][: 10 * SAMPLE_TEXT]]
    batch = tokenize([text.encode() for text in texts], folding)
    hashes = [batch.of(side).hashes.tolist() for side in (0, 1)]
    shingles = [list(zip(*(own[at:] for at in range(SHINGLE_TOKENS)), strict=False)) for own in hashes]
    sides = []
    for side, text in enumerate(texts):
        tokens, theirs = batch.of(side), set(shingles[1 - side])
        own = np.full(len(tokens.hashes), bool(theirs))
        for at in (at for at, shingle in enumerate(shingles[side]) if shingle in theirs):
            own[at : at + SHINGLE_TOKENS] = False
        changes = np.flatnonzero(np.diff(own, prepend=False, append=False))
        cuts = np.column_stack([tokens.starts[changes[::2]], tokens.ends[changes[1::2] - 1]]).ravel().tolist()
        shown = text[:SAMPLE_TEXT] + "…" * (len(text) > SAMPLE_TEXT)
        sides.append([shown[start:end] for start, end in pairwise([0, *cuts, len(shown)])])
    return DuplicatePair(make_removal(one[0], other[0], similarity), *sides)
