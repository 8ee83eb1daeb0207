"""The keys under which a text is indexed by subject, and those that a query looks up.

A single word has four keys, by how much of its text it makes up. They differ in their last bits, so they share a page.
"""

from typing import NamedTuple

import numpy as np

from simlib.fingerprint.shingles import mix
from simlib.jit import Array, inlined, kernel
from simlib.related.idf import UNIT
from simlib.related.keywords import NO_KEY, Keywords
from simlib.related.vectors import top_terms
from simlib.store.keys import SUBJECT_KEY_BITS
from simlib.text.bags import ABSENT, Bags

VERSION = 1  # raise it with any change to words, idf, keywords or these keys
# On the Chinese news events, 14 and 32 words find .95 of the ten nearest among 100 candidates; 32 and 64 find .98.
STORED_WORDS, QUERY_WORDS = 32, 64
IDF_FLOOR = 2 * UNIT  # added to an idf, since a vector gives even the commonest word some weight
SHARES = np.array([1 / 2, 1 / 4, 1 / 8, 1 / 16])  # the least weight, in a vector of length 1, of each key but the last
LEVEL_VOTE = 0.02  # for each key of the first n keywords: a copy, which has them all, comes before look-alikes
_SHIFT = 64 - SUBJECT_KEY_BITS
_KEPT, _TIERS = ~np.uint64((1 << _SHIFT) - 1), np.uint64(len(SHARES) - 1 << _SHIFT)


class QueryKeys(NamedTuple):
    """Distinct keys in order, and about how much each adds to the cosine of a document that holds it."""

    keys: Array
    votes: Array


@inlined
def _word_key(word: np.uint64, tier: int) -> np.uint64:
    return mix(word) & _KEPT & ~_TIERS | np.uint64(tier << _SHIFT)


def make_index_keys(keywords: Keywords) -> tuple[Array, Array]:
    """Return the keys of a batch, and the text that has each. A text may have one twice."""
    terms, levels = keywords.terms, keywords.units.keys
    weights = terms.counts * (keywords.idfs + float(IDF_FLOOR))
    singles = _stored_singles(terms, weights, top_terms(terms, weights, STORED_WORDS))
    texts, has_single, has_level = np.arange(len(singles)), singles != NO_KEY, levels != NO_KEY
    owners = texts.repeat(has_single.sum(1)), texts.repeat(np.diff(keywords.bounds)).repeat(has_level.sum(1))
    return np.concatenate([singles[has_single], levels[has_level] & _KEPT]), np.concatenate(owners)


@kernel
def _stored_singles(terms: Bags, weights: Array, best: Array) -> Array:
    keys = np.zeros(best.shape, np.uint64)
    for text in range(len(best)):
        squares, tier = 0.0, 0
        for at in range(terms.bounds[text], terms.bounds[text + 1]):
            squares += weights[at] ** 2
        for rank in range(STORED_WORDS):
            at = best[text, rank]
            if at != ABSENT:
                while tier < len(SHARES) - 1 and weights[at] ** 2 < SHARES[tier] ** 2 * squares:
                    tier += 1
                keys[text, rank] = _word_key(terms.hashes[at], tier)
    return keys


def make_query_keys(hashes: Array, weights: Array, own_levels: Array) -> QueryKeys:
    """Return the keys to look up for a query's heaviest words, and for its first n keywords."""
    levels = level_keys(own_levels)
    keys, places = np.unique(np.concatenate([_every_tier(hashes), levels]), return_index=True)
    votes = np.concatenate([np.outer(weights, SHARES).ravel(), np.full(len(levels), LEVEL_VOTE)])
    return QueryKeys(keys, votes[places])


def level_keys(keys: Array) -> Array:
    """Return some units' keys as the index has them, distinct and in order."""
    return np.unique(keys[keys != NO_KEY] & _KEPT)


@kernel
def _every_tier(hashes: Array) -> Array:
    keys = np.empty(len(hashes) * len(SHARES), np.uint64)
    for at in range(len(keys)):
        keys[at] = _word_key(hashes[at // len(SHARES)], at % len(SHARES))
    return keys
