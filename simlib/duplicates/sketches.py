"""Sketches texts into the keys and tags that propose duplicates."""

from typing import NamedTuple

import numpy as np

from simlib.duplicates.method import Method
from simlib.fingerprint.minhash import SHINGLE_TOKENS, hash_shingles, write_band_keys, write_signature, write_tag
from simlib.fingerprint.shingles import GUARANTEE
from simlib.fingerprint.simhash import block_keys, simhash
from simlib.jit import Array, inlined, kernel, popcount, signed
from simlib.text.tokens import PARAGRAPH, WORD, Texts, Tokens, allocate_tokens, max_tokens, scan
from simlib.text.units import unit_bounds

MIN_PARAGRAPH_WEIGHT = GUARANTEE  # in weight; shorter ones are headings and captions


class Sketches(NamedTuple):
    """The sketches of some texts, with one row an item."""

    owners: Array
    """The text that it belongs to."""
    keys: Array
    """One 32-bit key a table: odd for a paragraph, even for a whole document."""
    tags: Array

    def among(self, wanted: Array) -> "Sketches":
        """Return the sketches of the `wanted` texts only. A text without sketches is linked to none, and so stays."""
        return Sketches(*(column[wanted[self.owners]] for column in self))


@kernel
def sketch(texts: Texts, method: Method, folding: Array) -> Sketches:
    """Return the keys and tags of each text's items."""
    count, filled = len(texts.bounds) - 1, 0
    room, most = allocate_tokens(texts, folding), count
    if method.paragraphs:
        most = max_items(max_tokens(texts, folding), count, method)
    owners, keys = np.empty(most, np.int64), np.empty((most, method.tables), np.uint32)
    tags = np.empty((most, method.tag_words), np.uint64)
    for number in range(count):
        tokens = scan(texts, number, folding, room)
        items = sketch_one(tokens, hash_shingles(texts, number, tokens), method, keys[filled:], tags[filled:])
        owners[filled : filled + items] = number
        filled += items
    return Sketches(owners[:filled], keys[:filled], tags[:filled])


@inlined
def max_items(tokens: int, texts: int, method: Method) -> int:
    """Return how many items so many texts and tokens can give at most."""
    return texts + (WORD * tokens // MIN_PARAGRAPH_WEIGHT if method.paragraphs else 0)


@kernel
def sketch_one(tokens: Tokens, shingles: Array, method: Method, keys: Array, tags: Array) -> int:
    """Write one text's items, and count them. The first stands for the whole text."""
    if not method.paragraphs:
        signature = np.empty(method.bins, np.uint64)
        write_signature(shingles, signature)
        write_band_keys(signature, method.rows, keys[0])
        write_tag(signature, tags[0])
        return 1
    votes, size, count = np.empty(64, np.int64), len(tokens.hashes), 1
    tags[0, 0] = shingles[0] if size < SHINGLE_TOKENS else simhash(tokens, signed(0), size, method.features, votes)
    bounds = unit_bounds(tokens, signed(PARAGRAPH))
    for unit in range(len(bounds) - 1):
        if tokens.weights[bounds[unit] : bounds[unit + 1]].sum() >= MIN_PARAGRAPH_WEIGHT:
            tags[count, 0] = simhash(tokens, bounds[unit], bounds[unit + 1], method.features, votes)
            count += 1
    for item in range(count):
        block_keys(tags[item, 0], method.distance, item > 0, keys[item])
    return count


@inlined
def are_near(tags: Array, item: int, other_tags: Array, other: int, distance: int) -> bool:
    """Return whether two tags differ in at most `distance` bits."""
    bits = 0
    for word in range(tags.shape[1]):
        bits += popcount(tags[item, word] ^ other_tags[other, word])
    return bits <= distance
