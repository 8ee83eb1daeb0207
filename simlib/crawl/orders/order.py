"""The interface of a crawl order, which gives each waiting page its priority."""

from collections.abc import Sequence

from simlib.crawl.fetch_results import FetchResult, LinkScores, Outlink
from simlib.crawl.state import FrontierUrl

MAX_ROUND = 64


class Order:
    def round_size(self, fetched: int) -> int:
        """Return how many pages to choose at once.

        The first few teach most about the rest, so early rounds are small.
        """
        return min(1 + fetched // 8, MAX_ROUND)

    def shares(self, results: Sequence[FetchResult]) -> list[LinkScores]:
        """Return, for each fetched page, what its links gain."""
        return [LinkScores([self.worth(r.page) / max(len(r.links), 1)] * len(r.links)) for r in results]

    def weigh(self, links: list[Outlink], shares: LinkScores, targets: list[FrontierUrl], gainers: list[int]) -> None:
        """Update the targets of a page's links, given all their rows. Only those at the places `gainers` may change."""

    def worth(self, page: FrontierUrl) -> float:
        """Return what a fetched page's links share among them."""
        return 0

    def priority(self, page: FrontierUrl) -> float:
        """Return a waiting page's priority. The highest is fetched first; among equals, the first found."""
        return page.score
