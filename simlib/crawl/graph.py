"""What takes the whole graph of links, and so is done seldom: PageRank, a focus's hubs, and each page's true depth."""

from collections.abc import Iterator

import numpy as np

from simlib.crawl import tables
from simlib.crawl.focus import Focus, Outlink
from simlib.crawl.frontier import Frontier
from simlib.crawl.orders.focused import Focused, hubs_of
from simlib.crawl.orders.pagerank import GROWTH, PartialPageRank, ranks_of
from simlib.crawl.state import KnownUrl
from simlib.jit import Array

ROWS_AT_A_TIME = 10_000


def rank_if_due(pages: Frontier) -> None:
    crawl, order = pages.crawl, pages.course.order
    if not isinstance(order, PartialPageRank | Focused) or crawl.links <= GROWTH * crawl.ranked:
        return
    sources, targets = tables.links_of(pages.database, crawl.number)
    if isinstance(order, Focused):
        _judge_again(pages, order.judge, sources, targets)
    else:
        numbers, places = np.unique(np.concatenate([sources, targets]), return_inverse=True)
        ranks = ranks_of(places[: len(sources)], places[len(sources) :], len(numbers))
        reorder(pages, dict(zip(numbers.tolist(), ranks.tolist(), strict=True)))
    crawl.ranked = crawl.links


def reorder(pages: Frontier, scores: dict[int, float]) -> None:
    """Give the waiting pages new scores, and the priorities that the order makes of them."""
    for part, waiting in _waiting(pages):
        for page in waiting:
            part.change(page).score = scores.get(page.number, 0)
        part.save()


def _judge_again(pages: Frontier, focus: Focus, sources: Array, targets: Array) -> None:
    """The waiting pages' names, by the topic as it is now; and their linkers, by what these have led to since."""
    rows = np.array(pages.database.run("merits", crawl=pages.crawl.number), "i8, f8, ?")
    numbers, merits, are_read = (rows[name].copy() for name in ("f0", "f1", "f2"))
    for _, waiting in _waiting(pages):
        unread = [page for page in waiting if page.digest is None]
        places = numbers.searchsorted([page.number for page in unread])
        merits[places] = focus.names([Outlink(page.url, page.anchor, "") for page in unread])
    sources, targets = numbers.searchsorted(sources), numbers.searchsorted(targets)
    sums = np.bincount(targets, hubs_of(sources, targets, merits, are_read)[sources], len(numbers))
    linkers = np.bincount(targets, minlength=len(numbers))
    for part, waiting in _waiting(pages):
        for page, at in zip(waiting, numbers.searchsorted([page.number for page in waiting]), strict=True):
            part.change(page).merit = float(merits[at])
            if linkers[at]:  # A list that was read again may have dropped its link.
                page.hubs = float(sums[at] / linkers[at] * page.linkers)
        part.save()


def _waiting(pages: Frontier) -> Iterator[tuple[Frontier, list[KnownUrl]]]:
    """A part at a time, each with a frontier of its own, so that the rows are not all in memory at once."""
    numbers = [number for (number,) in pages.database.run("numbers_in_queue", crawl=pages.crawl.number, queue="new")]
    for at in range(0, len(numbers), ROWS_AT_A_TIME):
        part = tables.known_urls(pages.database, numbers[at : at + ROWS_AT_A_TIME])
        yield Frontier(pages.database, pages.course, pages.crawl, pages.now), list(part.values())


def true_depths(pages: Frontier) -> dict[int, int]:
    """Of the pages that are nearer than they seem, as a shorter way to one before them was found after its fetch."""
    numbers, depths, steps = np.array(pages.database.run("depths", crawl=pages.crawl.number), np.int64).T
    sources, targets = (numbers.searchsorted(ends) for ends in tables.links_of(pages.database, pages.crawl.number))
    least = _relaxed(depths.copy(), sources, targets, steps[sources])
    return dict(zip(numbers[least < depths].tolist(), least[least < depths].tolist(), strict=True))


def _relaxed(depths: Array, sources: Array, targets: Array, steps: Array) -> Array:
    while (shorter := depths[sources] + steps < depths[targets]).any():
        np.minimum.at(depths, targets[shorter], (depths[sources] + steps)[shorter])
    return depths
