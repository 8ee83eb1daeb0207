"""The revisit policy: when a page is due to be fetched again, and which of the due pages comes first."""

from simlib.crawl.state import FrontierUrl
from simlib.timestamps import DAY_S

FRONT_DEPTH = 2  # new articles are announced on the home page, its sections and their first pages
MAX_INTERVAL_S = 30 * DAY_S
SITEMAP_INTERVAL_S = 7 * DAY_S  # some sitemaps' dates never move
LOWEST_PRIORITY = -1e12


def next_due(page: FrontierUrl) -> float:
    """Return when a page is next due.

    A page rests for half as long as it has stood unchanged, less a day. So a recent one is in every run.
    """
    rest = min((page.checked - page.changed) / 2 - DAY_S, MAX_INTERVAL_S)
    if page.lastmod is not None and page.outcome != "failed" and (page.document or page.kind == "listing"):
        return 0 if page.lastmod > page.checked else page.checked + max(rest, SITEMAP_INTERVAL_S)
    announces = page.kind != "page" or not page.depth or (page.depth <= FRONT_DEPTH and _is_list(page))
    return 0 if announces or rest <= 0 else page.checked + rest


def priority(page: FrontierUrl) -> float:
    """Return a due page's priority: lists before articles, since they lead to new ones; then the longest unseen; then
    what has just failed.
    """
    if page.attempts:
        return LOWEST_PRIORITY
    return -page.depth if page.kind != "page" or _is_list(page) else -page.checked


def _is_list(page: FrontierUrl) -> bool:
    return page.digest is not None and not page.document
