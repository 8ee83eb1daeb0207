"""Prepares the documents being checked, in the form that the aligner takes."""

from typing import NamedTuple

import numpy as np

from simlib.align.evidence import match_rewards
from simlib.fingerprint.shingles import GUARANTEE, hash_runs, prefix_sums
from simlib.jit import Array, kernel, signed
from simlib.text.terms import Terms, look_up_terms, slice_terms
from simlib.text.tokens import TokenBatch, slice_tokens

RECENT = 12  # tokens
_NOTHING = np.uint64(0xA0761D6478BD642F)  # times a token's position: a hash that no other token has


class Queries(NamedTuple):
    """Holds one entry for each token of a batch of documents, end to end."""

    hashes: Array
    weights: Array
    reward: Array
    windows: Array
    common: Array
    """Whether it is part of a phrase that many documents hold, or only repeats a recent token."""
    figures: Array
    """Whether it is a number."""
    blocked: Array
    """Whether it is left out, so that no passage may cover it."""
    bounds: Array
    terms: Terms
    breaks: Array
    recurring: Array
    """Whether it only repeats a recent token."""
    quoted: Array


def build_queries(batch: TokenBatch, figures: Array, blocked: Array, quoted: Array, table: Array) -> Queries:
    """Prepare a batch for alignment. This overwrites the hashes of its blocked tokens, so that they match nothing."""
    tokens = batch.tokens
    positions = np.flatnonzero(blocked)
    tokens.hashes[positions] = (positions + 1).astype(np.uint64) * _NOTHING
    recurring, terms = _mask_recurring(tokens.hashes), look_up_terms(tokens, table)
    exact = (
        tokens.hashes,
        tokens.weights,
        match_rewards(tokens),
        _hash_windows(batch),
        recurring.copy(),
        figures,
        blocked,
    )
    return Queries(*exact, batch.bounds, terms, tokens.breaks, recurring, quoted)


@kernel
def _mask_recurring(hashes: Array) -> Array:
    """Return a mask of the tokens that repeat a recent one, as the units and labels of a table do."""
    recurring = np.zeros(len(hashes), np.bool_)
    for distance in range(1, RECENT + 1):
        later, marks = hashes[distance:], recurring[distance:]
        for at in range(len(later)):
            marks[at] |= later[at] == hashes[at]
    return recurring


@kernel
def _hash_windows(batch: TokenBatch) -> Array:
    """Return the hash of the window that starts at each token, or 0 where too little of its text is left."""
    windows = np.zeros(len(batch.tokens.hashes), np.uint64)
    for number in range(len(batch.bounds) - 1):
        first, last = batch.bounds[number], batch.bounds[number + 1]
        for at, value in enumerate(hash_runs(prefix_sums(slice_tokens(batch.tokens, first, last)), signed(GUARANTEE))):
            windows[first + at] = value
    return windows


@kernel
def get_query(queries: Queries, number: int) -> Queries:
    """Return a view of one document of the batch."""
    hashes, weights, reward, windows, common, figures, blocked, bounds, terms, breaks, recurring, quoted = queries
    a, b = bounds[number], bounds[number + 1]
    exact = hashes[a:b], weights[a:b], reward[a:b], windows[a:b], common[a:b], figures[a:b], blocked[a:b]
    return Queries(*exact, bounds, slice_terms(terms, a, b), breaks[a:b], recurring[a:b], quoted[a:b])
