"""Hashes of runs of tokens, and the choice among them that gives the guarantee."""

from typing import NamedTuple

import numpy as np

from simlib.kernel import Array, inlined, kernel
from simlib.text.tokens import WORD, Tokens

GUARANTEE = 12 * WORD
"""Every shared run of this weight is found. The shortest such run from a token on is that token's window."""
SHINGLE = 7 * WORD
"""Long enough that few shingles are common, and short enough that winnowing keeps under a third of them."""

_BASE = 0xD6E8FEB86659FD93
_POWERS = np.array([pow(_BASE, exponent, 2**64) for exponent in range(GUARANTEE + 1)], np.uint64)


class Sums(NamedTuple):
    """Running totals up to each token, from which the hash or weight of any run follows in a step."""

    hashes: Array
    weights: Array


@inlined
def mixed(value: np.uint64) -> np.uint64:
    """Spread every bit of `value` over the top bits, which the index keeps."""
    return (value ^ value >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


@inlined
def followed_by(run: np.uint64, token: np.uint64) -> np.uint64:
    return run * _POWERS[1] + token  # type: ignore[no-any-return]


@kernel
def sums_of(tokens: Tokens) -> Sums:
    hashes, weights = np.empty(len(tokens.hashes) + 1, np.uint64), np.empty(len(tokens.hashes) + 1, np.int32)
    run, weight = np.uint64(0), 0
    for at in range(len(tokens.hashes)):
        hashes[at], weights[at] = run, weight
        run, weight = followed_by(run, tokens.hashes[at]), weight + tokens.weights[at]
    hashes[-1], weights[-1] = run, weight
    return Sums(hashes, weights)


@kernel
def run_hash(sums: Sums, first: int, last: int) -> np.uint64:
    """The hash of tokens `first` up to `last`, the same wherever they stand."""
    power, square, exponent = np.uint64(1), _POWERS[1], last - first
    while exponent:
        power *= square if exponent & 1 else np.uint64(1)
        square, exponent = square * square, exponent >> 1
    return mixed(sums.hashes[last] - sums.hashes[first] * power)


@kernel
def runs_of(sums: Sums, weight: int) -> tuple[Array, Array]:
    """The hash and the length of the shortest run of `weight` from each token on, as far as there is one."""
    totals, weights = sums
    count, one = np.uint64(len(totals) - 1), np.uint64(1)
    hashes, lengths = np.empty(len(totals), np.uint64), np.empty(len(totals), np.uint8)
    first = last = np.uint64(0)
    while weights[count] - weights[first] >= weight:
        while weights[last] - weights[first] < weight:
            last += one
        hashes[first], lengths[first] = mixed(totals[last] - totals[first] * _POWERS[last - first]), last - first
        first += one
    return hashes[: int(np.int64(first))], lengths[: int(np.int64(first))]


@kernel
def winnow(sums: Sums) -> tuple[Array, Array]:
    """Every shingle's hash, and for each window the place of the least shingle in it.

    The choice depends on the window's tokens alone, so two texts that share a window choose the same shingle.
    """
    shingles, lengths = runs_of(sums, SHINGLE)
    weights, one = sums.weights, np.uint64(1)
    chosen = np.empty(len(shingles), np.int32)
    first = last = following = best = np.uint64(0)
    least = ~np.uint64(0)
    while weights[-1] - weights[first] >= GUARANTEE:
        while weights[last] - weights[first] < GUARANTEE:
            last += one
        if best < first:
            following, least = first, ~np.uint64(0)
        while following < np.uint64(len(shingles)) and following + lengths[following] <= last:
            best = following if shingles[following] <= least else best
            least = min(least, shingles[following])
            following += one
        chosen[first] = best
        first += one
    return shingles, chosen[: int(np.int64(first))]
