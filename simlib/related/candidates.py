"""The stored documents that are worth comparing with a query, by look-ups alone."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from simlib.document import DocumentVersion
from simlib.jit import Array
from simlib.related.keys import Asked
from simlib.related.results import LIMIT
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.segments import Segment, look_up

# A word's later holders are read only where it may decide the ranking. They are the documents that are much about
# what the query is much about; so a long story's newest reports are found, and a passing "China" costs one page.
DECISIVE_VOTE = 1 / 256
SPARE, PER_RESULT = 170, 3  # candidates at most
# A document with less than this share of the tenth's votes is not compared. On the Chinese news events, that leaves
# 100 candidates, which hold .98 of the ten nearest; with 0.7 there are 75 and .97, and with 0.4, 145 and .99.
CONTENDING = 0.6
STEP = 64  # documents read at a time


def most_candidates(limit: int) -> int:
    return SPARE + PER_RESULT * limit


@dataclass
class Candidates:
    """At one moment of the corpus."""

    database: Database
    segments: list[Segment]
    limit: int
    narrowed: bool
    """Whether most documents may be refused, so that a key's earliest holders won't do."""
    stored: dict[int, DocumentVersion] = field(default_factory=dict)

    def best(self, asked: Asked, required: Array | None, allows: Callable[[DocumentVersion], bool]) -> list[int]:
        """Those with most votes; with `required` keys, among the holders of any of them."""
        among = None if required is None else np.unique(self._holders(required, np.ones(len(required), np.bool_))[1])
        if among is not None and len(among) <= most_candidates(self.limit):
            return self._contenders(among, np.zeros(len(among)), allows)
        for least_vote in (0,) if self.narrowed else (DECISIVE_VOTE, 0):
            keys, holders, unread = self._holders(asked.keys, asked.votes >= least_vote)
            numbers, places = np.unique(holders if among is None else np.append(holders, among), return_inverse=True)
            votes = np.bincount(places[: len(keys)], asked.votes[keys], len(numbers))
            if among is not None:
                numbers, votes = among, votes[places[len(keys) :]]
            if len(chosen := self._contenders(numbers, votes, allows)) >= self.limit or not unread:
                break
        return chosen

    def _holders(self, keys: Array, in_full: Array) -> tuple[Array, Array, bool]:
        """Each posting's place among the keys, and its document; and whether some were left unread."""
        first = look_up(self.database, self.segments, keys)
        crowded = np.flatnonzero(first.crowded & in_full)
        rest = look_up(self.database, self.segments, keys[crowded], overflow=True)
        places, holders = np.append(first.keys, crowded[rest.keys]), np.append(first.documents, rest.documents)
        return places, holders, bool((first.crowded & ~in_full).any())

    def _contenders(self, numbers: Array, votes: Array, allows: Callable[[DocumentVersion], bool]) -> list[int]:
        """The best that still exist and may be given, down to those that have no chance of being within the limit."""
        order, most = np.argsort(-votes, kind="stable"), most_candidates(self.limit)
        chosen: list[int] = []
        at, least = 0, 0.0
        while len(chosen) < most and len(step := (ahead := order[at : at + STEP])[votes[ahead] >= least]):
            if unknown := [number for number in numbers[step].tolist() if number not in self.stored]:
                self.stored |= documents.get_documents(self.database, unknown)
            for number, vote in zip(numbers[step].tolist(), votes[step].tolist(), strict=True):
                if vote >= least and number in self.stored and allows(self.stored[number]):
                    chosen.append(number)
                    if len(chosen) == max(self.limit, LIMIT):
                        least = CONTENDING * vote
            at += STEP
        return chosen[:most]
