"""One host's next few pages, fetched at the pace that the host and the plan ask for. Times are `time.monotonic`'s."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple

from simlib.crawl.state import KnownUrl
from simlib.crawl.visits import Visit
from simlib.fetching.client import Fetcher, FetchError, Response
from simlib.fetching.robots import RobotsRules, fetch_robots
from simlib.fetching.urls import origin_of
from simlib.timestamps import DAY_S

ROUND_BYTES = 32 << 20  # of answers, in memory until they are read
ATTEMPTS = 3
INVITED_ATTEMPTS = 6  # where the site says when to come back
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.5, 30  # after a failure; it doubles with each in a row
LONGEST_RETRY_AFTER_S = 7 * DAY_S  # more is a mistake, which must not bar a site for good
_BUSY = (408, 429, 502, 503, 504)  # the host is in trouble; another 5xx may be one page's
_STATUSES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}
FORBIDDEN = "forbidden by robots.txt"

rules_of = lru_cache(256)(RobotsRules)


class Robots(NamedTuple):
    text: str
    failure: str | None = None
    """Why it could not be read, which forbids everything."""


@dataclass
class Round:
    fetcher: Fetcher
    delay: float
    last_request: float
    """When the host's last answer ended."""
    failures: int
    connections: int
    """At once, if there is no delay."""
    robots: dict[str, Robots]
    """By origin."""
    fresh_robots: list[str] = field(default_factory=list)
    paused_until: float = 0
    answers: list[tuple[KnownUrl, Response]] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    _bytes: int = 0

    @property
    def not_before(self) -> float:
        return max(self.last_request + self.delay, self.paused_until)

    async def fetch(self, pages: Sequence[KnownUrl], seconds: float) -> None:
        """Add to `answers` and `visits`. No request starts after `seconds` or a transient failure; the rest stay."""
        until, waiting = time.monotonic() + seconds, deque[KnownUrl]()
        for page in pages:
            if origin_of(page.url) not in self.robots and not await self._read_robots(page, until):
                break
            text, failure = self.robots[origin_of(page.url)]
            self.delay = max(self.delay, rules_of(text).delay)
            if failure:
                self.visits.append(Visit(page, "failed", failure, requested=False))
            elif rules_of(text).allows(page.url):
                waiting.append(page)
            else:
                self.visits.append(Visit(page, "skipped", FORBIDDEN, requested=False))
        await asyncio.gather(*(self._drain(waiting, until) for _ in range(1 if self.delay else self.connections)))

    async def _drain(self, waiting: deque[KnownUrl], until: float) -> None:
        while waiting and self._bytes < ROUND_BYTES and await self._wait_turn(until):
            page = waiting.popleft()
            try:
                answer = await self.fetcher.get(page.url, page.etag, page.modified)
            except FetchError as error:
                self._fail(page, error, of_host=True)
            else:
                self._take(page, answer)
            self.last_request = time.monotonic()

    async def _wait_turn(self, until: float) -> bool:
        now = time.monotonic()
        if self.paused_until or max(now, self.not_before) > until:
            return False
        if now < self.not_before:
            await asyncio.sleep(self.not_before - now)
        return True

    async def _read_robots(self, page: KnownUrl, until: float) -> bool:
        """Whether there is a verdict for the page's origin."""
        origin = origin_of(page.url)
        if not await self._wait_turn(until):
            return False
        for attempt in range(1, ATTEMPTS + 1):
            try:
                robots = Robots(await fetch_robots(self.fetcher, origin))
                break
            except FetchError as error:
                pause = max(self.delay, FIRST_PAUSE_S * attempt)
                if error.retry_after is not None or (error.transient and pause > LONGEST_PAUSE_S):
                    self._fail(page, error, of_host=True)
                    return False
                robots = Robots("", error.reason)
                if not error.transient or attempt == ATTEMPTS:
                    break
                await asyncio.sleep(pause)
            finally:
                self.last_request = time.monotonic()
        self.robots[origin] = robots
        self.fresh_robots.append(origin)
        return True

    def _take(self, page: KnownUrl, answer: Response) -> None:
        status = answer.status
        if 200 <= status < 300 or answer.location or (status == 304 and (page.etag or page.modified)):
            self.failures, self._bytes = 0, self._bytes + len(answer.body)
            self.answers.append((page, answer))
        else:
            reason = f"answered {_STATUSES.get(status, status)}"
            self._fail(page, FetchError(reason, status in _BUSY or status >= 500, answer.retry_after), status in _BUSY)

    def _fail(self, page: KnownUrl, error: FetchError, of_host: bool) -> None:
        if not error.transient:
            self.failures = 0
            self.visits.append(Visit(page, "failed", error.reason))
            return
        self.failures += of_host and not page.attempts
        pause = min(FIRST_PAUSE_S * 2 ** max(self.failures - 1, page.attempts), LONGEST_PAUSE_S)
        attempts = ATTEMPTS
        if error.retry_after is not None:
            pause, attempts = max(min(error.retry_after, LONGEST_RETRY_AFTER_S), FIRST_PAUSE_S), INVITED_ATTEMPTS
        self.paused_until = max(self.paused_until, time.monotonic() + pause)
        is_last = page.attempts + 1 >= attempts or page.kind == "guess"
        self.visits.append(Visit(page, "failed" if is_last else None, error.reason))
