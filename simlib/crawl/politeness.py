"""Fetches one host's next few pages politely: robots.txt, delays, retries and back-off.

Times are `time.monotonic`'s.
"""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple

from msgspec import Struct

from simlib.crawl.fetch_results import FetchResult
from simlib.crawl.state import FrontierUrl
from simlib.fetching.client import Fetcher, FetchError, Response
from simlib.fetching.robots import RobotsRules, fetch_robots
from simlib.fetching.urls import url_origin
from simlib.timestamps import DAY_S

MAX_ROUND_BYTES = 32 << 20  # of answers, in memory until they are read
MAX_ATTEMPTS = 3
MAX_RETRY_AFTER_ATTEMPTS = 6  # where the site says when to come back
FIRST_PAUSE_S, MAX_PAUSE_S = 0.5, 30  # after a failure; it doubles with each in a row
MAX_RETRY_AFTER_S = 7 * DAY_S  # more is a mistake, which must not bar a site for good
_BUSY = (408, 429, 502, 503, 504)  # the host is in trouble; another 5xx may be one page's
_STATUSES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}
FORBIDDEN = "forbidden by robots.txt"

parse_robots = lru_cache(256)(RobotsRules)


class Robots(NamedTuple):
    text: str
    failure: str | None = None
    """Why it could not be read, which forbids everything."""


class FetchRound(Struct):
    """A few requests to one host, and what came of them."""

    fetcher: Fetcher
    delay: float
    last_request: float
    """When the host's last answer ended."""
    failures: int
    connections: int
    """At once, if there is no delay."""
    robots: dict[str, Robots]
    """By origin."""
    fresh_robots: list[str] = []
    paused_until: float = 0
    responses: list[tuple[FrontierUrl, Response]] = []
    results: list[FetchResult] = []
    _bytes: int = 0

    @property
    def not_before(self) -> float:
        return max(self.last_request + self.delay, self.paused_until)

    async def fetch(self, pages: Sequence[FrontierUrl], seconds: float) -> None:
        """Fetch pages into `responses` and `results`.

        No request starts after `seconds` or after a transient failure; the other pages stay in the frontier.
        """
        until, waiting = time.monotonic() + seconds, deque[FrontierUrl]()
        for page in pages:
            if url_origin(page.url) not in self.robots and not await self._read_robots(page, until):
                break
            text, failure = self.robots[url_origin(page.url)]
            self.delay = max(self.delay, parse_robots(text).delay)
            if failure:
                self.results.append(FetchResult(page, "failed", failure, requested=False))
            elif parse_robots(text).allows(page.url):
                waiting.append(page)
            else:
                self.results.append(FetchResult(page, "skipped", FORBIDDEN, requested=False))
        await asyncio.gather(*(self._drain(waiting, until) for _ in range(1 if self.delay else self.connections)))

    async def _drain(self, waiting: deque[FrontierUrl], until: float) -> None:
        while waiting and self._bytes < MAX_ROUND_BYTES and await self._wait_turn(until):
            page = waiting.popleft()
            try:
                response = await self.fetcher.get(page.url, page.etag, page.modified)
            except FetchError as error:
                self._fail(page, error, of_host=True)
            else:
                self._take(page, response)
            self.last_request = time.monotonic()

    async def _wait_turn(self, until: float) -> bool:
        now = time.monotonic()
        if self.paused_until or max(now, self.not_before) > until:
            return False
        if now < self.not_before:
            await asyncio.sleep(self.not_before - now)
        return True

    async def _read_robots(self, page: FrontierUrl, until: float) -> bool:
        """Fetch the robots.txt of the page's origin. Return whether there is a verdict."""
        origin = url_origin(page.url)
        if not await self._wait_turn(until):
            return False
        for attempt in range(1, MAX_ATTEMPTS + 1):
            try:
                robots = Robots(await fetch_robots(self.fetcher, origin))
                break
            except FetchError as error:
                pause = max(self.delay, FIRST_PAUSE_S * attempt)
                if error.retry_after is not None or (error.transient and pause > MAX_PAUSE_S):
                    self._fail(page, error, of_host=True)
                    return False
                robots = Robots("", error.reason)
                if not error.transient or attempt == MAX_ATTEMPTS:
                    break
                await asyncio.sleep(pause)
            finally:
                self.last_request = time.monotonic()
        self.robots[origin] = robots
        self.fresh_robots.append(origin)
        return True

    def _take(self, page: FrontierUrl, response: Response) -> None:
        status = response.status
        if 200 <= status < 300 or response.location or (status == 304 and (page.etag or page.modified)):
            self.failures, self._bytes = 0, self._bytes + len(response.body)
            self.responses.append((page, response))
        else:
            reason = f"answered {_STATUSES.get(status, status)}"
            is_busy = status in _BUSY
            self._fail(page, FetchError(reason, is_busy or status >= 500, response.retry_after), is_busy)

    def _fail(self, page: FrontierUrl, error: FetchError, of_host: bool) -> None:
        if not error.transient:
            self.failures = 0
            self.results.append(FetchResult(page, "failed", error.reason))
            return
        self.failures += of_host and not page.attempts
        pause = min(FIRST_PAUSE_S * 2 ** max(self.failures - 1, page.attempts), MAX_PAUSE_S)
        attempts = MAX_ATTEMPTS
        if error.retry_after is not None:
            pause, attempts = max(min(error.retry_after, MAX_RETRY_AFTER_S), FIRST_PAUSE_S), MAX_RETRY_AFTER_ATTEMPTS
        self.paused_until = max(self.paused_until, time.monotonic() + pause)
        is_last = page.attempts + 1 >= attempts or page.kind == "guess"
        self.results.append(FetchResult(page, "failed" if is_last else None, error.reason))
