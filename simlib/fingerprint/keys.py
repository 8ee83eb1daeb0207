"""Makes the keys under which a text is indexed and looked up.

A key is the top bits of a hash, then two bits for its kind. The bits below are free to hold a document's number in a
batch.
"""

import numpy as np

from simlib.fingerprint.shingles import (
    GUARANTEE,
    SHINGLE,
    PrefixSums,
    hash_run,
    hash_short_run,
    mix,
    prefix_sums,
    roll_hash,
    run_end,
    winnow,
)
from simlib.jit import Array, inlined, kernel, signed, trim
from simlib.text.terms import NAT, Terms
from simlib.text.tokens import DOUBTFUL, HAN, PARAGRAPH, SENTENCE, Tokens
from simlib.text.units import unit_bounds

KEY_BITS = 44  # at 80 million documents, a look-up meets another text's key once in 400 times, and the text decides
DOC_BITS = 64 - KEY_BITS
DOC_MASK = np.uint64((1 << DOC_BITS) - 1)

PROBE = np.uint64(0 << DOC_BITS)
"""Two rare words that follow each other, in either order; or a very rare one alone. They survive rewording."""
EXACT = np.uint64(1 << DOC_BITS)
"""A whole article, paragraph or sentence; or a whole window, where its shingle is hot."""
WINNOWED = np.uint64(2 << DOC_BITS)
"""The least shingle of a window."""
HOT = np.uint64(3 << DOC_BITS)
"""A winnowed shingle that many documents hold. It says that its windows have `EXACT` keys."""
KIND_MASK = np.uint64(3 << DOC_BITS)

# The least idf of a word in a probe: in a pair, in a Chinese pair, and alone.
# Lower ones would find a little more, in a larger index.
MIN_PAIR_IDF, MIN_HAN_IDF, MIN_SOLO_IDF = 15 * NAT // 2, 17 * NAT // 2, 14 * NAT

SCHEME = f"2/{KEY_BITS}/{SHINGLE}-{GUARANTEE}/{MIN_PAIR_IDF}-{MIN_HAN_IDF}-{MIN_SOLO_IDF}"
"""Names how keys are made. Raise its first number with any change to folding, tokens, units, terms or hashes."""

_HASH_MASK = ~(KIND_MASK | DOC_MASK)


@inlined
def make_key(value: np.uint64, kind: np.uint64) -> np.uint64:
    """Return the key of this kind for a hash, with the document bits clear."""
    return value & _HASH_MASK | kind


@kernel
def max_keys(tokens: Tokens, terms: Terms) -> int:
    """Return an upper bound on a text's keys: a shingle for each token, the probes, and two units for each break."""
    idfs, bigrams, weights, breaks = terms.idfs, terms.bigram_idfs, tokens.weights, tokens.breaks
    most = len(weights) + 2
    for at in range(len(weights)):
        as_word = (idfs[at] >= MIN_PAIR_IDF) + (idfs[at] >= MIN_SOLO_IDF)
        most += (bigrams[at] >= MIN_HAN_IDF) + as_word * (weights[at] != HAN) + 2 * (breaks[at] >= DOUBTFUL)
    return most


@kernel
def write_keys(tokens: Tokens, terms: Terms, keys: Array, firsts: Array, lasts: Array) -> int:
    """Write a text's keys, and return their count.

    Key `n` stands for tokens `firsts[n]` up to `lasts[n]`. Two texts that share a run of `GUARANTEE` weight share a
    key.
    """
    sums = prefix_sums(tokens)
    count = _write_probes(tokens, terms, keys, firsts, lasts)
    count += _write_winnowed(sums, keys[count:], firsts[count:], lasts[count:])
    units = find_units(tokens, sums)
    for unit in range(len(units)):
        first, last = signed(units[unit, 0]), signed(units[unit, 1])
        keys[count], firsts[count], lasts[count] = make_key(hash_run(sums, first, last), EXACT), first, last
        count += 1
    return count


@kernel
def _write_probes(tokens: Tokens, terms: Terms, keys: Array, firsts: Array, lasts: Array) -> int:
    """Write a text's `PROBE` keys, and return their count.

    Here a Chinese word is two characters that belong together more than either does with its other neighbour.
    """
    stems, idfs, _, bigrams = terms
    count, previous, start, length = np.uint64(0), np.uint64(0), 0, len(stems)
    for at in range(length):
        if tokens.weights[at] == HAN:
            before, after = bigrams[max(at - 1, 0)], bigrams[at + 1] if at + 1 < length else np.uint8(0)
            is_rare = (bigrams[at] >= MIN_HAN_IDF) & ~(0 < before < bigrams[at]) & ~(0 < after <= bigrams[at])
            word, first = mix(roll_hash(stems[max(at - 1, 0)], stems[at])), at - 1
        else:
            is_rare, word, first = idfs[at] >= MIN_PAIR_IDF, mix(stems[at]), at
            keys[count], firsts[count], lasts[count] = make_key(word, PROBE), at, at + 1
            count += np.uint64(idfs[at] >= MIN_SOLO_IDF)
        keys[count], firsts[count], lasts[count] = make_key(mix(word + previous), PROBE), start, at + 1
        count += np.uint64(is_rare & (previous != 0) & (previous != word))
        previous, start = (word, first) if is_rare else (previous, start)
    return signed(count)


@inlined
def _shingle_key(shingle: np.uint64) -> np.uint64:
    return make_key(mix(shingle), WINNOWED)  # Mixed again: the least of several hashes is mostly a small number.


@kernel
def _write_winnowed(sums: PrefixSums, keys: Array, firsts: Array, lasts: Array) -> int:
    """Write the keys of the winnowed shingles, and return their count.

    Each stands for all the windows that chose it.
    """
    shingles, chosen = winnow(sums)
    count = previous = np.uint64(0)
    for window in range(len(chosen)):
        firsts[count] = window
        shingle = shingles[chosen[window]]
        count += np.uint64((shingle != previous) | (window == 0))
        previous = shingle
    firsts[count] = len(chosen)
    for at in range(signed(count)):
        keys[at] = _shingle_key(shingles[chosen[np.uint64(firsts[at])]])
        lasts[at] = run_end(sums, firsts[at + 1] - 1, GUARANTEE)
    return signed(count)


@kernel
def find_units(tokens: Tokens, sums: PrefixSums) -> Array:
    """Return the token ranges of the article, its paragraphs and its sentences, each range once.

    So that a heading is found as well, it adds the stretches between doubtful breaks that are too short for the
    guarantee.
    """
    breaks, bounds = tokens.breaks, unit_bounds(tokens, signed(DOUBTFUL))
    units, count = np.empty((2 * len(bounds), 2), np.int32), 0  # They nest, so they are no more than a tree's nodes.
    opened = np.zeros(PARAGRAPH + 2, np.int64)
    for unit in range(1, len(bounds)):
        last = bounds[unit]
        closed = breaks[last] if last < len(breaks) else PARAGRAPH + 1
        previous = -1
        for level in range(DOUBTFUL, closed + 1):
            first, opened[level] = opened[level], last
            if first != previous and (level >= SENTENCE or sums.weights[last] - sums.weights[first] < GUARANTEE):
                units[count, 0], units[count, 1], previous = first, last, first
                count += 1
    return units[:count]


@kernel
def hot_window_keys(tokens: Tokens, hot: Array) -> tuple[Array, Array, Array]:
    """Return the key and token range of each window whose shingle's key is in `hot`, which must be sorted."""
    sums = prefix_sums(tokens)
    shingles, chosen = winnow(sums)
    keys = np.empty(len(chosen), np.uint64)
    firsts, lasts = np.empty(len(chosen), np.int32), np.empty(len(chosen), np.int32)
    count, is_hot = 0, False
    for window in range(len(chosen)):
        if window == 0 or chosen[window] != chosen[window - 1]:
            is_hot = _contains(hot, _shingle_key(shingles[chosen[window]]))
        if is_hot:
            last = run_end(sums, window, GUARANTEE)
            keys[count], firsts[count], lasts[count] = make_key(hash_short_run(sums, window, last), EXACT), window, last
            count += 1
    return trim(keys, count), trim(firsts, count), trim(lasts, count)


@inlined
def _contains(ordered: Array, key: np.uint64) -> bool:
    """Return whether a sorted array contains the key, by binary search without branches."""
    low, size = 0, len(ordered)
    while size > 1:
        low += size // 2 if ordered[low + size // 2] <= key else 0
        size -= size // 2
    return size > 0 and ordered[low] == key


def hot_shingles(crowded: Array) -> Array:
    """Return the shingles among keys whose posting lists are too long, as `WINNOWED` keys.

    In texts that are indexed later, the windows that choose these shingles need keys of their own.
    """
    shingles: Array = crowded[crowded & KIND_MASK >= WINNOWED] & ~KIND_MASK | WINNOWED
    return shingles
