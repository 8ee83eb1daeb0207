"""Splits text into words. A word of an alphabet is one token; Chinese words come from a dictionary."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.jit import Array, inlined, kernel, signed
from simlib.text.characters import byte_at, decode
from simlib.text.folding import CLASS_SHIFT, IDEOGRAPH, INVISIBLE, LINE_BREAK, MERGED_HAN, SOFT_HYPHEN, VALUE_MASK
from simlib.text.segmenting import Lexicon, extend_word, hash_word, segment
from simlib.text.tokens import DOUBTFUL, HAN, Texts, Tokens, allocate_tokens, max_tokens, pack_texts, scan, tokenize

MAX_LENGTH = 255  # what `lengths` can hold


class Words(NamedTuple):
    """Holds each word's hash, its length, the break before it, and its offsets in code points."""

    hashes: Array
    """Equal for words that are equal after folding."""
    lengths: Array
    """In characters."""
    breaks: Array
    starts: Array
    ends: Array


class WordBatch(NamedTuple):
    """Holds the words of several texts, end to end."""

    words: Words
    bounds: Array

    def of(self, number: int) -> Words:
        """Return a view of one text's words."""
        first, last = self.bounds[number : number + 2]
        return Words(*(column[first:last] for column in self.words))


def split_words(encoded: Sequence[bytes], lexicon: Lexicon) -> WordBatch:
    """Return the words of UTF-8 texts. A text gives the same words in any batch."""
    return WordBatch(*_split_words(pack_texts(encoded), lexicon))


def hash_words(spellings: Sequence[str], folding: Array) -> Array:
    """Return the hash that each spelling has when it is segmented as one word."""
    batch = tokenize([spelling.encode() for spelling in spellings], folding)
    return _hash_each(batch.tokens.hashes, batch.bounds)


def spell_word(text: str, start: int, end: int, folding: Array) -> str:
    """Return a word for people to read: in lower case, plain width and simplified script."""
    word = text[start : min(end, start + MAX_LENGTH)]  # Normalising a long run of marks takes quadratic time.
    if word.isascii() and word.isalnum():
        return word.lower()
    return "".join(_readable(character, folding) for character in unicodedata.normalize("NFKC", word).casefold())


def _readable(character: str, folding: Array) -> str:
    entry = int(folding[ord(character)])
    if entry >> CLASS_SHIFT == IDEOGRAPH:  # Simplified text has the merged characters too: 著名 is not written 着名.
        return character if character in MERGED_HAN else chr(entry & VALUE_MASK)
    return character if entry >> CLASS_SHIFT != INVISIBLE and unicodedata.category(character)[0] in "LMN" else ""


@kernel
def _hash_each(hashes: Array, bounds: Array) -> Array:
    words = np.empty(len(bounds) - 1, np.uint64)
    for at in range(len(words)):
        words[at] = hash_word(hashes, bounds[at], bounds[at + 1])
    return words


@kernel
def _split_words(texts: Texts, lexicon: Lexicon) -> tuple[Words, Array]:
    room, most = allocate_tokens(texts, lexicon.folding), max_tokens(texts, lexicon.folding)
    hashes, lengths, breaks = np.empty(most, np.uint64), np.empty(most, np.uint8), np.empty(most, np.uint8)
    words = Words(hashes, lengths, breaks, np.empty(most, np.int32), np.empty(most, np.int32))
    bounds = np.zeros(len(texts.bounds), np.int64)
    for number in range(len(bounds) - 1):
        tokens = scan(texts, number, lexicon.folding, room)
        nexts = segment(tokens, _hard_bounds(texts, number, tokens, lexicon.folding), lexicon)
        bounds[number + 1] = _gather(tokens, nexts, words, bounds[number])
    count = bounds[-1]
    return Words(hashes[:count], lengths[:count], breaks[:count], words.starts[:count], words.ends[:count]), bounds


@kernel
def _gather(tokens: Tokens, nexts: Array, words: Words, filled: int) -> int:
    """Join tokens into words, write them after the first `filled`, and return the new count.

    Each token rewrites its word, because a branch on the word's length would be mispredicted.
    """
    hashes, weights, breaks, starts, ends = tokens
    word, first, stop, pos = np.uint64(0), np.uint64(0), 0, np.uint64(filled - 1)
    for token in range(len(nexts)):
        at, is_new = np.uint64(token), token == stop
        first, pos = at if is_new else first, pos + np.uint64(is_new)
        word, stop = extend_word(np.uint64(0) if is_new else word, hashes[at]), nexts[first]
        words.hashes[pos], words.breaks[pos] = word, breaks[first]
        words.starts[pos], words.ends[pos] = starts[first], ends[at]
        length = token + 1 - signed(first) if weights[first] == HAN else ends[at] - starts[first]
        words.lengths[pos] = min(length, MAX_LENGTH)
    return signed(pos + np.uint64(1))


@inlined
def _is_transparent(code_point: int, folding: Array) -> bool:
    return signed(folding[code_point] >> CLASS_SHIFT) in (INVISIBLE, SOFT_HYPHEN, LINE_BREAK)


@kernel
def _hard_bounds(texts: Texts, number: int, tokens: Tokens, folding: Array) -> Array:
    """Return the bounds that no word crosses. A wrapped line or invisible character between Han characters is none."""
    weights, data = tokens.weights, texts.data
    bounds, count, byte, point = np.zeros(len(weights) + 2, np.int64), 1, texts.bounds[number], 0
    for at in range(1, len(weights)):
        together = weights[at - 1] == HAN or weights[at] == HAN
        if together and tokens.starts[at] > tokens.ends[at - 1]:
            together = weights[at - 1] == weights[at] and tokens.breaks[at] <= DOUBTFUL
            while together and point < tokens.ends[at - 1]:
                lead = byte_at(data, byte)
                byte, point = byte + 1 + (lead >= 0x80) + (lead >= 0xE0) + (lead >= 0xF0), point + 1
            while together and point < tokens.starts[at]:
                code_point, byte = decode(data, byte)
                together, point = _is_transparent(code_point, folding), point + 1
        bounds[count] = at
        count += not together
    bounds[count] = len(weights)
    return bounds[: count + 1]
