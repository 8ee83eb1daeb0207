"""Terms: what is left of a token when the wording changes, and how much it tells.

A term is an English word's stem, or one Han character. Its surprise is -log of its frequency in the language at
large, in whole units, so that no corpus changes it and every machine agrees on it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.jit import Array, inlined, kernel, signed
from simlib.text.bags import ABSENT, table_of, value_of
from simlib.text.segmenting import joined_hash
from simlib.text.tokens import DOUBTFUL, HAN, Tokens, tokenize
from simlib.text.words import hashes_of_words

NAT = 8  # units of surprise
UNLISTED = 15 * NAT  # a name, mostly
SHORTEST, PER_LETTER = 3 * NAT, 2 * NAT  # an unlisted word of a few letters is an abbreviation, or a small number
_BYTE = 0xFF


class Language(NamedTuple):
    folding: Array
    table: Array
    """A token → its stem, then a byte of surprise. Two Han characters of one word → two bytes: their surprise, then
    that of the second after the first."""


class Terms(NamedTuple):
    """One entry a token."""

    stems: Array
    surprises: Array
    following: Array
    """Its surprise to one who knows the token before it, which is less within a Chinese word."""
    joint: Array
    """The surprise of the Han character before it and itself together, where a word joins them; else 0."""


def term_table(words: Sequence[str], stems: Sequence[str], counts: Array, chinese: str, folding: Array) -> Array:
    """From English words with their stems and counts, and jieba's lines of a word, its count and its tag."""
    totals = Counter[str]()
    for stem, count in zip(stems, counts.tolist(), strict=True):
        totals[stem] += count
    # An apostrophe parts tokens, and "isn", "ll" and "s" must not pass for rare words.
    halves = sorted({half for word in words if "'" in word for half in word.split("'")} - set(words))
    surprises = _surprises(np.array([*(totals[stem] for stem in stems), *[counts.max() / 9] * len(halves)]), counts)
    names = (hashes_of_words([*stems, *halves], folding) >> np.uint64(9)).view(np.int64)
    keys, values = _han_entries(chinese.split(), folding)
    keys = np.concatenate([hashes_of_words([*words, *halves], folding), keys])
    return table_of(keys, np.concatenate([names << 8 | surprises, values]), len(keys))


def _han_entries(fields: list[str], folding: Array) -> tuple[Array, Array]:
    tokens, bounds = tokenize([word.encode() for word in fields[::3]], folding)
    counts, is_han = np.repeat(np.array(fields[1::3], np.float64), np.diff(bounds)), tokens.weights == HAN
    characters, which = np.unique(tokens.hashes[is_han], return_inverse=True)
    totals, own = np.bincount(which, counts[is_han]), np.ones(len(counts))
    own[is_han] = totals[which]
    seconds = np.flatnonzero(is_han[1:] & is_han[:-1] & (tokens.breaks[1:] <= DOUBTFUL)) + 1
    both = joined_hash.py_func(tokens.hashes[seconds - 1], tokens.hashes[seconds])  # type: ignore[attr-defined]
    pairs, first, which = np.unique(both, return_index=True, return_inverse=True)
    together = np.bincount(which, counts[seconds])
    following = np.rint(-NAT * np.log(together / own[seconds[first] - 1])).astype(np.int64)
    alone = (characters >> np.uint64(9)).view(np.int64) << 8 | _surprises(totals, totals)
    joint = _surprises(together, totals)
    known = joint < UNLISTED
    return np.concatenate([characters, pairs[known]]), np.concatenate([alone, (joint << 8 | following)[known]])


def _surprises(counts: Array, all_counts: Array) -> Array:
    surprises: Array = np.minimum(np.rint(-NAT * np.log(counts / all_counts.sum())), UNLISTED).astype(np.int64)
    return surprises


@inlined
def _own_stem(token: np.uint64) -> int:
    return signed(token >> np.uint64(9))


@kernel
def stems_of(tokens: Tokens, table: Array) -> Array:
    """Those of `terms_of`, which Han characters have with no look-up."""
    stems = np.empty(len(tokens.hashes), np.uint64)
    for at, token in enumerate(tokens.hashes):
        value = ABSENT if tokens.weights[at] == HAN else value_of(table, token)
        stems[at] = _own_stem(token) if value == ABSENT else value >> 8
    return stems


@kernel
def terms_of(tokens: Tokens, table: Array) -> Terms:
    hashes, weights, count = tokens.hashes, tokens.weights, len(tokens.hashes)
    stems, surprises = np.empty(count, np.uint64), np.empty(count, np.uint8)
    following, joint = np.empty(count, np.uint8), np.zeros(count, np.uint8)
    for at in range(count):
        value = value_of(table, hashes[at])
        if value == ABSENT:
            surprise = min(SHORTEST + PER_LETTER * signed(tokens.ends[at] - tokens.starts[at]), UNLISTED)
            value = _own_stem(hashes[at]) << 8 | (UNLISTED if weights[at] == HAN else surprise)
        stems[at], surprises[at], following[at] = value >> 8, value & _BYTE, value & _BYTE
        if weights[at] == HAN and at and weights[at - 1] == HAN and tokens.breaks[at] <= DOUBTFUL:
            value = value_of(table, joined_hash(hashes[at - 1], hashes[at]))
            if value != ABSENT:
                following[at], joint[at] = min(value & _BYTE, surprises[at]), value >> 8
    return Terms(stems, surprises, following, joint)


@kernel
def terms_between(terms: Terms, first: int, last: int) -> Terms:
    stems, surprises, following, joint = terms
    return Terms(stems[first:last], surprises[first:last], following[first:last], joint[first:last])
