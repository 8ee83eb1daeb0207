"""A bad page costs one page; a bad start URL is an error."""

import time
from itertools import count, repeat

import pytest

from simlib import SimlibError
from tests import files
from tests.crawl.crawls import article, asked, crawl, gaps, in_turn, listing, paper, stored, text
from tests.samples import han, prose
from tests.sites import Reply, Site, page, redirect

pytestmark = pytest.mark.usefixtures("short_pauses")


def drip():
    for _ in range(50):
        time.sleep(0.02)
        yield b"<p>and on</p>"


def test_bad_pages_cost_one_page_each(corpus, site):
    chinese = han(1, 400)
    site.routes |= {
        "/slow": lambda _: Reply(drip()),
        "/broken": f"<title>T\0</title></div><article><p>{prose(2, 200)}<b><a href=/after>x</td><a href='http://[",
        "/after": article(3),
        "/charset": Reply(page(chinese).encode("gb18030"), headers={"Content-Type": "text/html; charset=utf-8"}),
        "/error": Reply(article(4), 500),
        "/loop": redirect("/pool"),
        "/pool": redirect("/loop"),
        "/on": lambda _, step=count(): redirect(f"/on?{next(step)}"),  # noqa: B008
        "/picture": text(b"\x89PNG", "image/png"),
    }
    site.routes["/"] = listing(*site.routes.keys() - {"/after", "/pool"}, "/missing", "/photo.jpg", "mailto:a@b.c")
    done = crawl(corpus, site, timeout=0.25)
    assert stored(corpus, site) == ["/after", "/broken", "/charset"]
    assert any(chinese in row["text"] for row in corpus.export())
    assert done.failed_reasons == dict.fromkeys(
        [
            "timed out",
            "answered 500 Internal Server Error",
            "answered 404 Not Found",
            "redirects in a loop",
            "too many redirects",
        ],
        1,
    )
    assert len(done.failures) == 5 and done.skipped_reasons["not a page or a document"] == 1
    assert site.paths.count("/error") == 3 and site.paths.count("/missing") == 1 and "/photo.jpg" not in site.paths


def test_an_endless_body_costs_one_page(local, site):
    site.routes |= paper(2) | {"/a/0": lambda _: Reply(repeat(b"<p>more</p>" * 10_000))}
    done = crawl(local, site)
    assert stored(local, site) == ["/a/1"] and "larger than" in done.failures[0].reason


def test_linked_pdf_and_word_files_are_stored(local, site, tmp_path):
    files.pdf(tmp_path / "a.pdf", prose(1))
    files.docx(tmp_path / "a.docx", prose(2))
    site.routes |= {f"/{name}": text((tmp_path / name).read_bytes(), "x/y") for name in ("a.pdf", "a.docx")}
    site.routes["/"] = listing("/a.pdf", "/a.docx")
    crawl(local, site, collection="papers")
    assert stored(local, site) == ["/a.docx", "/a.pdf"] and local.status().collections == {"papers": 2}
    assert local.check(prose(2)).sources[0].url == f"{site.url}/a.docx"


def test_retries_back_off_and_a_passing_fault_loses_nothing(local, site, monkeypatch):
    monkeypatch.setattr("simlib.crawl.politeness.FIRST_PAUSE_S", 0.05)
    site.routes["/"] = in_turn(Reply(status=502), Reply(status=502), article(1))
    assert crawl(local, site, max_depth=0).stored == 1
    assert gaps(site)[1] >= 0.05 and gaps(site)[2] >= 0.1


def test_a_site_that_goes_down_is_left_for_the_next_run(local, site, monkeypatch):
    monkeypatch.setattr("simlib.crawl.politeness.MAX_PAUSE_S", 0.002)
    site.routes |= dict.fromkeys(paper(30), Reply(status=503)) | {"/": paper(30)["/"]}
    done = crawl(local, site)
    assert done.stopped_by == ["site"] and len(set(asked(site))) == 11 and "503" in done.errors[0]
    site.routes |= paper(30)
    assert crawl(local, site).stored == 30


@pytest.mark.parametrize(
    ("routes", "message"),
    [
        ({}, "404 Not Found"),
        ({"/": Reply(status=403)}, "403 Forbidden"),
        ({"/": Reply(status=503)}, "503"),
        ({"/robots.txt": text("User-agent: *\nDisallow: /")}, "forbidden by robots.txt"),
        ({"/robots.txt": Reply(status=500), "/": article(1)}, "robots.txt answered 500"),
        ({"/": redirect("/gone")}, "leads to .*/gone: answered 404"),
        ({"/": redirect("/")}, "loop"),
        ({"/": text(b"GIF89a", "image/gif")}, "not a page"),
    ],
)
def test_a_start_that_cannot_be_read_is_an_error_every_time(local, site, routes, message):
    site.routes |= routes
    for _ in range(2):
        with pytest.raises(SimlibError, match=f"can't crawl {site.url}/: .*{message}"):
            crawl(local, site)
    assert "/robots.txt" not in routes or set(site.paths) == {"/robots.txt"}


def test_a_start_that_has_moved_or_is_down_says_so(local, site):
    with Site() as other:
        site.routes["/"] = redirect(f"{other.url}/")
        with pytest.raises(SimlibError, match=f"redirects to {other.url}/, which is another site"):
            crawl(local, site)
    assert other.paths == []
    with pytest.raises(SimlibError, match="could not connect"):
        crawl(local, other)
