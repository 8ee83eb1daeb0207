"""Hashes runs of tokens with a rolling hash, and winnows them so that every long shared run is found."""

from typing import NamedTuple

import numpy as np

from simlib.jit import Array, inlined, kernel, signed
from simlib.text.tokens import WORD, Tokens

GUARANTEE = 12 * WORD
"""Every shared run of this weight is found. The shortest such run from a token on is that token's window."""
SHINGLE = 7 * WORD
"""Long enough that few shingles are common, and short enough that winnowing keeps under a third of them."""

_ONE, _POS_MASK = np.uint64(1), np.uint64(2**32 - 1)
_BASE = 0xD6E8FEB86659FD93
_POWERS = np.array([pow(_BASE, exponent, 2**64) for exponent in range(256)], np.uint64)


class PrefixSums(NamedTuple):
    """Holds prefix sums over the tokens, from which the hash or weight of any run follows in a step."""

    hashes: Array
    weights: Array
    positions: Array
    """The inverse of `weights`: how many tokens it takes to reach each weight."""


@inlined
def mix(value: np.uint64) -> np.uint64:
    """Spread every bit of `value` over the top bits, which the index keeps."""
    return (value ^ value >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


@inlined
def roll_hash(run: np.uint64, token: np.uint64) -> np.uint64:
    """Return the rolling hash of a run with one more token."""
    return run * _POWERS[1] + token  # type: ignore[no-any-return]


@kernel
def prefix_sums(tokens: Tokens) -> PrefixSums:
    """Return the prefix sums of the tokens' hashes and weights."""
    count = len(tokens.hashes)
    hashes, weights = np.empty(count + 1, np.uint64), np.empty(count + 1, np.uint32)
    positions = np.empty(WORD * count + 2, np.uint32)
    run = weight = np.uint64(0)
    positions[0] = 0
    for at in range(count):
        hashes[at], weights[at] = run, weight
        positions[weight + _ONE] = positions[weight + _ONE + _ONE] = at + 1
        run, weight = roll_hash(run, tokens.hashes[at]), weight + tokens.weights[at]
    hashes[count], weights[count] = run, weight
    return PrefixSums(hashes, weights, positions)


@inlined
def run_end(sums: PrefixSums, first: int, weight: int) -> np.uint64:
    """Return the end of the shortest run of `weight` that starts at token `first`. There must be such a run."""
    return np.uint64(sums.positions[sums.weights[np.uint64(first)] + np.uint64(weight)])


@inlined
def count_runs(sums: PrefixSums, weight: int) -> int:
    """Count the tokens at which a run of `weight` starts."""
    spare = signed(sums.weights[-1]) - weight
    return signed(sums.positions[spare + 1]) if spare >= 0 else 0


@inlined
def hash_short_run(sums: PrefixSums, first: int, last: np.uint64) -> np.uint64:
    """Return the hash of a run that is no longer than a window. It equals `hash_run`, but needs no loop."""
    return mix(sums.hashes[last] - sums.hashes[np.uint64(first)] * _POWERS[last - np.uint64(first)])


@inlined
def hash_run(sums: PrefixSums, first: int, last: int) -> np.uint64:
    """Return the hash of tokens `first` up to `last`, which is the same wherever they stand."""
    turns, rest = divmod(np.uint64(last - first), np.uint64(len(_POWERS) - 1))
    power = _POWERS[rest]
    for _ in range(turns):
        power *= _POWERS[-1]
    return mix(sums.hashes[last] - sums.hashes[first] * power)


@kernel
def hash_runs(sums: PrefixSums, weight: int) -> Array:
    """Return the hash of the shortest run of `weight` from each token on, as far as there is one."""
    hashes = np.empty(count_runs(sums, weight), np.uint64)
    for first in range(len(hashes)):
        hashes[first] = hash_short_run(sums, first, run_end(sums, first, weight))
    return hashes


@kernel
def winnow(sums: PrefixSums) -> tuple[Array, Array]:
    """Return every shingle's hash, and for each window the position of the least shingle in it.

    The choice depends on the window's tokens alone, so two texts that share a window choose the same shingle.
    """
    shingles = hash_runs(sums, signed(SHINGLE))
    # The least of each four shingles, with its position in the low bits. Three such fours cover any window's shingles.
    fours = np.empty(len(shingles), np.uint64)
    for at in range(len(fours)):
        fours[at] = shingles[at] & ~_POS_MASK | np.uint64(at)
    for step in (1, 2):
        later = fours[step:]
        for at in range(len(later)):
            fours[at] = min(fours[at], later[at])
    chosen = np.empty(count_runs(sums, GUARANTEE), np.uint32)
    for window in range(len(chosen)):
        first, last = np.uint64(window), run_end(sums, window, GUARANTEE - SHINGLE + 1) - np.uint64(4)
        chosen[window] = min(fours[first], fours[first + last >> _ONE], fours[last]) & _POS_MASK
    return shingles, chosen
