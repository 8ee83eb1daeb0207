"""Turns tokens into terms, which survive rewording, and gives each its idf.

A term is an English word's stem, or one Han character. Its idf is -log of its frequency in the language at large, not
in the corpus. It is a whole number, so no corpus changes it and every machine agrees on it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.jit import Array, inlined, kernel, signed
from simlib.text.bags import ABSENT, build_table, get_value
from simlib.text.segmenting import extend_word
from simlib.text.tokens import DOUBTFUL, HAN, Tokens, tokenize
from simlib.text.words import hash_words

NAT = 8  # units of idf in one nat
MAX_IDF = 15 * NAT  # that of an unlisted token, which is mostly a name
BASE_IDF, IDF_PER_LETTER = 3 * NAT, 2 * NAT  # a short unlisted word is an abbreviation or a small number
_BYTE = 0xFF


class Language(NamedTuple):
    """Holds the tables that turn text into terms."""

    folding: Array
    table: Array
    """Maps a token to its stem, then a byte of idf. Maps two Han characters of one word to two bytes: the bigram's idf,
    then that of the second character given the first."""


class Terms(NamedTuple):
    """Holds the stem and the idfs of each token."""

    stems: Array
    idfs: Array
    conditional: Array
    """Its idf given the token before it, which is lower within a Chinese word."""
    bigram_idfs: Array
    """The idf of the Han bigram that it ends, where a word joins them; else 0."""


def build_term_table(words: Sequence[str], stems: Sequence[str], counts: Array, chinese: str, folding: Array) -> Array:
    """Build `Language.table` from English words, stems and counts, and jieba's lines of word, count and tag."""
    totals = Counter[str]()
    for stem, count in zip(stems, counts.tolist(), strict=True):
        totals[stem] += count
    # An apostrophe parts tokens, and "isn", "ll" and "s" must not pass for rare words.
    halves = sorted({half for word in words if "'" in word for half in word.split("'")} - set(words))
    idfs = _to_idf(np.array([*(totals[stem] for stem in stems), *[counts.max() / 9] * len(halves)]), counts)
    names = (hash_words([*stems, *halves], folding) >> np.uint64(9)).view(np.int64)
    keys, values = _han_entries(chinese.split(), folding)
    keys = np.concatenate([hash_words([*words, *halves], folding), keys])
    return build_table(keys, np.concatenate([names << 8 | idfs, values]), len(keys))


def _han_entries(fields: list[str], folding: Array) -> tuple[Array, Array]:
    """Return the table's keys and values for Han characters, and for the bigrams that occur within words."""
    tokens, bounds = tokenize([word.encode() for word in fields[::3]], folding)
    counts, is_han = np.repeat(np.array(fields[1::3], np.float64), np.diff(bounds)), tokens.weights == HAN
    characters, which = np.unique(tokens.hashes[is_han], return_inverse=True)
    totals, own = np.bincount(which, counts[is_han]), np.ones(len(counts))
    own[is_han] = totals[which]
    seconds = np.flatnonzero(is_han[1:] & is_han[:-1] & (tokens.breaks[1:] <= DOUBTFUL)) + 1
    both = extend_word.py_func(tokens.hashes[seconds - 1], tokens.hashes[seconds])  # type: ignore[attr-defined]
    pairs, first, which = np.unique(both, return_index=True, return_inverse=True)
    together = np.bincount(which, counts[seconds])
    conditional = np.rint(-NAT * np.log(together / own[seconds[first] - 1])).astype(np.int64)
    alone = (characters >> np.uint64(9)).view(np.int64) << 8 | _to_idf(totals, totals)
    bigram_idfs = _to_idf(together, totals)
    known = bigram_idfs < MAX_IDF
    return np.concatenate([characters, pairs[known]]), np.concatenate([alone, (bigram_idfs << 8 | conditional)[known]])


def _to_idf(counts: Array, all_counts: Array) -> Array:
    idfs: Array = np.minimum(np.rint(-NAT * np.log(counts / all_counts.sum())), MAX_IDF).astype(np.int64)
    return idfs


@inlined
def _own_stem(token: np.uint64) -> int:
    return signed(token >> np.uint64(9))


@kernel
def stem_tokens(tokens: Tokens, table: Array) -> Array:
    """Return each token's stem, as in `Terms`. This is faster, since Han characters need no look-up."""
    stems = np.empty(len(tokens.hashes), np.uint64)
    for at, token in enumerate(tokens.hashes):
        value = ABSENT if tokens.weights[at] == HAN else get_value(table, token)
        stems[at] = _own_stem(token) if value == ABSENT else value >> 8
    return stems


@kernel
def look_up_terms(tokens: Tokens, table: Array) -> Terms:
    """Return each token's stem and idfs. A token that is not in the table is its own stem."""
    hashes, weights, count = tokens.hashes, tokens.weights, len(tokens.hashes)
    stems, idfs = np.empty(count, np.uint64), np.empty(count, np.uint8)
    conditional, bigram_idfs = np.empty(count, np.uint8), np.zeros(count, np.uint8)
    for at in range(count):
        value = get_value(table, hashes[at])
        if value == ABSENT:
            idf = min(BASE_IDF + IDF_PER_LETTER * signed(tokens.ends[at] - tokens.starts[at]), MAX_IDF)
            value = _own_stem(hashes[at]) << 8 | (MAX_IDF if weights[at] == HAN else idf)
        stems[at], idfs[at], conditional[at] = value >> 8, value & _BYTE, value & _BYTE
        if weights[at] == HAN and at and weights[at - 1] == HAN and tokens.breaks[at] <= DOUBTFUL:
            value = get_value(table, extend_word(hashes[at - 1], hashes[at]))
            if value != ABSENT:
                conditional[at], bigram_idfs[at] = min(value & _BYTE, idfs[at]), value >> 8
    return Terms(stems, idfs, conditional, bigram_idfs)


@kernel
def slice_terms(terms: Terms, first: int, last: int) -> Terms:
    """Return a view of terms `first` up to `last`."""
    stems, idfs, conditional, bigram_idfs = terms
    return Terms(stems[first:last], idfs[first:last], conditional[first:last], bigram_idfs[first:last])
