"""Latent semantic analysis: the few directions in which documents' words vary together, and a topic among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.jit import Array, kernel
from simlib.text.bags import Bags, Vocabulary

DIMENSIONS = 40  # 15 to 80 find as many pages
RIDGE = 10.0  # damps the weak directions, which are one document's peculiarities
SHARPNESS = 1.2  # a few telling words count for more than many faint ones
AGAINST = 0.7  # a word of another subject is weaker evidence: a page may be about both
TINY = 1e-9


class Bag(NamedTuple):
    hashes: Array
    counts: Array


class Topic(NamedTuple):
    """A direction in the space, spelled out in words, so that a text is scored without being projected."""

    vocabulary: Vocabulary
    idf: Array
    """By the word's number. The last, which `ABSENT` picks, is that of unknown words."""
    weights: Array

    def cosines(self, bags: Bags) -> Array:
        """Return how near each text lies to the topic, from -1 to 1; 0 for one without words."""
        words, size = self.vocabulary.find(bags.hashes), len(bags.bounds) - 1
        texts = np.repeat(np.arange(size), np.diff(bags.bounds))
        values = _normalise(texts, _log_tf(bags.counts) * self.idf[words])
        return np.bincount(texts, values * self.weights[words], size).astype(np.float64)


class Space:
    """The truncated singular value decomposition of the documents' centred tf-idf matrix.

    There are far fewer documents than words, so it is taken from the documents' inner products.
    """

    def __init__(self, documents: Sequence[Bag], votes: Array) -> None:
        """Decompose the documents. `votes` says how much each document counts towards a word's frequency."""
        self._vocabulary = Vocabulary()
        self._words = self._vocabulary.add(np.concatenate([bag.hashes for bag in documents]))
        self._texts = np.repeat(np.arange(len(documents)), [len(bag.hashes) for bag in documents])
        frequencies = np.bincount(self._words, votes[self._texts], len(self._vocabulary) + 1)
        self._idf = np.log((votes.sum() + 1) / (frequencies + 0.5))
        counts = np.concatenate([bag.counts for bag in documents])
        self._values = _normalise(self._texts, _log_tf(counts) * self._idf[self._words])

        starts = np.append(0, np.bincount(self._words).cumsum())
        products = inner_products(self._texts, self._words, self._values, starts, len(documents))
        means = products.mean(axis=0)
        self._products = products - means - means[:, None] + means.mean()
        variances, axes = np.linalg.eigh(self._products)
        self._variances, self._axes = variances[-DIMENSIONS:], axes[:, -DIMENSIONS:]

    def scores(self, labels: Array) -> Array:
        """Return each document's place along the direction in which `labels` rise, less what it adds to that itself."""
        shares = self._shares(labels)
        return np.asarray(self._products @ shares - self._products.diagonal() * shares)

    def topic(self, labels: Array, ordinary: Array) -> Topic:
        """Return the direction in which the documents' labels, 0 to 1, rise.

        `ordinary` is a mixture of the documents that must not score below 0. Short examples among long pages would
        otherwise teach the difference of style, and every page would seem far from the topic.
        """
        weights, mixture = self._mixed(self._shares(labels)), self._mixed(ordinary)
        weights = np.where(weights > 0, 1, -AGAINST) * np.abs(weights) ** SHARPNESS
        weights -= np.minimum(weights @ mixture, 0) / (mixture @ mixture + TINY) * mixture
        return Topic(self._vocabulary, self._idf, weights / max(float(np.linalg.norm(weights)), TINY))

    def _mixed(self, shares: Array) -> Array:
        return np.bincount(self._words, self._values * shares[self._texts], len(self._idf)).astype(np.float64)

    def _shares(self, labels: Array) -> Array:
        """Return each document's share in the direction that ridge regression finds within the space."""
        return np.asarray(self._axes @ ((labels - labels.mean()) @ self._axes / (self._variances + RIDGE)))


@kernel
def inner_products(texts: Array, words: Array, values: Array, starts: Array, size: int) -> Array:
    """Multiply a sparse matrix by its transpose. `starts` gives each word room for as many cells as it has."""
    products, ends = np.zeros((size, size)), starts.copy()
    earlier_texts, earlier_values = np.empty(len(words), np.int32), np.empty(len(words))
    for at in range(len(words)):
        word, value, row = words[at], values[at], products[texts[at]]
        for cell in range(starts[word], ends[word]):
            row[earlier_texts[cell]] += value * earlier_values[cell]
        row[texts[at]] += value * value / 2
        earlier_texts[ends[word]], earlier_values[ends[word]] = texts[at], value
        ends[word] += 1
    for first in range(size):
        for second in range(first + 1):
            products[first, second] = products[second, first] = products[first, second] + products[second, first]
    return products


def _log_tf(counts: Array) -> Array:
    return np.asarray(1 + np.log(counts))


def _normalise(texts: Array, values: Array) -> Array:
    return np.asarray(values / np.sqrt(np.bincount(texts, values * values) + TINY)[texts])
