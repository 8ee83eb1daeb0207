"""Learns the topic of some examples, and fits it again as a crawl shows what the rest of its site is like."""

import random
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from simlib.crawl.lsa import TINY, Bag, Space, Topic
from simlib.jit import Array
from simlib.text.bags import Bags

MAX_PAGES = 200  # kept as background; learning takes the cube of the number of documents
MAX_WORDS = 1500  # distinct words kept of one document
EXAMPLE_VOTES = 20  # in all; if examples were most of the documents, the topic's own words would seem common
GROWTH = 1.5  # in pages seen between two fits: the early ones matter most, and a long crawl needs few
FIRST_FIT = 3
USUAL = 0.3  # the quantile of the pages seen that is taken to be off the topic: most are near it
NEAREST = 0.95  # the quantile that counts as an example, where the examples are too few to resemble each other
LIKE_AN_EXAMPLE = 0.5  # of the examples' mean score, which is inflated by the style that they share


def split_bags(bags: Bags) -> list[Bag]:
    """Return one bag for each text. They are copies, so that a page that is kept does not keep its batch."""
    spans = (slice(first, min(last, first + MAX_WORDS)) for first, last in pairwise(bags.bounds))
    return [Bag(bags.hashes[span].copy(), bags.counts[span].copy()) for span in spans]


class TopicLearner:
    topic: Topic
    usual: float
    """The cosine of an ordinary page of this crawl."""

    def __init__(self, examples: Sequence[Bag], background: Sequence[Bag]) -> None:
        self._examples, self._background = examples, background
        self._pages: list[Bag] = []
        self._seen, self._next_fit, self._random = 0, float(FIRST_FIT), random.Random(0)
        self._learn()

    def see(self, pages: Sequence[Bag]) -> None:
        """Add pages to a reservoir sample, and refit when it is due.

        Every page seen so far is as likely as any other to be among those kept.
        """
        for page in pages:
            self._seen += 1
            if len(self._pages) < MAX_PAGES:
                self._pages.append(page)
            elif (place := self._random.randrange(self._seen)) < MAX_PAGES:
                self._pages[place] = page
        if self._seen >= self._next_fit:
            self._next_fit = self._seen * GROWTH
            self._learn()

    def _learn(self) -> None:
        documents, given = [*self._examples, *self._background, *self._pages], len(self._examples)
        is_example = np.arange(len(documents)) < given
        is_page = np.arange(len(documents)) >= given + len(self._background)
        space = Space(documents, np.where(is_example, min(EXAMPLE_VOTES / given, 1), 1.0))
        labels = is_example.astype(np.float64)
        scores = space.scores(labels)
        # The rest is unlabelled, not off the topic: what in it resembles the examples widens the topic.
        for kind in (~is_example & ~is_page, is_page):
            if kind.any():
                labels[kind] = _likeness(scores[kind], LIKE_AN_EXAMPLE * scores[is_example].mean())
        self.topic = space.topic(labels, is_page * (1 - labels) ** 2)
        self.usual = float(np.quantile(self.topic.cosines(_join_bags(self._pages)), USUAL)) if self._pages else 0.0


def _likeness(scores: Array, exemplary: float) -> Array:
    """Scale scores to 0 up to the median, and 1 for what is as good as an example."""
    middle, nearest = np.quantile(scores, [0.5, NEAREST])
    return np.asarray(np.clip((scores - middle) / max(exemplary - middle, nearest - middle, TINY), 0, 1))


def _join_bags(pages: Sequence[Bag]) -> Bags:
    hashes, counts = (np.concatenate(column) for column in zip(*pages, strict=True))
    return Bags(hashes, counts, np.empty(0, np.int64), np.cumsum([0, *(len(page.hashes) for page in pages)]))
