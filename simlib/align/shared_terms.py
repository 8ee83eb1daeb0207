"""Finds the words that two passages have in common, for a reader to judge a rewording by."""

import numpy as np

from simlib.jit import Array
from simlib.text.terms import NAT, Language, Terms, look_up_terms
from simlib.text.tokens import HAN, Tokens, tokenize

MIN_IDF = 13 * NAT // 2  # commoner English words are "their", "would" and their like

Ranges = list[tuple[int, int]]


def find_shared_terms(text: str, other: str, language: Language) -> tuple[Ranges, Ranges]:
    """Return the shared words of each text, as sorted ranges of code points.

    English words are compared by their stems, and Han characters as bigrams.
    """
    batch = tokenize([text.encode(), other.encode()], language.folding)
    own, others = ((tokens, look_up_terms(tokens, language.table)) for tokens in map(batch.of, (0, 1)))
    return _shared_ranges(*own, others[1].stems), _shared_ranges(*others, own[1].stems)


def _shared_ranges(tokens: Tokens, terms: Terms, other: Array) -> Ranges:
    is_han = tokens.weights == HAN
    shared = np.isin(terms.stems, other) & ~is_han & (terms.idfs >= MIN_IDF)
    twos = np.isin(_bigrams(terms.stems), _bigrams(other)) & is_han[:-1] & is_han[1:]
    shared[:-1] |= twos
    shared[1:] |= twos
    edges = np.flatnonzero(np.diff(shared, prepend=False, append=False))
    return list(zip(tokens.starts[edges[::2]].tolist(), tokens.ends[edges[1::2] - 1].tolist(), strict=True))


def _bigrams(stems: Array) -> Array:
    return stems[:-1] * np.uint64(3) + stems[1:]
