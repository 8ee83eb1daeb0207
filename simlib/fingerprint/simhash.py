"""Makes a SimHash for each paragraph: similar paragraphs get fingerprints that differ in few bits."""

import numpy as np

from simlib.fingerprint.shingles import mix, roll_hash
from simlib.jit import Array, inlined, kernel, signed
from simlib.text.bags import ABSENT, build_table, get_value
from simlib.text.segmenting import extend_word
from simlib.text.tokens import SENTENCE, Tokens

MAX_SENTENCE_WEIGHT = 120  # in weight; beyond it a sentence counts no more, so that a run-on list can't drown the rest
NO_FEATURES = np.full((2, 2), ABSENT)
MAX_FEATURE_LENGTH = 4  # Han characters
FEATURE_UNIT = 16  # the vote of a pair of tokens; weights are whole numbers, so that every machine sums alike
FEATURE_VOTE = 4  # the mean vote of a selected word, in pairs; more finds no more reprints


def build_feature_table(hashes: Array, weights: Array) -> Array:
    """Build the table of selected words, with a vote for each in proportion to its weight."""
    votes = np.ceil(FEATURE_VOTE * FEATURE_UNIT * weights / weights.mean()) if len(weights) else weights
    return build_table(hashes, votes.astype(np.int64), 2 * len(hashes))


@kernel
def simhash(tokens: Tokens, first: int, last: int, features: Array, votes: Array) -> np.uint64:
    """Return the SimHash of tokens `first` up to `last`. `votes` is scratch space for 64 counts.

    Each pair of neighbouring tokens votes with the length of its sentence, so the bylines, captions and source notes
    that a reprint adds or drops hardly count. A word of the table `features` votes as well, wherever it stands: it is
    not cut out by the dictionary, so that an edit beside it can't hide it.
    """
    votes[:] = 0
    start, total, selected = first, 0, len(features) > len(NO_FEATURES)
    while start < last:
        end, weight = start + 1, signed(tokens.weights[start])
        while end < last and tokens.breaks[end] < SENTENCE:
            end, weight = end + 1, weight + tokens.weights[end]
        weight = min(weight, MAX_SENTENCE_WEIGHT)
        for at in range(start, max(end - 1, start + 1)):
            pair = roll_hash(tokens.hashes[at], tokens.hashes[min(at + 1, end - 1)])
            total += _vote(pair, weight * FEATURE_UNIT, votes)
        if selected:
            total += _vote_words(tokens.hashes[start:end], features, weight, votes)
        start = end
    fingerprint = np.uint64(0)
    for bit in range(64):
        fingerprint |= np.uint64(2 * votes[bit] > total) << np.uint64(bit)
    return fingerprint


@kernel
def _vote_words(hashes: Array, features: Array, weight: int, votes: Array) -> int:
    """Add the vote of each selected word that occurs in the tokens, and return the total weight."""
    total = 0
    for first in range(len(hashes)):
        word = np.uint64(0)
        for at in range(first, min(first + MAX_FEATURE_LENGTH, len(hashes))):
            word = extend_word(word, hashes[at])
            vote = get_value(features, word)
            if vote != ABSENT:
                total += _vote(word, weight * vote, votes)
    return total


@inlined
def _vote(feature: np.uint64, weight: int, votes: Array) -> int:
    """Add `weight` to the count of each bit that is set in the feature's hash, and return the weight."""
    bits = mix(mix(feature))
    for bit in range(64):
        votes[bit] += weight if bits >> np.uint64(bit) & np.uint64(1) else 0
    return weight


@kernel
def block_keys(fingerprint: np.uint64, distance: int, odd: bool, keys: Array) -> None:
    """Cut the bits into `distance + 2` blocks, and key each pair of blocks.

    Fingerprints within that Hamming distance agree in two blocks at least, and so share a key.
    """
    blocks, table = distance + 2, 0
    for one in range(blocks):
        for other in range(one):
            mask = _block_mask(one, blocks) | _block_mask(other, blocks)
            keys[table] = mix(mix(fingerprint & mask)) >> np.uint64(33) << np.uint64(1) | np.uint64(odd)
            table += 1


@kernel
def _block_mask(block: int, blocks: int) -> np.uint64:
    low, high = 64 * block // blocks, 64 * (block + 1) // blocks
    return (np.uint64(1) << np.uint64(high - low)) - np.uint64(1) << np.uint64(low)
