"""Fetches and applies robots.txt, following RFC 9309."""

from math import isfinite

from protego import Protego

from simlib.fetching.client import AGENT, Fetcher, FetchError
from simlib.fetching.urls import normalise

MAX_ROBOTS_BYTES = 512 << 10
MAX_REDIRECTS = 5


async def fetch_robots(fetcher: Fetcher, origin: str) -> str:
    """Return a site's robots.txt. If it has none, the text is empty, which allows everything.

    Raises FetchError if the site fails to answer. Until it does, everything is forbidden.
    """
    response = await fetcher.follow(f"{origin}/robots.txt", MAX_REDIRECTS, MAX_ROBOTS_BYTES)
    if response.status >= 500 or response.status == 429:
        raise FetchError(f"robots.txt answered {response.status}", transient=True, retry_after=response.retry_after)
    # Half a rule could allow what the whole one does not.
    body = response.body.rpartition(b"\n")[0] if len(response.body) == MAX_ROBOTS_BYTES else response.body
    return body.decode("utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace").replace("\0", "")


class RobotsRules:
    def __init__(self, text: str) -> None:
        self._rules = Protego.parse(text)
        delay = self._rules.crawl_delay(AGENT) or 0
        self.delay: float = delay if isfinite(delay) and delay > 0 else 0
        """The seconds between requests that the site asks for."""
        self.sitemaps: list[str] = [url for url in map(normalise, self._rules.sitemaps) if url]

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)
