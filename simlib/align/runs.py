"""Finds exact runs from n-gram seeds: the stretches of a document that stand, token for token, in a source."""

from typing import NamedTuple

import numpy as np

from simlib.fingerprint.shingles import GUARANTEE, hash_runs, mix, prefix_sums, roll_hash
from simlib.jit import Array, borrowed, inlined, kernel, signed, trim
from simlib.text.tokens import Tokens

SEED = 3  # tokens; shorter runs are only met during extension
MAX_TRIES = 8  # positions tried for one seed. Where a source has more, its windows keep the guarantee.


class Seeds(NamedTuple):
    """Holds the hash tables of a source's seeds and windows. A slot holds a token's position, or -1."""

    first: Array
    following: Array
    """The next position whose seed falls in the same slot."""
    windows: Array
    """The first position of each window; empty unless some seed has too many positions."""
    window_hashes: Array


@inlined
def hash_seed(hashes: Array, at: int) -> np.uint64:
    """Return the hash of the three tokens from `at` on."""
    run = roll_hash(roll_hash(hashes[np.uint64(at)], hashes[np.uint64(at + 1)]), hashes[np.uint64(at + 2)])
    return mix(run)


@inlined
def _slot(value: np.uint64, table: Array) -> np.uint64:
    return (value >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32)


@kernel
def index_seeds(source: Tokens) -> Seeds:
    """Index a source's seeds.

    If a slot has more than `MAX_TRIES` positions, index its windows too, for the guarantee.
    """
    hashes = source.hashes
    first, following = np.empty(4 * len(hashes) + 1, np.int32), np.empty(len(hashes), np.int32)
    depths, deepest = np.zeros(len(first), np.uint8), 0
    first[:] = -1
    for at in range(len(hashes) - SEED, -1, -1):
        slot = _slot(hash_seed(hashes, at), first)
        following[at], first[slot] = first[slot], at
        depths[slot] += 1
        deepest = max(deepest, depths[slot])
    if deepest <= MAX_TRIES:
        return Seeds(first, following, first[:0], hashes[:0])
    window_hashes = hash_runs(prefix_sums(source), signed(GUARANTEE))
    windows = np.empty(2 * len(hashes), np.int32)
    windows[:] = -1
    for at in range(len(window_hashes)):
        own = _window_slot(windows, window_hashes, window_hashes[at])
        if windows[own] < 0:
            windows[own] = at
    return Seeds(first, following, windows, window_hashes)


@inlined
def _window_slot(windows: Array, window_hashes: Array, value: np.uint64) -> int:
    slot = signed(_slot(value, windows))
    while windows[slot] >= 0 and window_hashes[windows[slot]] != value:
        slot = slot + 1 if slot + 1 < len(windows) else 0
    return slot


@inlined
def _match_length(document: Array, at: int, source: Array, pos: int, beyond: int) -> int:
    """Return how far the two texts agree from here on; or 0, quickly, if they differ `beyond` tokens ahead."""
    most = min(len(document) - at, len(source) - pos)
    if beyond >= most or document[at + beyond] != source[pos + beyond]:
        return 0
    length = 0
    while length < most and document[np.uint64(at + length)] == source[np.uint64(pos + length)]:
        length += 1
    return length


@kernel
def find_runs(document: Array, windows: Array, first: int, last: int, source: Array, seeds: Seeds) -> Array:
    """Return rows of (start, end, start in the source) for the exact runs that touch tokens `first` up to `last`.

    Starts and ends both rise. Every shared window lies wholly in one of the runs.
    """
    seeds, runs, count = borrowed(seeds), np.empty((last - first + 1, 3), np.int64), 0
    at, reach, floor = first, 0, 0
    while at < min(last, len(document) - SEED + 1):
        pos, tries, best, best_place = seeds.first[_slot(hash_seed(document, at), seeds.first)], 0, 0, 0
        while pos >= 0 and tries <= MAX_TRIES:
            if tries == MAX_TRIES and at < len(windows):
                pos = max(seeds.windows[_window_slot(seeds.windows, seeds.window_hashes, windows[at])], 0)
            length = _match_length(document, at, source, pos, max(reach - at, best, SEED - 1))
            if length > best:
                best, best_place = length, pos
            pos, tries = seeds.following[pos], tries + 1
        if best >= SEED and at + best > reach:
            start, reach = at, at + best
            while start > floor and best_place > 0 and document[start - 1] == source[best_place - 1]:
                start, best_place = start - 1, best_place - 1
            runs[count, 0], runs[count, 1], runs[count, 2], floor = start, reach, best_place, start
            count += 1
            at = max(at, reach - GUARANTEE)  # A window that starts earlier ends within this run.
        at += 1
    return trim(runs, count)
