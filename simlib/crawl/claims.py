"""The two transactions around a round: the one that claims its pages, and the one that records what came of them."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simlib.crawl import runs, tables
from simlib.crawl.context import CrawlContext
from simlib.crawl.frontier import Frontier
from simlib.crawl.graph import rank_if_due
from simlib.crawl.leases import MOST_FAILURES, Leases, ready_at, why_give_up
from simlib.crawl.orders.order import Shares
from simlib.crawl.plan import Limit
from simlib.crawl.rounds import Robots, Round, rules_of
from simlib.crawl.scheduler import next_pages
from simlib.crawl.state import Crawl, Host, KnownUrl
from simlib.fetching.client import Fetcher
from simlib.fetching.urls import origin_of
from simlib.store.database import Database, insert_rows
from simlib.timestamps import DAY_S

POLL_S = 0.25  # while others hold the hosts that have work
ROBOTS_S = DAY_S  # RFC 9309's limit. Each run reads it anew in any case.
MOST_CONNECTIONS = 4
PAGES_PER_CONNECTION = 64  # that a site must first have served one at a time


@dataclass
class Turn:
    course: CrawlContext
    run: int
    host: int
    pages: list[KnownUrl]
    spare: int
    """How many more it may fetch, to verify canonical links."""
    round: Round
    seconds_left: float


class Claimed(NamedTuple):
    turns: list[Turn]
    wait: float | None
    """The seconds until there may be more. None if there will be no more for this worker."""


def claim(leases: Leases, course: CrawlContext, crawl: Crawl, only: int | None, most: int, fetcher: Fetcher) -> Claimed:
    """Lease up to `most` hosts that are ready, or end the run. With `only`, leave the hosts of other batches."""
    database, plan, now = leases.database, course.plan, leases.database.now()
    pages, turns, waits = Frontier(database, course, crawl, now), list[Turn](), list[float]()
    hosts = [(Host(*row), batched) for batched, *row in database.run("hosts_with_work", crawl=crawl.number)]
    leased = {host.number: host for host, _ in hosts if leases.is_leased(host, now)}
    ours = [host for host in leased.values() if host.crawl == crawl.number]
    room, left = plan.max_pages - crawl.fetched - sum(host.reserved for host in ours), len(hosts)
    for host, batched in hosts:
        wait = ready_at(host, plan) - now
        if batched and only not in (None, host.number):
            continue
        if host in ours and host.worker == leases.worker:
            waits.append(math.inf)  # It looks again when it has settled that round.
        elif host.number in leased or room <= 0 or len(turns) >= most or now >= crawl.deadline:
            waits.append(POLL_S)
        elif why := why_give_up(host, plan, now):
            database.run("give_up_host", crawl=crawl.number, host=host.number, reason=why)
            left -= 1
        elif wait > 0:
            waits.append(min(wait, crawl.deadline - now))
        elif chosen := next_pages(pages, host.number, min(course.order.round_size(crawl.fetched), room)):
            reserved = min(2 * len(chosen), room)
            leases.take(host, crawl.number, plan, reserved, now)
            round = _round(pages, host, chosen, fetcher)
            turns.append(
                Turn(course, crawl.run, host.number, chosen, reserved - len(chosen), round, crawl.deadline - now)
            )
            room -= reserved
        else:
            database.run("note_no_work", crawl=crawl.number, host=host.number)
            left -= 1
    limit: Limit | None = "pages" if crawl.fetched >= plan.max_pages else "time" if now >= crawl.deadline else None
    if not ours and not turns and (limit or not left):
        runs.end(pages, limit)
        tables.save(database, [crawl])
        return Claimed([], None)
    return Claimed(turns, min(waits, default=POLL_S if turns else None))


def settle(leases: Leases, turn: Turn, shares: dict[int, Shares], texts: dict[int, int]) -> None:
    """The round's documents are committed already: a worker that dies before this loses no page."""
    database, round = leases.database, turn.round
    host, crawl = leases.give_back(turn.host, round), tables.crawl_of(database, turn.course.crawl)
    if not host or not crawl or crawl.run != turn.run or crawl.summary:
        return
    pages = Frontier(database, turn.course, crawl, database.now())
    for origin in round.fresh_robots:
        text, failure = round.robots[origin]
        database.run("keep_robots", crawl=crawl.number, origin=origin, rules=text, failure=failure, now=pages.now)
        if not failure:
            runs.add_sitemaps(pages, origin, rules_of(text).sitemaps)
    pages.record(round.visits, shares)
    pages.save()
    _add_texts(database, crawl.number, texts)
    rank_if_due(pages)
    if host.failures >= MOST_FAILURES:
        why = f"{host.failures} pages in a row failed, the last with: {_last_failure(round)}"
        database.run("give_up_host", crawl=crawl.number, host=host.number, reason=why)
        host.failures = 0
        tables.save(database, [host])
    elif not next_pages(Frontier(database, turn.course, crawl, pages.now), host.number, 1):
        database.run("note_no_work", crawl=crawl.number, host=host.number)
    crawl.active = pages.now
    tables.save(database, [crawl])


def _round(pages: Frontier, host: Host, chosen: Sequence[KnownUrl], fetcher: Fetcher) -> Round:
    crawl, since = pages.crawl, pages.now - ROBOTS_S
    robots = {
        origin: Robots(*row)
        for origin in {origin_of(page.url) for page in chosen}
        for row in pages.database.run("robots", crawl=crawl.number, origin=origin, since=since)
    }
    connections = 1 if host.failures else min(1 + crawl.fetched // PAGES_PER_CONNECTION, MOST_CONNECTIONS)
    last_request = host.last_request - pages.now + time.monotonic()
    return Round(fetcher, pages.course.plan.delay, last_request, host.failures, connections, robots)


def _add_texts(database: Database, crawl: int, texts: dict[int, int]) -> None:
    """Another host's round may have met one of them meanwhile."""
    known = dict(database.run("crawl_texts", numbers=list(texts)))
    rows = [(key, crawl, page) for key, page in sorted(texts.items()) if key not in known]
    insert_rows(database, "crawl_texts", ("number", "crawl", "page"), rows)


def _last_failure(round: Round) -> str | None:
    return next((visit.reason for visit in reversed(round.visits) if visit.outcome in (None, "failed")), None)
