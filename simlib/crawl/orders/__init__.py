"""The orders in which a crawl takes the pages that it has not seen yet."""

from simlib.crawl.orders.bfs import BreadthFirst
from simlib.crawl.orders.dfs import DepthFirst
from simlib.crawl.orders.opic import Opic
from simlib.crawl.orders.order import Order
from simlib.crawl.orders.pagerank import PartialPageRank

ORDERS: dict[str, type[Order]] = {"bfs": BreadthFirst, "dfs": DepthFirst, "pagerank": PartialPageRank, "opic": Opic}
