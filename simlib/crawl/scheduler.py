"""A host's next pages, and the limits that hold some back."""

from itertools import chain, zip_longest

from simlib.crawl import tables, traps
from simlib.crawl.focus import OFF_TOPIC_HOPS
from simlib.crawl.frontier import Frontier
from simlib.crawl.graph import true_depths
from simlib.crawl.state import KnownUrl

TOO_DEEP, TRAPPED = "beyond the limit of depth", "one of a run of pages with no new article"
EXCLUDED, OFF_TOPIC = "excluded", "too far from the topic"
SIFTED_AT_A_TIME = 256


def next_pages(pages: Frontier, host: int, count: int) -> list[KnownUrl]:
    """None only if the host has nothing left in this run.

    New pages and second looks take turns, so that neither a backlog nor a large archive can starve the other.
    """
    limit = count
    while head := _head(pages, host, limit) or (_release_held(pages, host) and _head(pages, host, limit)):
        reasons = _objections(pages, head)
        if not any(reasons):
            return head[:count]
        for page, reason in zip(head, reasons, strict=True):
            if reason:
                pages.hold(page, reason)
        pages.save()
        limit = min(2 * limit, max(count, SIFTED_AT_A_TIME))
    return []


def _head(pages: Frontier, host: int, count: int) -> list[KnownUrl]:
    new = tables.head_of_queue(pages.database, pages.crawl.number, host, "new", count)
    again = tables.head_of_queue(pages.database, pages.crawl.number, host, "again", count)
    turns = zip_longest(again, new) if pages.crawl.fetched % 2 else zip_longest(new, again)
    return sorted(filter(None, chain(*turns)), key=lambda page: -page.urgent)[:count]


def _objections(pages: Frontier, head: list[KnownUrl]) -> list[str | None]:
    plan, patterns = pages.course.plan, pages.patterns(chain(*map(traps.witnesses, head)))

    def objection(page: KnownUrl) -> str | None:
        if page.depth > plan.max_depth:
            return TOO_DEEP
        if page.depth and page.kind == "page" and not pages.course.scope.admits(page.url):
            return EXCLUDED
        if page.off_topic > OFF_TOPIC_HOPS:
            return OFF_TOPIC
        return TRAPPED if traps.is_trapped(page, patterns, plan.max_barren) else None

    return list(map(objection, head))


def _release_held(pages: Frontier, host: int) -> bool:
    """A list that looked barren may have led to articles since, and a deep page may be near by another way."""
    trapped, deep = (tables.held_urls(pages.database, pages.crawl.number, host, why) for why in (TRAPPED, TOO_DEEP))
    depths = true_depths(pages) if deep else {}
    for page in deep:
        page.depth = depths.get(page.number, page.depth)
    held = trapped + deep
    free = [page for page, reason in zip(held, _objections(pages, held), strict=True) if not reason]
    for page in free:
        pages.change(page).queue = "new"
    pages.save()
    return bool(free)
