"""The order of a focused crawl: the link that promises most for the topic.

A fetched page is a good hub if it and the pages that it links to have merit. So each fetch says something of the
pages that were listed beside it.
"""

from collections.abc import Sequence

import numpy as np

from simlib.crawl.fetch_results import FetchResult, LinkScores, Outlink
from simlib.crawl.focus import FetchedPage, Focus
from simlib.crawl.orders.order import Order
from simlib.crawl.state import FrontierUrl
from simlib.jit import Array

# Chosen by the mean recall over many topics and starts.
ANCHOR_WEIGHT, CONTEXT_WEIGHT, HUB_WEIGHT = 3.75, 2.0, 16.0
UNREAD = 0.3  # how much a page that is known only by its anchor text counts in a hub, beside one that was read
PRIOR_LINKERS = 0.4  # linkers of no gain that every URL starts with, so that several good links beat one
PRIOR_HUB_PAGES = 3  # likewise, pages of no merit that every hub starts with
MAX_FOCUSED_ROUND = 4  # URLs chosen at once; larger rounds act on stale priorities
MAX_ANCHOR_LENGTH = 120  # characters that are kept: a headline's


class Focused(Order):
    def __init__(self, judge: Focus) -> None:
        self.judge = judge

    def round_size(self, fetched: int) -> int:
        return min(super().round_size(fetched), MAX_FOCUSED_ROUND)

    def shares(self, results: Sequence[FetchResult]) -> list[LinkScores]:
        seen = [FetchedPage(r.page.url, r.title, r.text, r.links) for r in results]
        return self.judge.judge(seen) if seen else []

    def weigh(self, links: list[Outlink], shares: LinkScores, targets: list[FrontierUrl], gainers: list[int]) -> None:
        for at in gainers:
            if not targets[at].anchor:
                targets[at].anchor, targets[at].merit = _clean_anchor(links[at].anchor), shares.anchors[at]
        merits = np.array([shares.merit, *(target.merit for target in targets)])
        are_read = np.array([True, *(target.digest is not None for target in targets)])
        [hub, *_] = score_hubs(np.zeros(len(targets), np.int64), np.arange(len(targets)) + 1, merits, are_read).tolist()
        for at in gainers:
            targets[at].hubs += hub

    def priority(self, page: FrontierUrl) -> float:
        """Return a priority that averages over the page's linkers: a sum would favour what every page links to."""
        from_linkers = CONTEXT_WEIGHT * page.score + HUB_WEIGHT * page.hubs
        return ANCHOR_WEIGHT * page.merit + from_linkers / (page.linkers + PRIOR_LINKERS)


def score_hubs(sources: Array, targets: Array, merits: Array, are_read: Array) -> Array:
    """Return, for each page, the mean merit of itself and of its links' targets."""
    weights = np.where(are_read, 1, UNREAD)
    total, count = (each + np.bincount(sources, each[targets], len(merits)) for each in (weights * merits, weights))
    return np.asarray(total / (count + PRIOR_HUB_PAGES))


def _clean_anchor(anchor: str) -> str:
    """Shorten an anchor text and blank its control characters, since PostgreSQL takes no NUL in a text."""
    return "".join(character if character.isprintable() else " " for character in anchor[:MAX_ANCHOR_LENGTH])
