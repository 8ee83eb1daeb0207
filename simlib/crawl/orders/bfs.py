"""Breadth-first: the pages nearest to the start."""

from simlib.crawl.orders.order import Order
from simlib.crawl.state import FrontierUrl


class BreadthFirst(Order):
    def priority(self, page: FrontierUrl) -> float:
        return -page.depth
