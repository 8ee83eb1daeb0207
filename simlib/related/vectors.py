"""Texts as TF-IDF vectors, by the corpus's own document frequencies. They rank candidates, and make no key."""

from typing import NamedTuple

import numpy as np

from simlib.jit import Array, inlined, kernel, signed
from simlib.text.bags import ABSENT, Bags, build_table, count_words, get_value
from simlib.text.words import Words

MIN_TERM_LENGTH = 2  # characters, as in scikit-learn and jieba: most shorter words are particles
# Words share a fixed number of counters, so that reading them takes no longer as the corpus grows.
# With the 300,000 words of 18,000 Chinese articles, one word in seven shares its counter, mostly with a rare one.
COUNTER_BITS = 21


class Frequencies(NamedTuple):
    documents: int
    counters: Array
    """How many documents hold the words of each counter."""


def no_frequencies() -> Frequencies:
    return Frequencies(0, np.zeros(1 << COUNTER_BITS, np.uint32))


def count_terms(words: Words, bounds: Array) -> Bags:
    """Return the distinct words that count, of each stretch between two bounds."""
    places = np.flatnonzero(words.lengths >= MIN_TERM_LENGTH)
    bags = count_words(words.hashes[places], places.searchsorted(bounds))
    return bags._replace(firsts=places[bags.firsts])


@inlined
def _counter_slot(word: np.uint64) -> int:
    return signed(word >> np.uint64(64 - COUNTER_BITS))


@kernel
def add_frequencies(counters: Array, terms: Bags, wanted: Array) -> None:
    """Add the words of the `wanted` texts to the document frequencies."""
    for text in range(len(wanted)):
        if wanted[text]:
            for word in terms.hashes[terms.bounds[text] : terms.bounds[text + 1]]:
                counters[_counter_slot(word)] += 1


@kernel
def tf_idf(terms: Bags, frequencies: Frequencies) -> Array:
    """Return TF-IDF weights, scaled so that each vector has length 1. The idf is `1 + ln((1 + documents) / (1 +
    frequency))`.
    """
    weights, documents = np.empty(len(terms.hashes), np.float64), frequencies.documents
    for text in range(len(terms.bounds) - 1):
        squares = 0.0
        for at in range(terms.bounds[text], terms.bounds[text + 1]):
            frequency = min(signed(frequencies.counters[_counter_slot(terms.hashes[at])]), documents)
            weights[at] = terms.counts[at] * (1 + np.log((1 + documents) / (1 + frequency)))
            squares += weights[at] ** 2
        for at in range(terms.bounds[text], terms.bounds[text + 1]):
            weights[at] /= np.sqrt(squares)
    return weights


class Vectors(NamedTuple):
    terms: Bags
    weights: Array


@kernel
def index_terms(terms: Bags, text: int) -> Array:
    """Return a hash table from one text's words to their places among `terms`."""
    first, last = terms.bounds[text], terms.bounds[text + 1]
    return build_table(terms.hashes[first:last], np.arange(first, last), 2 * (last - first))


@kernel
def cosines(queries: Vectors, rare: Array, sources: Vectors, pairs: Array) -> Array:
    """Return the cosine of each (query, source) row; rows are in order of query.

    It is 0 where they share no term that is `rare`.
    """
    scores, table = np.zeros(len(pairs)), np.empty((0, 2), np.int64)
    for pair in range(len(pairs)):
        query, source = pairs[pair, 0], pairs[pair, 1]
        if pair == 0 or query != pairs[pair - 1, 0]:
            table = index_terms(queries.terms, query)
        total, shares_rare = 0.0, False
        for at in range(sources.terms.bounds[source], sources.terms.bounds[source + 1]):
            own = get_value(table, sources.terms.hashes[at])
            if own != ABSENT:
                total += queries.weights[own] * sources.weights[at]
                shares_rare |= rare[own]
        scores[pair] = total * shares_rare
    return scores


@kernel
def top_terms(terms: Bags, weights: Array, most: int) -> Array:
    """Return a row for each text: the places of its heaviest terms, then `ABSENT`. Terms of weight 0 are left out.

    Equal weights go by hash, so the order of a text's words changes nothing.
    """
    best, hashes = np.full((len(terms.bounds) - 1, most), ABSENT, np.int64), terms.hashes
    for text in range(len(best)):
        row, count = best[text], 0
        for at in range(terms.bounds[text], terms.bounds[text + 1]):
            weight, rank = weights[at], count
            while weight > 0 and rank > 0:
                other = row[rank - 1]
                if weights[other] > weight or (weights[other] == weight and hashes[other] < hashes[at]):
                    break
                if rank < most:
                    row[rank] = other
                rank -= 1
            if weight > 0 and rank < most:
                row[rank], count = at, min(count + 1, most)
    return best
