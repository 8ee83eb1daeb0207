"""robots.txt, redirects, scope and pauses: what a site never gets asked."""

import time
from email.utils import formatdate

import pytest

from simlib import SimlibError
from simlib.crawl.crawl import crawl_all
from simlib.crawl.plan import Plan
from simlib.crawl.scope import Scope
from tests.crawl.crawls import article, asked, crawl, gaps, in_turn, listing, paper, request, stored, text, twice
from tests.sites import Reply, Site, redirect

NO_DRAFTS = text("\ufeffUser-agent: *\nDisallow: /drafts/\n")


def test_robots_with_a_byte_order_mark_is_obeyed(corpus, site):
    site.routes |= {
        "/robots.txt": NO_DRAFTS,
        "/": listing("/drafts/x", "/a"),
        "/a": article(1),
        "/drafts/x": article(2),
    }
    done = crawl(corpus, site)
    assert asked(site) == ["/", "/a"] and site.paths.count("/robots.txt") == 1
    assert done.skipped_reasons == {"not an article": 1, "forbidden by robots.txt": 1}
    del site.routes["/robots.txt"]
    crawl(corpus, site)
    assert stored(corpus, site) == ["/a", "/drafts/x"]


def test_each_hop_of_a_redirect_is_checked(corpus, site):
    with Site({"/": article(0)}) as other:
        site.routes |= {
            "/robots.txt": NO_DRAFTS,
            "/": listing("/out", "/old", "/moved", "/also", "/refreshed", other.url),
            "/out": redirect(other.url),
            "/old": redirect("/drafts/x"),
            "/moved": redirect("/hop", 301),
            "/hop": redirect("/new"),
            "/also": redirect("/new?utm_source=x"),
            "/refreshed": listing(head='<meta http-equiv="refresh" content="0; url=/new">'),
            "/new": article(1),
        }
        done = crawl(corpus, site)
    assert other.paths == [] and "/drafts/x" not in site.paths and not twice(site)
    assert stored(corpus, site) == ["/new"]
    assert done.skipped_reasons["redirects outside the site"] == 1 and not done.failed


@pytest.mark.parametrize("wait", [lambda: 1, lambda: formatdate(time.time() + 2, usegmt=True)], ids=["seconds", "date"])
def test_a_site_gets_no_request_until_retry_after_has_passed(local, site, wait):
    replies = in_turn(lambda: Reply(article("busy"), 429, {"Retry-After": wait()}), lambda: article(1))
    site.routes |= paper(4) | {"/a/1": lambda asked: replies(asked)()}
    done = crawl(local, site)
    assert gaps(site)[site.paths.index("/a/1")] >= 1
    assert (done.stored, done.failed, twice(site)) == (4, 0, ["/a/1"])
    assert "Article busy" not in [row["title"] for row in local.export()]


def test_a_long_retry_after_ends_the_run_and_binds_the_next(corpus, site):
    site.routes |= paper(3) | {"/a/1": Reply(status=503, headers={"Retry-After": 7200})}
    done = crawl(corpus, site)
    assert (done.stopped_by, done.stored, site.paths[-1]) == (["site"], 1, "/a/1") and "120 minutes" in done.errors[0]
    site.requests.clear()
    with pytest.raises(SimlibError, match="asks for a pause"):
        crawl(corpus, site, "/a/2")
    assert site.paths == []


def test_crawl_delay_overrules_a_shorter_delay(local, site):
    site.routes |= paper(3) | {"/robots.txt": text("User-agent: *\nCrawl-delay: 0.1")}
    assert crawl(local, site, delay=0.01).stored == 3
    assert min(gaps(site)) >= 0.1


def test_two_crawls_of_one_host_share_its_delay(corpus, site):
    site.routes |= paper(2) | {"/b": listing("/b/1"), "/b/1": article(7)}
    done = crawl_all(corpus.database, [request(site, start, delay=0.04) for start in ("/", "/b")])
    assert [each.stored for each in done] == [2, 1] and min(gaps(site)) >= 0.04


def test_a_slow_host_does_not_hold_up_another(local, site):
    site.routes |= paper(1) | {"/robots.txt": text("User-agent: *\nCrawl-delay: 0.3")}
    with Site(paper(5)) as quick:
        crawl(local, quick, "/a/0")  # which loads the kernels
        crawl_all(local.database, [request(site), request(quick)])
    assert quick.requests[-1].time < site.requests[-1].time and len(asked(quick)) == 7


def test_noindex_and_nofollow_are_obeyed(local, site):
    site.routes |= {
        "/": listing("/hidden", "/end", "/header").replace("<ul>", '<ul><a rel="nofollow" href="/paid">ad</a>'),
        "/hidden": article(1, ["/behind"], '<meta name="robots" content="noindex">'),
        "/end": article(2, ["/beyond"], '<meta name="robots" content="nofollow">'),
        "/header": Reply(article(3, ["/beyond"]), headers={"X-Robots-Tag": "none"}),
        "/behind": article(4),
    }
    assert crawl(local, site).skipped_reasons["marked noindex"] == 2
    assert stored(local, site) == ["/behind", "/end"] and not {"/paid", "/beyond"} & set(site.paths)


def test_include_and_exclude_narrow_a_crawl(local, site):
    paths = ["/news/a", "/news/a?print=1", "/shop/a", "/新闻/a"]
    site.routes |= {"/": listing(*paths), "/news/a": article(1), "/%E6%96%B0%E9%97%BB/a": article(2)}
    crawl(local, site, include=["news/", "/新闻"], exclude=["*?print="])
    assert asked(site) == ["/", "/news/a", "/%E6%96%B0%E9%97%BB/a"]


@pytest.mark.parametrize(
    ("url", "alone", "with_subdomains"),
    [
        ("http://example.org/a", True, True),
        ("https://www.example.org/", True, True),
        ("https://news.example.org/", False, True),
        ("https://example.org:8443/", False, False),
        ("https://notexample.org/", False, False),
        ("https://example.org.evil.test/", False, False),
    ],
)
def test_the_scope_is_the_start_urls_site_in_all_its_spellings(url, alone, with_subdomains):
    scopes = [Scope(Plan(urls=["https://www.example.org/x"], subdomains=wide)) for wide in (False, True)]
    assert [bool(scope.find_start(url)) for scope in scopes] == [alone, with_subdomains]


def test_a_private_start_needs_leave(local, site):
    with pytest.raises(SimlibError, match=r"private address.*allow_private"):
        crawl(local, site, allow_private=False)
    assert site.paths == []
