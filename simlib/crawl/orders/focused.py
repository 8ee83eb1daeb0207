"""The order of a focused crawl: the link that promises most for the topic.

A fetched page is a good hub if it and the pages that it links to have merit. So each fetch says something of the
pages that were listed beside it.
"""

from collections.abc import Sequence

import numpy as np

from simlib.crawl import focus
from simlib.crawl.orders.order import Order, Shares
from simlib.crawl.state import KnownUrl
from simlib.crawl.visits import Visit
from simlib.jit import Array

# Chosen by the mean recall over many topics and starts.
NAME, CONTEXT, HUB = 3.75, 2.0, 16.0
UNREAD = 0.3  # how much a page that is known only by its name counts in a hub, beside one that was read
DOUBT_OF_LINKERS = 0.4  # linkers of no gain that every URL starts with, so that several good links beat one
DOUBT_OF_HUBS = 3  # likewise, pages of no merit that every hub starts with
LONGEST_ANCHOR = 120  # characters that are kept: a headline's


class Focused(Order):
    def __init__(self, judge: focus.Focus) -> None:
        self.judge = judge

    def round_size(self, fetched: int) -> int:
        return min(super().round_size(fetched), focus.ROUND)

    def shares(self, visits: Sequence[Visit]) -> list[Shares]:
        seen = [
            focus.Seen(visit.page.url, visit.title, visit.text, [focus.Outlink(*link[:3]) for link in visit.links])
            for visit in visits
        ]
        return [
            Shares(judged.contexts.tolist(), judged.on_topic, judged.merit, judged.names.tolist())
            for judged in (self.judge.judge(seen) if seen else ())
        ]

    def weigh(self, visit: Visit, shares: Shares, targets: Sequence[KnownUrl], gainers: Sequence[int]) -> None:
        for at in gainers:
            if not targets[at].anchor:
                targets[at].anchor, targets[at].merit = _storable(visit.links[at].anchor), shares.names[at]
        merits = np.array([shares.merit, *(target.merit for target in targets)])
        are_read = np.array([True, *(target.digest is not None for target in targets)])
        [hub, *_] = hubs_of(np.zeros(len(targets), np.int64), np.arange(len(targets)) + 1, merits, are_read).tolist()
        for at in gainers:
            targets[at].hubs += hub

    def priority(self, page: KnownUrl) -> float:
        """A mean over its linkers, since a sum would favour what every page links to."""
        return NAME * page.merit + (CONTEXT * page.score + HUB * page.hubs) / (page.linkers + DOUBT_OF_LINKERS)


def hubs_of(sources: Array, targets: Array, merits: Array, are_read: Array) -> Array:
    """For each page, the mean merit of itself and of its links' targets."""
    weights = np.where(are_read, 1, UNREAD)
    total, count = (each + np.bincount(sources, each[targets], len(merits)) for each in (weights * merits, weights))
    return np.asarray(total / (count + DOUBT_OF_HUBS))


def _storable(anchor: str) -> str:
    """PostgreSQL takes no NUL in a text."""
    return "".join(character if character.isprintable() else " " for character in anchor[:LONGEST_ANCHOR])
