"""Depth-first: the first link of the deepest page."""

from simlib.crawl.orders.order import LARGEST_ROUND, Order
from simlib.crawl.state import KnownUrl


class DepthFirst(Order):
    def round_size(self, fetched: int) -> int:
        """A round of several pages descends several branches at once, so a small crawl takes one at a time."""
        return min(1 + fetched // LARGEST_ROUND, LARGEST_ROUND)

    def priority(self, page: KnownUrl) -> float:
        return page.depth
