"""Judges fetched pages, and the links on them, by how near they lie to the topic of some example documents."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from simlib.kernel import Array
from simlib.text.bags import bags_of
from simlib.text.segmenting import Lexicon
from simlib.text.words import cut

OFF_TOPIC_HOPS = 3
ROUND = 8
Number = TypeVar("Number", float, Array)


class Outlink(NamedTuple):
    url: str
    anchor: str
    context: str


class Seen(NamedTuple):
    url: str
    title: str
    text: str
    links: Sequence[Outlink]


class Judged(NamedTuple):
    relevance: float
    on_topic: bool
    gains: Array
    """One for each link, to be added to the other gains of its target."""


def priority(gain_sum: Number, linkers: Number) -> Number:
    """Highest first."""
    return gain_sum / (linkers + 1.0)


class Focus:
    def __init__(self, examples: Sequence[str], background: Sequence[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._words = np.setdiff1d(*(cut([" ".join(t).encode()], lexicon).words.hashes for t in (examples, background)))

    def judge(self, pages: Sequence[Seen]) -> list[Judged]:
        return [self._judge(page) for page in pages]

    def _judge(self, page: Seen) -> Judged:
        batch = cut([text.encode() for text in (page.text, *(link.anchor for link in page.links))], self._lexicon)
        bags = bags_of(batch.words.hashes, batch.bounds)
        known = np.append(0, np.isin(bags.hashes, self._words).cumsum())
        shares = np.diff(known[bags.bounds]) / np.maximum(np.diff(bags.bounds), 1)
        return Judged(float(shares[0]), bool(shares[0] > 0.3), shares[0] + shares[1:])
