"""A SimHash for each paragraph: similar paragraphs get fingerprints that differ in few bits."""

import numpy as np

from simlib.fingerprint.shingles import followed_by, mixed
from simlib.kernel import Array, kernel, signed
from simlib.text.tokens import SENTENCE, Tokens

LONG_SENTENCE = 120  # in weight; beyond it a sentence counts no more, so that a run-on list can't drown the rest


@kernel
def simhash(tokens: Tokens, first: int, last: int, votes: Array) -> np.uint64:
    """Of tokens `first` up to `last`. `votes` is scratch space for 64 counts.

    Each pair of neighbouring tokens votes with the length of its sentence, so the bylines, captions and source notes
    that a reprint adds or drops hardly count.
    """
    votes[:] = 0
    start, total = first, 0
    while start < last:
        end, weight = start + 1, signed(tokens.weights[start])
        while end < last and tokens.breaks[end] < SENTENCE:
            end, weight = end + 1, weight + tokens.weights[end]
        weight = min(weight, LONG_SENTENCE)
        for at in range(start, max(end - 1, start + 1)):
            feature = mixed(mixed(followed_by(tokens.hashes[at], tokens.hashes[min(at + 1, end - 1)])))
            for bit in range(64):
                votes[bit] += weight if feature >> np.uint64(bit) & np.uint64(1) else 0
            total += weight
        start = end
    fingerprint = np.uint64(0)
    for bit in range(64):
        fingerprint |= np.uint64(2 * votes[bit] > total) << np.uint64(bit)
    return fingerprint


@kernel
def block_keys(fingerprint: np.uint64, distance: int, odd: bool, keys: Array) -> None:
    """Cut the bits into `distance + 2` blocks, and key each pair of blocks.

    Fingerprints within that Hamming distance agree in two blocks at least, and so share a key.
    """
    blocks, table = distance + 2, 0
    for one in range(blocks):
        for other in range(one):
            mask = _block_mask(one, blocks) | _block_mask(other, blocks)
            keys[table] = mixed(mixed(fingerprint & mask)) >> np.uint64(33) << np.uint64(1) | np.uint64(odd)
            table += 1


@kernel
def _block_mask(block: int, blocks: int) -> np.uint64:
    low, high = 64 * block // blocks, 64 * (block + 1) // blocks
    return (np.uint64(1) << np.uint64(high - low)) - np.uint64(1) << np.uint64(low)
