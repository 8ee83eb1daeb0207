import asyncio
import gzip
import socket
import ssl
import time
from itertools import repeat

import pytest
import trustme
from aiohttp.abc import AbstractResolver

from simlib.fetching.client import Fetcher, FetchError
from simlib.fetching.robots import RobotsRules, fetch_robots
from tests.sites import Reply, Site, redirect


class Loopback(AbstractResolver):
    """Gives every name the address of the test's own server."""

    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


def fetched(url, trusted=None, job=Fetcher.follow, **limits):
    async def run():
        async with Fetcher([url] if trusted is None else trusted, resolver=Loopback(), **limits) as fetcher:
            return await job(fetcher, url)

    return asyncio.run(run())


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "inside.test"])
def test_no_redirect_leads_to_another_private_address(host):
    with Site({"/": "secret"}) as inner, Site({"/": redirect(f"http://{host}:{inner.port}/")}) as site:
        with pytest.raises(FetchError, match="a private address"):
            fetched(f"{site.url}/")
        with pytest.raises(FetchError, match="a private address"):
            fetched(f"http://inside.test:{site.port}/", trusted=[])
        assert (site.paths, inner.paths) == (["/"], [])


def test_a_certificate_that_nobody_vouches_for_is_refused():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Site({"/": "text"}, tls=context) as site, pytest.raises(FetchError, match="a bad certificate"):
        fetched(f"{site.url}/")


def dripping(_):
    return Reply(time.sleep(0.05) or b"." for _ in range(100))


@pytest.mark.parametrize(
    ("route", "reason", "transient"),
    [
        (lambda _: Reply(repeat(b"endless " * 1000)), "larger than the limit of 1 MB", False),
        (Reply(gzip.compress(bytes(50 << 20), 1), headers={"Content-Encoding": "gzip"}), "larger than", False),
        (dripping, "timed out", True),
        (Reply(iter([b"half"]), headers={"Content-Length": 99}), "cut short", True),
    ],
)
def test_a_bad_body_is_refused_with_its_reason(route, reason, transient):
    with Site({"/": route}) as site, pytest.raises(FetchError, match=reason) as caught:
        fetched(f"{site.url}/", max_bytes=1 << 20, timeout_s=1)
    assert caught.value.transient == transient


def test_headers_are_understood_and_the_agent_is_honest():
    late = "Wed, 21 Oct 2099 07:28:30 GMT"
    routes = {
        "/": redirect("/新?utm_source=a".encode().decode("latin-1")),
        "/%E6%96%B0": Reply("wait", 429, {"Retry-After": "3", "X-Robots-Tag": "otherbot: noindex"}),
        "/dated": Reply("text", headers={"Retry-After": late, "X-Robots-Tag": "NoIndex, max-snippet: 5"}),
    }
    with Site(routes) as site:
        busy, dated = fetched(f"{site.url}/"), fetched(f"{site.url}/dated")
    assert (busy.status, busy.body, busy.retry_after, busy.noindex) == (429, b"", 3, False)
    assert (dated.retry_after > 10**9, dated.noindex, dated.nofollow) == (True, True, False)
    assert site.requests[0].headers["User-Agent"].startswith("simlib/")


RULES = "User-agent: *\nDisallow: /drafts/\nCrawl-delay: 2.5\nSitemap: https://example.org/map.xml\n"


@pytest.mark.parametrize(
    "reply",
    [Reply(RULES.encode("utf-8-sig")), Reply(RULES.encode("utf-16")), Reply(RULES + "#\n" * 10**6), redirect("/real")],
)
def test_robots_rules_hold_however_they_are_served(reply):
    with Site({"/robots.txt": reply, "/real": RULES}) as site:
        rules = RobotsRules(fetched(site.url, job=fetch_robots))
    assert (rules.allows(f"{site.url}/drafts/x"), rules.allows(f"{site.url}/news")) == (False, True)
    assert (rules.delay, rules.sitemaps) == (2.5, ["https://example.org/map.xml"])


def test_a_missing_robots_file_allows_everything_and_a_failing_one_nothing():
    with Site({"/robots.txt": Reply(RULES, 403)}) as site:
        assert RobotsRules(fetched(site.url, job=fetch_robots)).allows(f"{site.url}/drafts/x")
        site.routes["/robots.txt"] = Reply(status=503)
        with pytest.raises(FetchError, match=r"robots\.txt answered 503"):
            fetched(site.url, job=fetch_robots)
