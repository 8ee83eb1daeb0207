"""Finds rules level by level (CBA-RG), ranks them, and keeps those that the examples need (CBA-CB).

A set of examples is a row of bits. The examples are in order of class, so those of one class are a range of bits.
"""

from collections.abc import Iterator

import numpy as np

from simlib.classify.rules import MOST_WORDS, Rules
from simlib.classify.weights import Vectors
from simlib.kernel import Array, inlined, kernel
from simlib.text.bags import ABSENT

# Support is a share of the rule's own class, so that a small class gets rules too.
LEAST_SUPPORT, LEAST_EXAMPLES = 0.005, 2
LEAST_CONFIDENCE = 0.5
# Counted against every rule, so that 3 right out of 3 ranks below 95 out of 100.
ASSUMED_MISSES = 1.0
# Long texts share millions of frequent sets. Only this many of a class's best are extended, by this many words.
BEAM, POOL = 400, 400


def mine(vectors: Vectors, classes: Array, sizes: Array, word_count: int) -> Rules:
    holders = _holders(vectors, word_count)
    members = _bits(classes == np.arange(len(sizes))[:, None])
    found = [
        (words, np.full(len(words), own), confidences, hits)
        for own, size in enumerate(sizes)
        for words, confidences, hits in _levels(holders, members[own], size, min(1, size / sizes.mean()))
    ]
    words, owners, confidences, hits = map(np.concatenate, zip(*found, strict=True))
    ranked = np.lexsort((-hits, -confidences))  # Among equals, the one found first, which is the shorter.
    kept = ranked[_covering(words[ranked], owners[ranked], holders, members)]
    return Rules(words[kept], owners[kept], confidences[kept])


def _levels(holders: Array, members: Array, size: int, share: float) -> Iterator[tuple[Array, Array, Array]]:
    """One class's rules of one word, of two, and so on. `share` is its size against the mean class's, up to 1."""
    # The other classes' examples weigh less against a small class, or no rule for it could be confident.
    least, miss = max(min(LEAST_EXAMPLES, size - 1), LEAST_SUPPORT * size, 1), np.sqrt(share)
    sets, bars, pool = np.full((1, MOST_WORDS), ABSENT), np.zeros(1), np.arange(len(holders) - 1)
    for level in range(MOST_WORDS):
        hits, covered = _supports(sets, pool, holders, members, int(np.ceil(least)))
        parents, added = np.nonzero(hits >= least)
        hits, covered = hits[parents, added], covered[parents, added]
        confidences = hits / (hits + miss * (covered - hits + ASSUMED_MISSES))
        # A word that makes a rule no more confident only narrows it.
        better = np.flatnonzero(confidences > bars[parents])
        sets = sets[parents[better]]
        sets[:, level] = pool[added[better]]
        sets[:, : level + 1].sort(axis=1)
        firsts = np.unique(np.ravel_multi_index(tuple(sets.T + 1), [len(holders)] * MOST_WORDS), return_index=True)[1]
        sets, (hits, covered, confidences) = sets[firsts], (a[better[firsts]] for a in (hits, covered, confidences))
        confident = confidences >= LEAST_CONFIDENCE
        yield sets[confident], confidences[confident], hits[confident]

        promising = np.argsort(-hits * confidences, kind="stable")
        if level == 0:
            pool = sets[promising[:POOL], 0]
        promising = promising[covered[promising] > hits[promising]][:BEAM]
        sets, bars = sets[promising], confidences[promising]


def _bits(flags: Array) -> Array:
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


@kernel
def _holders(vectors: Vectors, word_count: int) -> Array:
    """The examples that hold each word. All hold the last, which stands for `ABSENT`."""
    holders = np.zeros((word_count + 1, (len(vectors.known) + 63) // 64), np.uint64)
    for text in range(len(vectors.known)):
        bit = np.uint64(1) << np.uint64(text % 64)
        holders[ABSENT, text // 64] |= bit
        for word in vectors.words[vectors.bounds[text] : vectors.bounds[text + 1]]:
            holders[word, text // 64] |= bit
    return holders


@inlined
def _ones_in(bits: np.uint64) -> int:
    """LLVM knows this loop, and makes one instruction of it."""
    count = 0
    while bits:
        bits, count = bits & bits - np.uint64(1), count + 1
    return count


@inlined
def _fill_with_holders(bits: Array, words: Array, holders: Array) -> None:
    for at in range(len(bits)):
        bits[at] = holders[words[0], at]
        for place in range(1, MOST_WORDS):
            bits[at] &= holders[words[place], at]


@kernel
def _supports(sets: Array, pool: Array, holders: Array, members: Array, least: int) -> tuple[Array, Array]:
    """For each set with each word added: the members that hold it and, if they are `least` or more, all that do."""
    hits, covered = np.zeros((len(sets), len(pool)), np.int64), np.zeros((len(sets), len(pool)), np.int64)
    bits, occupied = np.empty(len(members), np.uint64), np.flatnonzero(members)
    for parent in range(len(sets)):
        _fill_with_holders(bits, sets[parent], holders)
        for added, word in enumerate(pool):
            inside = everywhere = 0
            for own in occupied:
                inside += _ones_in(bits[own] & holders[word, own] & members[own])
            if inside >= least:
                for at in range(len(bits)):
                    everywhere += _ones_in(bits[at] & holders[word, at])
            hits[parent, added], covered[parent, added] = inside, everywhere
    return hits, covered


@kernel
def _covering(words: Array, classes: Array, holders: Array, members: Array) -> Array:
    """Whether each rule is right about some example that no earlier kept rule applies to."""
    kept, left, bits = np.zeros(len(words), np.bool_), holders[ABSENT].copy(), holders[ABSENT].copy()
    for rule in range(len(words)):
        _fill_with_holders(bits, words[rule], holders)
        for at in range(len(bits)):
            kept[rule] |= (bits[at] & left[at] & members[classes[rule], at]) != 0
        if kept[rule]:
            for at in range(len(bits)):
                left[at] &= ~bits[at]
    return kept
