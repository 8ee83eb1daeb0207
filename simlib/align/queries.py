"""The documents being checked, in the form that the aligner takes."""

from typing import NamedTuple

import numpy as np

from simlib.align.evidence import worth_of
from simlib.fingerprint.shingles import GUARANTEE, runs_of, sums_of
from simlib.jit import Array, kernel, signed
from simlib.text.terms import Terms, terms_between, terms_of
from simlib.text.tokens import TokenBatch, between

RECENT = 12  # tokens
_NOTHING = np.uint64(0xA0761D6478BD642F)  # times a token's place: a hash that no other token has


class Queries(NamedTuple):
    """One entry a token, for a batch of documents end to end."""

    hashes: Array
    weights: Array
    worth: Array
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


def queries_of(batch: TokenBatch, figures: Array, blocked: Array, quoted: Array, table: Array) -> Queries:
    """Also makes the blocked tokens of `batch` match nothing."""
    tokens = batch.tokens
    places = np.flatnonzero(blocked)
    tokens.hashes[places] = (places + 1).astype(np.uint64) * _NOTHING
    recurring, terms = _recurring(tokens.hashes), terms_of(tokens, table)
    exact = tokens.hashes, tokens.weights, worth_of(tokens), _windows(batch), recurring.copy(), figures, blocked
    return Queries(*exact, batch.bounds, terms, tokens.breaks, recurring, quoted)


@kernel
def _recurring(hashes: Array) -> Array:
    """The tokens that stood a moment ago too, as the units and labels of a table do."""
    recurring = np.zeros(len(hashes), np.bool_)
    for distance in range(1, RECENT + 1):
        later, marks = hashes[distance:], recurring[distance:]
        for at in range(len(later)):
            marks[at] |= later[at] == hashes[at]
    return recurring


@kernel
def _windows(batch: TokenBatch) -> Array:
    windows = np.zeros(len(batch.tokens.hashes), np.uint64)
    for number in range(len(batch.bounds) - 1):
        first, last = batch.bounds[number], batch.bounds[number + 1]
        for at, value in enumerate(runs_of(sums_of(between(batch.tokens, first, last)), signed(GUARANTEE))):
            windows[first + at] = value
    return windows


@kernel
def one_of(queries: Queries, number: int) -> Queries:
    hashes, weights, worth, windows, common, figures, blocked, bounds, terms, breaks, recurring, quoted = queries
    a, b = bounds[number], bounds[number + 1]
    exact = hashes[a:b], weights[a:b], worth[a:b], windows[a:b], common[a:b], figures[a:b], blocked[a:b]
    return Queries(*exact, bounds, terms_between(terms, a, b), breaks[a:b], recurring[a:b], quoted[a:b])
