"""The two transactions around a round: the one that claims its pages, and the one that records what came of them."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from simlib.crawl import runs, tables
from simlib.crawl.context import CrawlContext
from simlib.crawl.fetch_results import LinkScores
from simlib.crawl.frontier import Frontier
from simlib.crawl.graph import rank_if_due
from simlib.crawl.leases import MAX_FAILURES, Leases, reason_to_give_up
from simlib.crawl.plan import Limit
from simlib.crawl.politeness import FetchRound, Robots, parse_robots
from simlib.crawl.scheduler import next_pages
from simlib.crawl.state import Crawl, FrontierUrl, Host
from simlib.fetching.client import Fetcher
from simlib.fetching.urls import url_origin
from simlib.store.database import Database, insert_rows
from simlib.timestamps import DAY_S

POLL_S = 0.25  # while others hold the hosts that have work
MAX_ROBOTS_AGE_S = DAY_S  # RFC 9309's limit. Each run reads it anew in any case.
MAX_CONNECTIONS = 4
PAGES_PER_CONNECTION = 64  # A site gets one more connection for each time that it has served this many pages.


class Lease(Struct):
    """One worker's hold on one host, with the pages that it is to fetch."""

    context: CrawlContext
    run: int
    host: int
    pages: list[FrontierUrl]
    spare: int
    """How many more it may fetch, to verify canonical links."""
    round: FetchRound
    seconds_left: float


class Claim(NamedTuple):
    granted: list[Lease]
    wait: float | None
    """The seconds until there may be more. None if there will be no more for this worker."""


def claim_hosts(
    leases: Leases, context: CrawlContext, crawl: Crawl, only_host: int | None, max_hosts: int, fetcher: Fetcher
) -> Claim:
    """Lease up to `max_hosts` hosts that are ready, or end the run. With `only_host`, skip other batches' hosts."""
    database, plan, now = leases.database, context.plan, leases.database.now()
    frontier, granted, waits = Frontier(database, context, crawl, now), list[Lease](), list[float]()
    hosts = tables.get_hosts_with_work(database, crawl.number)
    leased = {host.number: host for host, _ in hosts if leases.is_leased(host, now)}
    ours = [host for host in leased.values() if host.crawl == crawl.number]
    room, left = plan.max_pages - crawl.fetched - sum(host.reserved for host in ours), len(hosts)
    for host, batched in hosts:
        wait = max(host.not_before, host.last_request + plan.delay) - now
        if batched and only_host not in (None, host.number):
            continue
        if host in ours and host.worker == leases.worker:
            waits.append(math.inf)  # It looks again when it has settled that round.
        elif host.number in leased or room <= 0 or len(granted) >= max_hosts or now >= crawl.deadline:
            waits.append(POLL_S)
        elif why := reason_to_give_up(host, plan, now):
            database.run("give_up_host", crawl=crawl.number, host=host.number, reason=why)
            left -= 1
        elif wait > 0:
            waits.append(min(wait, crawl.deadline - now))
        elif chosen := next_pages(frontier, host.number, min(context.order.round_size(crawl.fetched), room)):
            reserved = min(2 * len(chosen), room)
            leases.take(host, crawl.number, plan, reserved, now)
            round, spare = _make_round(frontier, host, chosen, fetcher), reserved - len(chosen)
            granted.append(Lease(context, crawl.run, host.number, chosen, spare, round, crawl.deadline - now))
            room -= reserved
        else:
            database.run("note_no_work", crawl=crawl.number, host=host.number)
            left -= 1
    limit: Limit | None = "pages" if crawl.fetched >= plan.max_pages else "time" if now >= crawl.deadline else None
    if not ours and not granted and (limit or not left):
        runs.end_run(frontier, limit)
        tables.save(database, [crawl])
        return Claim([], None)
    return Claim(granted, min(waits, default=POLL_S if granted else None))


def record_round(leases: Leases, lease: Lease, shares: dict[int, LinkScores], texts: dict[int, int]) -> None:
    """Record a round's results in the frontier, and release its host.

    The round's documents are committed already, so a worker that dies before this loses no page.
    """
    database, round = leases.database, lease.round
    host, crawl = leases.release(lease.host, round), tables.get_crawl(database, lease.context.crawl)
    if not host or not crawl or crawl.run != lease.run or crawl.summary:
        return
    frontier = Frontier(database, lease.context, crawl, database.now())
    for origin in round.fresh_robots:
        text, failure = round.robots[origin]
        database.run("keep_robots", crawl=crawl.number, origin=origin, rules=text, failure=failure, now=frontier.now)
        if not failure:
            runs.add_sitemaps(frontier, origin, parse_robots(text).sitemaps)
    frontier.record(round.results, shares)
    frontier.save()
    _add_texts(database, crawl.number, texts)
    rank_if_due(frontier)
    if host.failures >= MAX_FAILURES:
        last = next((result.reason for result in reversed(round.results) if result.outcome in (None, "failed")), None)
        why = f"{host.failures} pages in a row failed, the last with: {last}"
        database.run("give_up_host", crawl=crawl.number, host=host.number, reason=why)
        host.failures = 0
        tables.save(database, [host])
    elif not next_pages(Frontier(database, lease.context, crawl, frontier.now), host.number, 1):
        database.run("note_no_work", crawl=crawl.number, host=host.number)
    crawl.active = frontier.now
    tables.save(database, [crawl])


def _make_round(frontier: Frontier, host: Host, chosen: Sequence[FrontierUrl], fetcher: Fetcher) -> FetchRound:
    crawl, since = frontier.crawl, frontier.now - MAX_ROBOTS_AGE_S
    robots = {
        origin: Robots(*row)
        for origin in {url_origin(page.url) for page in chosen}
        for row in frontier.database.run("robots", crawl=crawl.number, origin=origin, since=since)
    }
    connections = 1 if host.failures else min(1 + crawl.fetched // PAGES_PER_CONNECTION, MAX_CONNECTIONS)
    last_request = host.last_request - frontier.now + time.monotonic()
    return FetchRound(fetcher, frontier.context.plan.delay, last_request, host.failures, connections, robots)


def _add_texts(database: Database, crawl: int, texts: dict[int, int]) -> None:
    """Store the text keys that are still new: another host's round may have met one of them meanwhile."""
    known = tables.get_text_pages(database, texts)
    rows = [(key, crawl, page) for key, page in sorted(texts.items()) if key not in known]
    insert_rows(database, "crawl_texts", ("number", "crawl", "page"), rows)
