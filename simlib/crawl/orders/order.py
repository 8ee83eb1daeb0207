"""What the frontier asks of an order."""

from collections.abc import Sequence
from typing import NamedTuple

from simlib.crawl.state import KnownUrl
from simlib.crawl.visits import Visit

LARGEST_ROUND = 64


class Shares(NamedTuple):
    gains: Sequence[float]
    """One for each link, to be added to its target's score."""
    on_topic: bool = True
    merit: float = 0
    """Of the page, to a focus."""
    names: Sequence[float] = ()
    """To a focus, the merit that each link promises."""


class Order:
    def round_size(self, fetched: int) -> int:
        """How many pages to choose at once. The first few teach most about the rest, so early rounds are small."""
        return min(1 + fetched // 8, LARGEST_ROUND)

    def shares(self, visits: Sequence[Visit]) -> list[Shares]:
        return [Shares([self.worth(visit.page) / max(len(visit.links), 1)] * len(visit.links)) for visit in visits]

    def weigh(self, visit: Visit, shares: Shares, targets: Sequence[KnownUrl], gainers: Sequence[int]) -> None:
        """Add what takes the rows of all a page's links to tell. Only those at the places `gainers` may change."""

    def worth(self, page: KnownUrl) -> float:
        """What a fetched page's links share among them."""
        return 0

    def priority(self, page: KnownUrl) -> float:
        """Highest first; among equals, the first found."""
        return page.score
