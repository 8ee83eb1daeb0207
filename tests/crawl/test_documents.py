"""Which document a page becomes, today and tomorrow."""

import pytest

from simlib.crawl.crawl import crawl_all
from simlib.crawl.revisits import next_due
from simlib.crawl.state import FrontierUrl
from simlib.timestamps import DAY_S
from tests.crawl.crawls import (
    article,
    asked,
    canonical,
    crawl,
    listing,
    paper,
    request,
    sitemap,
    stored,
    tagged,
    text,
    twice,
)
from tests.sites import Reply, Site, page


def test_an_article_is_stored_under_its_url_with_its_details(corpus, site):
    head = '<meta name="author" content="Ann Lee"><meta property="article:published_time" content="2024-03-01">'
    site.routes |= {"/": listing("/a?utm_source=x#top", "/a"), "/a": article(1, head=head)}
    crawl(corpus, site)
    [row] = corpus.export()
    assert (row["id"], row["url"], row["collection"]) == (f"{site.url}/a", f"{site.url}/a", "127.0.0.1")
    assert (row["title"], row["author"], row["published"][:10]) == ("Article 1", "Ann Lee", "2024-03-01")


def test_the_next_run_finds_the_new_and_the_changed_and_downloads_no_other(corpus, site):
    pages = paper(3) | {"/": listing("/news"), "/news": paper(3)["/"]}
    site.routes |= {path: tagged(body) for path, body in pages.items()}
    crawl(corpus, site)
    site.routes |= {"/news": tagged(paper(4)["/"]), "/a/3": article(3), "/a/1": tagged(article("edited"))}
    site.requests.clear()
    done = crawl(corpus, site)
    assert (done.stored, done.new_versions, done.unchanged) == (2, 1, 3)
    assert [r.path for r in site.requests if r.path.startswith("/a/") and not r.headers["If-None-Match"]] == ["/a/3"]
    assert stored(corpus, site) == ["/a/0", "/a/1", "/a/1", "/a/2", "/a/3"]
    assert crawl(corpus, site).stored == 0


def test_a_sitemap_finds_unlinked_pages_and_spares_requests(corpus, site):
    dates = {"/a/0": "2020-01-01", "/a/1": "2020-01-01"}
    index = f"<sitemapindex><sitemap><loc>{site.url}/posts.xml</loc></sitemap></sitemapindex>"
    site.routes |= paper(3) | {"/": listing(), "/posts.xml": sitemap(site, dates), "/index.xml": text(index)}
    site.routes["/robots.txt"] = text(f"Sitemap: {site.url}/index.xml")
    assert crawl(corpus, site).stored == 2
    site.routes |= {"/posts.xml": sitemap(site, dates | {"/a/1": "2021-01-01", "/a/2": ""}), "/a/1": article("edited")}
    site.requests.clear()
    done = crawl(corpus, site)
    assert sorted(asked(site)) == ["/", "/a/1", "/a/2", "/index.xml", "/posts.xml"]
    assert (done.stored, done.new_versions, done.unchanged) == (2, 1, 1)


def test_a_feed_finds_articles_but_its_dates_hide_no_edit(local, site):
    item = f"<item><link>{site.url}/a</link><pubDate>Wed, 01 Jan 2020 00:00:00 GMT</pubDate></item>"
    site.routes |= {
        "/": listing(head='<link rel="alternate" type="application/rss+xml" href="/feed">'),
        "/feed": text(f'<rss version="2.0"><channel>{item}</channel></rss>', "application/rss+xml"),
        "/a": article(1),
    }
    crawl(local, site)
    site.routes["/a"] = article(2)
    assert crawl(local, site).new_versions == 1


def test_a_page_that_fails_today_keeps_its_document(local, site):
    site.routes |= paper(1)
    crawl(local, site)
    site.routes["/a/0"] = Reply(article("not found"), 404)
    assert crawl(local, site).failed == 1 and stored(local, site) == ["/a/0"]


def test_a_deleted_document_comes_back_only_on_request(corpus, site):
    site.routes |= paper(2)
    crawl(corpus, site)
    corpus.delete(f"{site.url}/a/0")
    site.routes["/a/0"] = article("edited")
    for start in ("/", "/a/0"):
        assert crawl(corpus, site, start).skipped_reasons["deleted from the corpus"] == 1
    assert stored(corpus, site) == ["/a/1"]
    assert crawl_all(corpus.database, [request(site)], restore_deleted=True)[0].stored == 1


@pytest.mark.parametrize("links", [["/print/7", "/story"], ["/story", "/print/7"], ["/print/7"]])
def test_a_page_and_its_canonical_are_one_document(corpus, site, links):
    site.routes |= {"/": listing(*links), "/story": article(1), "/print/7": article(1, head=canonical("/story"))}
    crawl(corpus, site)
    assert stored(corpus, site) == ["/story"] and not twice(site)
    site.routes |= {"/story": article(2), "/print/7": article(2, head=canonical("/story"))}
    assert crawl(corpus, site).new_versions == 1 and stored(corpus, site) == ["/story", "/story"]


def test_a_false_canonical_neither_loses_nor_overwrites_a_document(local, site):
    with Site({"/theirs": article("/foreign")}) as other:
        claims = {
            "/thief": "/real",
            "/lazy": "/",
            "/foreign": f"{other.url}/theirs",
            "/lost": "/404",
            "/x": "/y",
            "/y": "/x",
        }
        site.routes |= {path: article(path, head=canonical(claimed)) for path, claimed in claims.items()}
        site.routes |= {"/": listing(*claims, "/real"), "/real": article("/real")}
        crawl(local, site)
    titles = [(row["id"].removeprefix(site.url), row["title"]) for row in local.export()]
    assert sorted(titles) == [(path, f"Article {path}") for path in sorted([*claims, "/real"])] and other.paths == []


def test_spellings_of_one_page_are_one_document_but_a_copy_is_another(local, site):
    paths = ["/a", "/a/", "/a?ref=home", "/a/index.html", "/copy", "/view?id=1", "/view?id=2"]
    site.routes |= dict.fromkeys(paths, article(1)) | {"/": listing(*paths)}
    for _ in range(2):
        crawl(local, site, strategy="bfs")
        assert stored(local, site) == ["/a", "/copy", "/view?id=1", "/view?id=2"]


def test_one_notice_on_one_path_is_one_document(local, site):
    site.routes |= {"/": listing("/events?month=1", "/events?month=2"), "/events": page("No events this month.")}
    crawl(local, site)
    assert len(stored(local, site)) <= 1 and len(asked(site)) == 3


def test_an_article_rests_longer_the_longer_it_has_stood_but_a_front_page_never():
    def rest(days, **details):
        page = FrontierUrl(1, 1, 1, "https://example.org/a", 1, 2, digest=1, checked=days * DAY_S, **details)
        return max(next_due(page) / DAY_S - days, 0)

    assert [rest(days, document="a") for days in (1, 10, 400)] == [0, 4, 30]
    assert rest(400) == 0 and rest(1, document="a", lastmod=0) == 7
