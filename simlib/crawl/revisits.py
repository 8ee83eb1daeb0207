"""When a page is worth another look, and which of those that are due comes first."""

from simlib.crawl.state import KnownUrl
from simlib.timestamps import DAY_S

FRONT_DEPTH = 2  # new articles are announced on the home page, its sections and their first pages
LONGEST_REST = 30 * DAY_S
VOUCHED_REST = 7 * DAY_S  # some sitemaps' dates never move
LAST = -1e12


def due(page: KnownUrl) -> float:
    """A page rests for half as long as it has stood unchanged, less a day. So a recent one is in every run."""
    rest = min((page.checked - page.changed) / 2 - DAY_S, LONGEST_REST)
    if page.lastmod is not None and page.outcome != "failed" and (page.document or page.kind == "listing"):
        return 0 if page.lastmod > page.checked else page.checked + max(rest, VOUCHED_REST)
    announces = page.kind != "page" or not page.depth or (page.depth <= FRONT_DEPTH and _lists(page))
    return 0 if announces or rest <= 0 else page.checked + rest


def priority(page: KnownUrl) -> float:
    """Lists before articles, since they lead to new ones; then the longest unseen; then what has just failed."""
    if page.attempts:
        return LAST
    return -page.depth if page.kind != "page" or _lists(page) else -page.checked


def _lists(page: KnownUrl) -> bool:
    return page.digest is not None and not page.document
