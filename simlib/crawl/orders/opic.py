"""On-line page importance: a fetched page shares its cash among its links, and the richest page is next."""

from simlib.crawl.orders.order import Order
from simlib.crawl.state import FrontierUrl

FIRST_CASH = 1  # every page's. If only the start had any, its neighbours would stay ahead of the site's best pages.


class Opic(Order):
    def worth(self, page: FrontierUrl) -> float:
        return FIRST_CASH + page.score
