"""A worker's loop: claim a host, fetch a round of its pages, store the articles, and record the rest."""

import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from simlib.crawl import claims, tables
from simlib.crawl.aliases import assign_ids, find_unverified
from simlib.crawl.claims import Lease
from simlib.crawl.context import CrawlContext, load_context
from simlib.crawl.leases import Leases
from simlib.crawl.responses import parse_response
from simlib.crawl.state import Crawl
from simlib.crawl.storing import store_results
from simlib.fetching.client import Fetcher
from simlib.fetching.thread import NetworkThread
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import Progress
from simlib.store.database import Database

MAX_HOSTS = 16
ROUND_S = 5  # what a kill can cost, and how long others wait for their turn at a host
VERIFYING_S = 60  # for the pages that a round's canonical links name, at a site with a long Crawl-delay
MAX_SLEEP_S = 5  # between looks at whether others have found work, or have ended the run


class Assignment(NamedTuple):
    crawl: int
    run: int
    host: int | None = None
    """With it, the hosts that have batches of their own are left to those."""


def run_worker(database: Database, assignments: Iterable[Assignment], progress: Progress) -> int:
    """Crawl until nothing is left of the assignments. Return how many pages this worker asked for."""
    with closing(Leases(database)) as leases, NetworkThread() as network:
        return _Worker(leases, network, progress).work(assignments)


class _Worker:
    def __init__(self, leases: Leases, network: NetworkThread, progress: Progress) -> None:
        self.database, self.leases, self.network, self.progress = leases.database, leases, network, progress
        self.next_polls: dict[Assignment, float] = {}
        self.fetching: dict[Future[None], Lease] = {}
        self.contexts: dict[int, tuple[str, CrawlContext, Fetcher]] = {}
        self.fetched: dict[int, int] = {}
        self.requested = 0

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex(self.database)

    def work(self, assignments: Iterable[Assignment]) -> int:
        self.next_polls = dict.fromkeys(assignments, 0.0)
        while self.next_polls or self.fetching:
            self._claim()
            pause = max(min(self.next_polls.values(), default=0) - time.monotonic(), 0)
            if not self.fetching:
                time.sleep(pause)
                continue
            is_full = len(self.fetching) >= MAX_HOSTS or not self.next_polls
            for fetched in wait(self.fetching, None if is_full else pause, FIRST_COMPLETED).done:
                fetched.result()
                self._finish_round(self.fetching.pop(fetched))
        return self.requested

    def _claim(self) -> None:
        """Lease hosts and start their rounds. The assignments that have waited longest go first."""
        for assignment, due in sorted(self.next_polls.items(), key=lambda item: item[1]):
            if due > time.monotonic() or (room := MAX_HOSTS - len(self.fetching)) <= 0:
                break
            with self.database.writing("crawling"):
                crawl, claimed = tables.get_crawl(self.database, assignment.crawl), claims.Claim([], None)
                if crawl and crawl.run == assignment.run and not crawl.summary:
                    context, fetcher = self._load_context(crawl)
                    claimed = claims.claim_hosts(self.leases, context, crawl, assignment.host, room, fetcher)
                    self.fetched[crawl.number] = crawl.fetched
            for lease in claimed.granted:
                fetch = lease.round.fetch(lease.pages, min(ROUND_S, lease.seconds_left))
                self.fetching[self.network.start(fetch)] = lease
            if claimed.wait is None:
                del self.next_polls[assignment]
            else:
                self.next_polls[assignment] = time.monotonic() + min(claimed.wait, MAX_SLEEP_S)
        self.progress("Crawling", sum(self.fetched.values()), None)

    def _load_context(self, crawl: Crawl) -> tuple[CrawlContext, Fetcher]:
        """Return a crawl's context and fetcher. A later command may have joined the run with other settings."""
        if crawl.number not in self.contexts or self.contexts[crawl.number][0] != crawl.plan:
            context = load_context(self.database, crawl)
            fetcher = Fetcher(context.plan.urls if context.plan.allow_private else (), context.plan.timeout)
            self.contexts[crawl.number] = crawl.plan, context, self.network.opened(fetcher)
        return self.contexts[crawl.number][1:]

    def _finish_round(self, lease: Lease) -> None:
        database, context, round = self.database, lease.context, lease.round
        if round.paused_until:
            with database.writing("crawling"):
                self.leases.pause(lease.host, round)
        while round.responses:
            round.results.append(parse_response(*round.responses.pop(0), context))
        with database.reading():
            claimed = find_unverified(database, context, lease.run, round.results)[: lease.spare]
            texts = {} if claimed else assign_ids(database, context, round.results)
        if claimed:
            lease.spare = 0
            self.fetching[self.network.start(round.fetch(claimed, VERIFYING_S))] = lease
            return
        if any(result.document or result.records for result in round.results):
            store_results(self.index, context, round.results)
        read = [result for result in round.results if result.digest is not None]
        shares = dict(zip((result.page.number for result in read), context.order.shares(read), strict=True))
        with database.writing("crawling"):
            claims.record_round(self.leases, lease, shares, texts)
        self.requested += sum(result.requested for result in round.results)
        now = time.monotonic()
        self.next_polls |= {each: now for each in self.next_polls if each.crawl == context.crawl}
