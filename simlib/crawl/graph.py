"""Computations that need the whole link graph, and so are done seldom: PageRank, a focus's hubs, and true depths."""

from collections.abc import Iterator

import numpy as np

from simlib.crawl import tables
from simlib.crawl.focus import Focus, Outlink
from simlib.crawl.frontier import Frontier
from simlib.crawl.orders.focused import Focused, score_hubs
from simlib.crawl.orders.pagerank import GROWTH, PartialPageRank, compute_pagerank
from simlib.crawl.state import FrontierUrl
from simlib.jit import Array

ROWS_AT_A_TIME = 10_000


def rank_if_due(frontier: Frontier) -> None:
    """Score the waiting pages again, if the order needs the graph and that has grown enough."""
    crawl, order = frontier.crawl, frontier.context.order
    if not isinstance(order, PartialPageRank | Focused) or crawl.links <= GROWTH * crawl.ranked:
        return
    sources, targets = tables.get_links(frontier.database, crawl.number)
    if isinstance(order, Focused):
        _rescore_focus(frontier, order.judge, sources, targets)
    else:
        numbers, places = np.unique(np.concatenate([sources, targets]), return_inverse=True)
        ranks = compute_pagerank(places[: len(sources)], places[len(sources) :], len(numbers))
        reorder(frontier, dict(zip(numbers.tolist(), ranks.tolist(), strict=True)))
    crawl.ranked = crawl.links


def reorder(frontier: Frontier, scores: dict[int, float]) -> None:
    """Give the waiting pages new scores, and the priorities that the order makes of them."""
    for part, waiting in _iter_waiting(frontier):
        for page in waiting:
            part.change(page).score = scores.get(page.number, 0)
        part.save()


def _rescore_focus(frontier: Frontier, focus: Focus, sources: Array, targets: Array) -> None:
    """Rescore waiting pages: their anchors by the present topic, and their linkers by what those led to since."""
    rows = np.array(frontier.database.run("merits", crawl=frontier.crawl.number), "i8, f8, ?")
    numbers, merits, are_read = (rows[name].copy() for name in ("f0", "f1", "f2"))
    for _, waiting in _iter_waiting(frontier):
        unread = [page for page in waiting if page.digest is None]
        places = numbers.searchsorted([page.number for page in unread])
        merits[places] = focus.score_anchors([Outlink(page.url, page.anchor) for page in unread])
    sources, targets = numbers.searchsorted(sources), numbers.searchsorted(targets)
    sums = np.bincount(targets, score_hubs(sources, targets, merits, are_read)[sources], len(numbers))
    linkers = np.bincount(targets, minlength=len(numbers))
    for part, waiting in _iter_waiting(frontier):
        for page, at in zip(waiting, numbers.searchsorted([page.number for page in waiting]), strict=True):
            part.change(page).merit = float(merits[at])
            if linkers[at]:  # A list that was read again may have dropped its link.
                page.hubs = float(sums[at] / linkers[at] * page.linkers)
        part.save()


def _iter_waiting(frontier: Frontier) -> Iterator[tuple[Frontier, list[FrontierUrl]]]:
    """Yield the waiting pages in parts, each with its own frontier, so that not all rows are in memory at once."""
    numbers = tables.get_new_numbers(frontier.database, frontier.crawl.number)
    for at in range(0, len(numbers), ROWS_AT_A_TIME):
        part = tables.get_urls(frontier.database, numbers[at : at + ROWS_AT_A_TIME])
        yield Frontier(frontier.database, frontier.context, frontier.crawl, frontier.now), list(part.values())


def find_true_depths(frontier: Frontier) -> dict[int, int]:
    """Return the depths of the pages that are nearer than their rows say.

    That happens when a shorter way to an earlier page is found after it was fetched.
    """
    numbers, depths, steps = np.array(frontier.database.run("depths", crawl=frontier.crawl.number), np.int64).T
    sources, targets = map(numbers.searchsorted, tables.get_links(frontier.database, frontier.crawl.number))
    least, steps = depths.copy(), steps[sources]
    while (shorter := least[sources] + steps < least[targets]).any():
        np.minimum.at(least, targets[shorter], (least[sources] + steps)[shorter])
    return dict(zip(numbers[least < depths].tolist(), least[least < depths].tolist(), strict=True))
