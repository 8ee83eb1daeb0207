"""Exact similarity of one document to others, from the shingles themselves."""

from typing import NamedTuple

import numpy as np

from simlib.fingerprint.minhash import SHINGLE_TOKENS
from simlib.jit import Array, inlined, kernel, signed
from simlib.text.tokens import PARAGRAPH, Tokens

MIN_PARAGRAPH_SHARE = 0.5  # share of its tokens that lie in shared shingles


class ShingleSet(NamedTuple):
    """A hash set of one document's shingles."""

    table: Array
    slots: Array
    """For each shingle of the text, its place in the table."""
    size: int


@inlined
def _slot(table: Array, shingle: np.uint64) -> np.uint64:
    """Return where a shingle is, or would go. Shingles are odd here, so that zero marks a free place."""
    size = np.uint64(len(table))
    slot = (shingle >> np.uint64(32)) * size >> np.uint64(32)
    while (table[slot] != 0) & (table[slot] != shingle):
        slot = slot + np.uint64(1) if slot + np.uint64(1) < size else np.uint64(0)
    return slot


@kernel
def make_shingle_set(shingles: Array, distinct: Array) -> ShingleSet:
    """Return the set of a text's shingles.

    Also write each once into `distinct`, in the form that the measures below take.
    """
    spread = 8 if len(shingles) < 20_000 else 2  # Few collisions while that fits the processor's cache.
    table, slots = np.zeros(spread * len(shingles), np.uint64), np.empty(len(shingles), np.uint32)
    size = np.uint64(0)
    for at in range(len(shingles)):
        shingle = shingles[at] | np.uint64(1)
        slots[at] = slot = _slot(table, shingle)
        distinct[size] = shingle
        size += np.uint64(table[slot] == 0)
        table[slot] = shingle
    return ShingleSet(table, slots, signed(size))


@kernel
def jaccard(own: ShingleSet, other: Array) -> float:
    table, shared = own.table, 0
    for at in range(len(other)):
        shared += table[_slot(table, other[at])] != 0
    return shared / (own.size + len(other) - shared)


@kernel
def covered_share(own: ShingleSet, tokens: Tokens, other: Array) -> float:
    """Return the share of the document's tokens that lie in shared shingles, in paragraphs that mostly do."""
    table, slots, shared = own.table, own.slots, np.zeros(len(own.table), np.bool_)
    for at in range(len(other)):
        shared[_slot(table, other[at])] = True  # A free place is no shingle's.
    size = len(tokens.hashes)
    if size < SHINGLE_TOKENS:
        return 1.0 if shared[slots[0]] else 0.0
    total = covered = start = reach = 0
    for at in range(size):
        if at < len(slots) and shared[slots[at]]:
            reach = at + SHINGLE_TOKENS
        covered += at < reach
        if at + 1 == size or tokens.breaks[at + 1] >= PARAGRAPH:
            total += covered if covered >= MIN_PARAGRAPH_SHARE * (at + 1 - start) else 0
            covered, start = 0, at + 1
    return total / size
