"""Partial PageRank, over the links seen so far.

It is computed anew each time that the graph has grown by half, which in all costs three times the last computation.
In between, a fetched page hands its rank on to its links.
"""

import numpy as np

from simlib.crawl.orders.order import Order
from simlib.crawl.state import FrontierUrl
from simlib.jit import Array

DAMPING = 0.5  # in a part of a graph, the usual 0.85 leaves rank circling among the start's neighbours
GROWTH = 1.5  # computing it after every round finds no better pages
STEPS = 12  # each halves the error


class PartialPageRank(Order):
    def worth(self, page: FrontierUrl) -> float:
        return DAMPING * (1 - DAMPING + page.score)


def compute_pagerank(sources: Array, targets: Array, pages: int) -> Array:
    """Return each page's PageRank, scaled to a mean of 1. A page with no known links spreads its rank over all."""
    weights, ranks = DAMPING / np.bincount(sources, minlength=pages)[sources], np.ones(pages)
    for _ in range(STEPS):
        ranks = np.bincount(targets, ranks[sources] * weights, pages).astype(float)
        ranks += 1 - ranks.mean()
    return ranks
