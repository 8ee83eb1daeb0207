"""Makes the 5-token shingles that similarity is defined on, and their MinHash signature."""

import numpy as np

from simlib.fingerprint.shingles import mix, roll_hash
from simlib.jit import Array, kernel
from simlib.text.tokens import Texts, Tokens

SHINGLE_TOKENS = 5
TAG_WORDS = 8  # a tag has four bits of each of a signature's first 128 bins
_EMPTY, _HALF, _LOW = np.uint64(2**64 - 1), np.uint64(32), np.uint64(2**32 - 1)
_SURELY_REPEATED = 32  # shingles for each bin. So many distinct ones would leave no bin empty.
_ROUND = np.uint64(0x9E3779B97F4A7C15)


@kernel
def hash_shingles(texts: Texts, number: int, tokens: Tokens) -> Array:
    """Return a text's shingle hashes in order, with repeats.

    A text too short for a shingle gets one hash of its bytes.
    """
    hashes = tokens.hashes
    shingles = np.empty(max(len(hashes) - SHINGLE_TOKENS + 1, 1), np.uint64)
    if len(hashes) < SHINGLE_TOKENS:
        value = _ROUND
        for byte in texts.data[texts.bounds[number] : texts.bounds[number + 1]]:
            value = mix(value + np.uint64(byte))
        shingles[0] = value
        return shingles
    for at in range(len(shingles)):
        run = hashes[at]
        for step in range(1, SHINGLE_TOKENS):
            run = roll_hash(run, hashes[at + step])
        shingles[at] = mix(run)
    return shingles


@kernel
def write_signature(shingles: Array, signature: Array) -> None:
    """Write the MinHash signature of the shingles, of which there must be at least one.

    Two texts agree in a bin with a probability equal to their Jaccard similarity. Each round throws every shingle into
    one bin, and a bin keeps the least of the first round to reach it. A long text needs one round, where classic
    MinHash hashes it once for each bin.
    """
    signature[:] = _EMPTY
    bins, turn, full = np.uint64(len(signature)), np.uint64(0), False
    while not full:
        for _ in range(1 + len(signature) // len(shingles)):  # A round too many changes nothing.
            for at in range(len(shingles)):
                value = mix(shingles[at] + turn * _ROUND)
                slot = (value >> _HALF) * bins >> _HALF
                signature[slot] = min(signature[slot], turn << _HALF | (value ^ value >> _HALF) & _LOW)
            turn += np.uint64(1)
        full = True
        for each in range(len(signature)):
            full &= signature[each] != _EMPTY
        if not full and len(shingles) > _SURELY_REPEATED * len(signature):
            shingles = np.unique(shingles)


@kernel
def write_band_keys(signature: Array, rows: int, keys: Array) -> None:
    """Write one even 32-bit LSH key for each band of `rows` bins. Signatures that agree in a band share its key."""
    for band in range(len(keys)):
        run = np.uint64(0)
        for slot in range(band * rows, band * rows + rows):
            run = roll_hash(run, signature[slot])
        keys[band] = mix(run) >> np.uint64(33) << np.uint64(1)


@kernel
def write_tag(signature: Array, tag: Array) -> None:
    """Write the signature's b-bit MinHash: the low four bits of each of its first 128 bins."""
    for word in range(TAG_WORDS):
        value = np.uint64(0)
        for slot in range(16 * word, 16 * word + 16):
            value = value << np.uint64(4) | signature[slot] & np.uint64(15)
        tag[word] = value
