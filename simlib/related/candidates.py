"""Finds the stored documents that are worth comparing with a query, by index look-ups alone."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from simlib.document import DocumentVersion
from simlib.jit import Array
from simlib.related.keys import QueryKeys
from simlib.related.results import LIMIT
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.segments import Segment, look_up

# A word's overflow postings are read only if the word may decide the ranking: if it weighs much in both the query and
# the documents. So a long story's newest reports are found, and a passing "China" costs one page.
DECISIVE_VOTE = 1 / 256
SPARE, PER_RESULT = 170, 3  # candidates at most
# A document with less than this share of the tenth's votes is not compared. On the Chinese news events, that leaves
# 100 candidates, which hold .98 of the ten nearest; with 0.7 there are 75 and .97, and with 0.4, 145 and .99.
MIN_VOTE_SHARE = 0.6
READ_SIZE = 64  # documents read at a time


def max_candidates(limit: int) -> int:
    return SPARE + PER_RESULT * limit


@dataclass
class Candidates:
    """Proposes candidates from one snapshot of the corpus."""

    database: Database
    segments: list[Segment]
    limit: int
    narrowed: bool
    """Whether most documents may be refused, so that a key's earliest holders won't do."""
    stored: dict[int, DocumentVersion] = field(default_factory=dict)

    def best(self, query: QueryKeys, required: Array | None, allows: Callable[[DocumentVersion], bool]) -> list[int]:
        """Return the documents with most votes. With `required` keys, only those that hold one of them."""
        among = None if required is None else np.unique(self._read_postings(required, np.True_)[1])
        if among is not None and len(among) <= max_candidates(self.limit):
            return self._shortlist(among, np.zeros(len(among)), allows)
        for min_vote in (0,) if self.narrowed else (DECISIVE_VOTE, 0):
            keys, postings, unread = self._read_postings(query.keys, query.votes >= min_vote)
            numbers, places = np.unique(postings if among is None else np.append(postings, among), return_inverse=True)
            votes = np.bincount(places[: len(keys)], query.votes[keys], len(numbers))
            if among is not None:
                numbers, votes = among, votes[places[len(keys) :]]
            if len(chosen := self._shortlist(numbers, votes, allows)) >= self.limit or not unread:
                break
        return chosen

    def _read_postings(self, keys: Array, in_full: Array | np.bool_) -> tuple[Array, Array, bool]:
        """Return each posting's place among the keys, and its document; and whether some were left unread."""
        first = look_up(self.database, self.segments, keys)
        crowded = np.flatnonzero(first.crowded & in_full)
        rest = look_up(self.database, self.segments, keys[crowded], overflow=True)
        places, postings = np.append(first.keys, crowded[rest.keys]), np.append(first.documents, rest.documents)
        return places, postings, bool((first.crowded & ~in_full).any())

    def _shortlist(self, numbers: Array, votes: Array, allows: Callable[[DocumentVersion], bool]) -> list[int]:
        """Return the best documents that exist and are allowed, less those that have no chance of being within the
        limit.
        """
        order, most = np.argsort(-votes, kind="stable"), max_candidates(self.limit)
        chosen: list[int] = []
        at, cutoff = 0, 0.0
        while len(chosen) < most and len(step := (ahead := order[at : at + READ_SIZE])[votes[ahead] >= cutoff]):
            if unknown := [number for number in numbers[step].tolist() if number not in self.stored]:
                self.stored |= documents.get_documents(self.database, unknown)
            for number, vote in zip(numbers[step].tolist(), votes[step].tolist(), strict=True):
                if vote >= cutoff and number in self.stored and allows(self.stored[number]):
                    chosen.append(number)
                    if len(chosen) == max(self.limit, LIMIT):
                        cutoff = MIN_VOTE_SHARE * vote
            at += READ_SIZE
        return chosen[:most]
