"""The documents being checked, in the form that the aligner takes."""

from typing import NamedTuple

import numpy as np

from simlib.fingerprint.shingles import GUARANTEE, runs_of, sums_of
from simlib.kernel import Array, kernel, signed
from simlib.match.worth import worth_of
from simlib.text.tokens import TokenBatch, between

_NOTHING = np.uint64(0xA0761D6478BD642F)  # times a token's place: a hash that no other token has


class Queries(NamedTuple):
    """One entry a token, for a batch of documents end to end."""

    hashes: Array
    weights: Array
    worth: Array
    windows: Array
    common: Array
    """Whether it is part of a phrase that many documents hold."""
    blocked: Array
    """Whether it is left out, so that no passage may cover it."""
    bounds: Array


def queries_of(batch: TokenBatch, blocked: Array) -> Queries:
    """Also makes the blocked tokens of `batch` match nothing."""
    tokens = batch.tokens
    places = np.flatnonzero(blocked)
    tokens.hashes[places] = (places + 1).astype(np.uint64) * _NOTHING
    common = np.zeros(len(blocked), np.bool_)
    return Queries(tokens.hashes, tokens.weights, worth_of(tokens), _windows(batch), common, blocked, batch.bounds)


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
    hashes, weights, worth, windows, common, blocked, bounds = queries
    a, b = bounds[number], bounds[number + 1]
    return Queries(hashes[a:b], weights[a:b], worth[a:b], windows[a:b], common[a:b], blocked[a:b], bounds)
