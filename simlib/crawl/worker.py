"""A worker's loop: claim a host, fetch a round of its pages, store the articles, and record the rest."""

import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cached_property
from typing import NamedTuple

from simlib.crawl import claims, tables
from simlib.crawl.aliases import identify, unverified
from simlib.crawl.claims import Turn
from simlib.crawl.context import CrawlContext, course_of
from simlib.crawl.leases import Leases, leases_in
from simlib.crawl.responses import visit_of
from simlib.crawl.state import Crawl
from simlib.crawl.storing import store
from simlib.fetching.client import Fetcher
from simlib.fetching.thread import NetworkThread
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import Progress
from simlib.store.database import Database

HOSTS_AT_ONCE = 16
ROUND_S = 5  # what a kill can cost, and how long others wait for their turn at a host
VERIFYING_S = 60  # for the pages that a round's canonical links name, at a site with a long Crawl-delay
LONGEST_SLEEP_S = 5  # between looks at whether others have found work, or have ended the run


class Assignment(NamedTuple):
    crawl: int
    run: int
    host: int | None = None
    """With it, the hosts that have batches of their own are left to those."""


def work(database: Database, assignments: Iterable[Assignment], progress: Progress) -> int:
    """Until nothing is left of them. Return how many pages this worker asked for."""
    with leases_in(database) as leases, NetworkThread() as network:
        return _Worker(leases, network, list(dict.fromkeys(assignments)), progress).work()


class _Worker:
    def __init__(
        self, leases: Leases, network: NetworkThread, assignments: list[Assignment], progress: Progress
    ) -> None:
        self.database, self.leases, self.network, self.progress = leases.database, leases, network, progress
        self.next_looks = dict.fromkeys(assignments, 0.0)
        self.fetching: dict[Future[None], Turn] = {}
        self.courses: dict[int, tuple[str, CrawlContext, Fetcher]] = {}
        self.fetched: dict[int, int] = {}
        self.requested = 0

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex(self.database)

    def work(self) -> int:
        while self.next_looks or self.fetching:
            self._claim()
            pause = max(min(self.next_looks.values(), default=0) - time.monotonic(), 0)
            if not self.fetching:
                time.sleep(pause)
                continue
            is_full = len(self.fetching) >= HOSTS_AT_ONCE or not self.next_looks
            for fetched in wait(self.fetching, None if is_full else pause, FIRST_COMPLETED).done:
                fetched.result()
                self._take(self.fetching.pop(fetched))
        return self.requested

    def _claim(self) -> None:
        """Those that have waited longest go first."""
        for assignment, due in sorted(self.next_looks.items(), key=lambda item: item[1]):
            if due > time.monotonic() or (room := HOSTS_AT_ONCE - len(self.fetching)) <= 0:
                break
            with self.database.writing("crawling"):
                crawl, claimed = tables.crawl_of(self.database, assignment.crawl), claims.Claimed([], None)
                if crawl and crawl.run == assignment.run and not crawl.summary:
                    course, fetcher = self._course(crawl)
                    claimed = claims.claim(self.leases, course, crawl, assignment.host, room, fetcher)
                    self.fetched[crawl.number] = crawl.fetched
            for turn in claimed.turns:
                self.fetching[self.network.start(turn.round.fetch(turn.pages, min(ROUND_S, turn.seconds_left)))] = turn
            if claimed.wait is None:
                del self.next_looks[assignment]
            else:
                self.next_looks[assignment] = time.monotonic() + min(claimed.wait, LONGEST_SLEEP_S)
        self.progress("Crawling", sum(self.fetched.values()), None)

    def _course(self, crawl: Crawl) -> tuple[CrawlContext, Fetcher]:
        """A later command may have joined the run with other settings."""
        if crawl.number not in self.courses or self.courses[crawl.number][0] != crawl.plan:
            course = course_of(self.database, crawl)
            fetcher = Fetcher(course.plan.urls if course.plan.allow_private else (), course.plan.timeout)
            self.courses[crawl.number] = crawl.plan, course, self.network.opened(fetcher)
        return self.courses[crawl.number][1:]

    def _take(self, turn: Turn) -> None:
        database, course, round = self.database, turn.course, turn.round
        if round.paused_until:
            with database.writing("crawling"):
                self.leases.pause(turn.host, round)
        while round.answers:
            round.visits.append(visit_of(*round.answers.pop(0), course))
        with database.reading():
            claimed = unverified(database, course, turn.run, round.visits)[: turn.spare]
            texts = {} if claimed else identify(database, course, round.visits)
        if claimed:
            turn.spare = 0
            self.fetching[self.network.start(round.fetch(claimed, VERIFYING_S))] = turn
            return
        if any(visit.document or visit.records for visit in round.visits):
            store(self.index, course, round.visits)
        read = [visit for visit in round.visits if visit.digest is not None]
        shares = dict(zip((visit.page.number for visit in read), course.order.shares(read), strict=True))
        with database.writing("crawling"):
            claims.settle(self.leases, turn, shares, texts)
        self.requested += sum(visit.requested for visit in round.visits)
        now = time.monotonic()
        self.next_looks |= {each: now for each in self.next_looks if each.crawl == course.crawl}
