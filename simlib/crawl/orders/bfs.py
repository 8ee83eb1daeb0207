"""Breadth-first: the pages nearest to the start."""

from simlib.crawl.orders.order import Order
from simlib.crawl.state import KnownUrl


class BreadthFirst(Order):
    def priority(self, page: KnownUrl) -> float:
        return -page.depth
