"""What takes the whole graph of links, and so is done seldom: PageRank, and each page's true depth."""

import numpy as np

from simlib.crawl.orders.pagerank import GROWTH, PartialPageRank, ranks_of
from simlib.kernel import Array
from simlib.pipeline.crawl.frontier import Frontier
from simlib.store import frontier

ROWS_AT_A_TIME = 10_000


def rank_if_due(pages: Frontier) -> None:
    crawl = pages.crawl
    if not isinstance(pages.course.order, PartialPageRank) or crawl.links <= GROWTH * crawl.ranked:
        return
    sources, targets = frontier.links_of(pages.database, crawl.number)
    numbers, places = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    ranks = ranks_of(places[: len(sources)], places[len(sources) :], len(numbers))
    reorder(pages, dict(zip(numbers.tolist(), ranks.tolist(), strict=True)))
    crawl.ranked = crawl.links


def reorder(pages: Frontier, scores: dict[int, float]) -> None:
    """Give the waiting pages new scores, and the priorities that the order makes of them."""
    waiting = [number for (number,) in pages.database.run("numbers_in_queue", crawl=pages.crawl.number, queue="new")]
    for at in range(0, len(waiting), ROWS_AT_A_TIME):
        part = Frontier(pages.database, pages.course, pages.crawl, pages.now)
        for number, page in frontier.known_urls(pages.database, waiting[at : at + ROWS_AT_A_TIME]).items():
            part.change(page).score = scores.get(number, 0)
        part.save()


def true_depths(pages: Frontier) -> dict[int, int]:
    """Of the pages that are nearer than they seem, as a shorter way to one before them was found after its fetch."""
    numbers, depths, steps = np.array(pages.database.run("depths", crawl=pages.crawl.number), np.int64).T
    sources, targets = (numbers.searchsorted(ends) for ends in frontier.links_of(pages.database, pages.crawl.number))
    least = _relaxed(depths.copy(), sources, targets, steps[sources])
    return dict(zip(numbers[least < depths].tolist(), least[least < depths].tolist(), strict=True))


def _relaxed(depths: Array, sources: Array, targets: Array, steps: Array) -> Array:
    while (shorter := depths[sources] + steps < depths[targets]).any():
        np.minimum.at(depths, targets[shorter], (depths[sources] + steps)[shorter])
    return depths
