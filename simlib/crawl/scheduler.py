"""Chooses a host's next pages from the frontier, and holds back those that a limit rules out."""

from itertools import chain, zip_longest

from simlib.crawl import tables, traps
from simlib.crawl.focus import MAX_OFF_TOPIC_HOPS
from simlib.crawl.frontier import Frontier
from simlib.crawl.graph import find_true_depths
from simlib.crawl.state import FrontierUrl

TOO_DEEP, TRAPPED = "beyond the limit of depth", "one of a run of pages with no new article"
EXCLUDED, OFF_TOPIC = "excluded", "too far from the topic"
MAX_PEEK = 256


def next_pages(frontier: Frontier, host: int, count: int) -> list[FrontierUrl]:
    """Return up to `count` pages to fetch. The list is empty only if the host has nothing left in this run.

    New pages and second looks take turns, so that neither a backlog nor a large archive can starve the other.
    """
    limit = count
    while head := _peek(frontier, host, limit) or (_release_held(frontier, host) and _peek(frontier, host, limit)):
        reasons = _reasons_to_hold(frontier, head)
        if not any(reasons):
            return head[:count]
        for page, reason in zip(head, reasons, strict=True):
            if reason:
                frontier.hold(page, reason)
        frontier.save()
        limit = min(2 * limit, max(count, MAX_PEEK))
    return []


def _peek(frontier: Frontier, host: int, count: int) -> list[FrontierUrl]:
    new = tables.get_queue_head(frontier.database, frontier.crawl.number, host, "new", count)
    again = tables.get_queue_head(frontier.database, frontier.crawl.number, host, "again", count)
    alternating = zip_longest(again, new) if frontier.crawl.fetched % 2 else zip_longest(new, again)
    return sorted(filter(None, chain(*alternating)), key=lambda page: -page.urgent)[:count]


def _reasons_to_hold(frontier: Frontier, head: list[FrontierUrl]) -> list[str | None]:
    plan, patterns = frontier.context.plan, frontier.patterns(chain(*map(traps.deciding_patterns, head)))

    def reason_to_hold(page: FrontierUrl) -> str | None:
        if page.depth > plan.max_depth:
            return TOO_DEEP
        if page.depth and page.kind == "page" and not frontier.context.scope.admits(page.url):
            return EXCLUDED
        if page.off_topic > MAX_OFF_TOPIC_HOPS:
            return OFF_TOPIC
        return TRAPPED if traps.is_trapped(page, patterns, plan.max_barren) else None

    return list(map(reason_to_hold, head))


def _release_held(frontier: Frontier, host: int) -> bool:
    """Queue the held pages that no limit rules out any more, and return whether there were any.

    A list that looked barren may have led to articles since, and a deep page may be near by another way.
    """
    database, crawl = frontier.database, frontier.crawl.number
    trapped, deep = (tables.get_held_urls(database, crawl, host, reason) for reason in (TRAPPED, TOO_DEEP))
    depths = find_true_depths(frontier) if deep else {}
    for page in deep:
        page.depth = depths.get(page.number, page.depth)
    held = trapped + deep
    free = [page for page, reason in zip(held, _reasons_to_hold(frontier, held), strict=True) if not reason]
    for page in free:
        frontier.change(page).queue = "new"
    frontier.save()
    return bool(free)
