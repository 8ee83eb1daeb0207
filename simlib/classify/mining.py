"""Finds rules level by level (CBA-RG), ranks them, and keeps those that the examples need (CBA-CB).

A set of examples is a row of bits. The examples are in order of class, so those of one class are a range of bits.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np

from simlib.classify.rules import MAX_RULE_WORDS, Rules
from simlib.classify.weights import Vectors
from simlib.jit import Array, inlined, kernel, popcount
from simlib.text.bags import ABSENT

# Support is a share of the rule's own class, so that a small class gets rules too.
MIN_SUPPORT, MIN_EXAMPLES = 0.005, 2
MIN_CONFIDENCE = 0.5
# Counted against every rule, so that 3 right out of 3 ranks below 95 out of 100.
ASSUMED_MISSES = 1.0
# Long texts share millions of frequent sets. Only this many of a class's best are extended, by this many words.
BEAM, POOL = 400, 400
# An example is covered once this many kept rules apply to it. With CBA's 1, many new texts meet no rule.
COVERS = 4

Columns = tuple[Array, Array, Array, Array]


def mine_rules(vectors: Vectors, classes: Array, sizes: Array, word_count: int) -> Rules:
    """Return the ranked rules that cover the examples."""
    bitsets = _word_bitsets(vectors, word_count)
    members = _pack_bits(classes == np.arange(len(sizes))[:, None])
    found = []
    for own, size in enumerate(sizes):
        # The other classes' examples weigh less against a small class, or no rule for it could be confident.
        levels = _grow_rules(bitsets, members[own], size, np.sqrt(min(1, size / sizes.mean())))
        words, confidences, hits = map(np.concatenate, zip(*levels, strict=True))
        # A rule that its own class's better rules make needless is needless among all, so few need be held.
        found.append(_prune(words, np.full(len(words), own), confidences, hits, bitsets, members))
    words, owners, confidences, hits = map(np.concatenate, zip(*found, strict=True))
    return Rules(*_prune(words, owners, confidences, hits, bitsets, members)[:3])


def _prune(words: Array, classes: Array, confidences: Array, hits: Array, bitsets: Array, members: Array) -> Columns:
    """Rank rules by confidence, then support, then as found (shorter first), and keep those that are needed."""
    ranked = np.lexsort((-hits, -confidences))
    kept = ranked[_covering(words[ranked], classes[ranked], bitsets, members, COVERS)]
    return words[kept], classes[kept], confidences[kept], hits[kept]


def _grow_rules(bitsets: Array, members: Array, size: int, miss: float) -> Iterator[tuple[Array, Array, Array]]:
    """Yield one class's rules of one word, of two, and so on.

    Another class's example counts for `miss` against a rule.
    """
    min_hits = max(min(MIN_EXAMPLES, int(size) - 1), ceil(MIN_SUPPORT * size))
    sets, bars, pool = np.full((1, MAX_RULE_WORDS), ABSENT), np.zeros(1), np.arange(len(bitsets) - 1)
    for level in range(MAX_RULE_WORDS):
        hits, covered = _count_support(sets, pool, bitsets, members, min_hits)
        confidences = hits / (hits + miss * (np.maximum(covered - hits, 0) + ASSUMED_MISSES))
        # A word that makes a rule no more confident only narrows it.
        parents, added = np.nonzero((hits >= min_hits) & (confidences > bars[:, None]))
        hits, covered, confidences = hits[parents, added], covered[parents, added], confidences[parents, added]
        sets = sets[parents]
        sets[:, level] = pool[added]
        confident = confidences >= MIN_CONFIDENCE
        yield sets[confident], confidences[confident], hits[confident]
        if level + 1 == MAX_RULE_WORDS:
            return

        promising = np.argsort(-hits * confidences, kind="stable")
        if level == 0:
            pool = sets[promising[:POOL], 0]
        # A rule that is never wrong can't be bettered. A set is found once for each of its words.
        promising = promising[covered[promising] > hits[promising]][: BEAM * (level + 1)]
        firsts = np.unique(np.sort(sets[promising], axis=1), axis=0, return_index=True)[1]
        promising = promising[np.sort(firsts)[:BEAM]]
        sets, bars = sets[promising], confidences[promising]


def _pack_bits(flags: Array) -> Array:
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


@kernel
def _word_bitsets(vectors: Vectors, word_count: int) -> Array:
    """Return the examples that hold each word. All hold the last, which stands for `ABSENT`."""
    bitsets = np.zeros((word_count + 1, (len(vectors.known) + 63) // 64), np.uint64)
    for text in range(len(vectors.known)):
        bit = np.uint64(1) << np.uint64(text % 64)
        bitsets[ABSENT, text // 64] |= bit
        for word in vectors.words[vectors.bounds[text] : vectors.bounds[text + 1]]:
            bitsets[word, text // 64] |= bit
    return bitsets


@inlined
def _intersect(bits: Array, words: Array, bitsets: Array) -> None:
    for at in range(len(bits)):
        bits[at] = bitsets[words[0], at]
        for place in range(1, MAX_RULE_WORDS):
            bits[at] &= bitsets[words[place], at]


@kernel
def _count_support(sets: Array, pool: Array, bitsets: Array, members: Array, min_hits: int) -> tuple[Array, Array]:
    """Count the examples that hold each set with each word added.

    The first count is of `members`. The second is of all examples, and is made only where the first is `min_hits` or
    more.
    """
    hits, covered = np.zeros((len(sets), len(pool)), np.int64), np.zeros((len(sets), len(pool)), np.int64)
    bits, occupied = np.empty(len(members), np.uint64), np.flatnonzero(members)
    for parent in range(len(sets)):
        _intersect(bits, sets[parent], bitsets)
        for added, word in enumerate(pool):
            inside = everywhere = 0
            for own in occupied:
                inside += popcount(bits[own] & bitsets[word, own] & members[own])
            if inside >= min_hits:
                for at in range(len(bits)):
                    everywhere += popcount(bits[at] & bitsets[word, at])
            hits[parent, added], covered[parent, added] = inside, everywhere
    return hits, covered


@kernel
def _covering(words: Array, classes: Array, bitsets: Array, members: Array, covers: int) -> Array:
    """Return whether each rule is right about some example that fewer than `covers` earlier kept rules apply to."""
    kept, bits = np.zeros(len(words), np.bool_), np.empty(bitsets.shape[1], np.uint64)
    met = np.zeros((covers, len(bits)), np.uint64)  # Row n has the examples that more than n kept rules apply to.
    occupied = [np.flatnonzero(row) for row in members]
    for rule in range(len(words)):
        own = classes[rule]
        for held in occupied[own]:
            uncovered = ~met[-1, held] & members[own, held]
            for place in range(MAX_RULE_WORDS):
                uncovered &= bitsets[words[rule, place], held]
            if uncovered:
                kept[rule] = True
                break
        if kept[rule]:
            _intersect(bits, words[rule], bitsets)
            for at in range(len(bits)):
                for times in range(covers - 1, 0, -1):
                    met[times, at] |= met[times - 1, at] & bits[at]
                met[0, at] |= bits[at]
    return kept
