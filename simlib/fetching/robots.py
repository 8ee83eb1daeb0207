"""robots.txt, as RFC 9309 has it."""

from math import isfinite

from protego import Protego

from simlib.fetching.client import AGENT, Fetcher, FetchError
from simlib.fetching.urls import normalise

FIRST_BYTES = 512 << 10
MOST_REDIRECTS = 5


async def fetch_robots(fetcher: Fetcher, origin: str) -> str:
    """Its text; empty, which allows everything, if the site has none.

    Raises FetchError if the site fails to answer. Until it does, everything is forbidden.
    """
    answer = await fetcher.follow(f"{origin}/robots.txt", MOST_REDIRECTS, FIRST_BYTES)
    if answer.status >= 500 or answer.status == 429:
        raise FetchError(f"robots.txt answered {answer.status}", transient=True, retry_after=answer.retry_after)
    # Half a rule could allow what the whole one does not.
    body = answer.body.rpartition(b"\n")[0] if len(answer.body) == FIRST_BYTES else answer.body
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
