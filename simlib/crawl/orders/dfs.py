"""Depth-first: the first link of the deepest page."""

from simlib.crawl.orders.order import MAX_ROUND, Order
from simlib.crawl.state import FrontierUrl


class DepthFirst(Order):
    def round_size(self, fetched: int) -> int:
        """Return the size of the next round.

        A round of several pages descends several branches at once, so a small crawl takes one at a time.
        """
        return min(1 + fetched // MAX_ROUND, MAX_ROUND)

    def priority(self, page: FrontierUrl) -> float:
        return page.depth
