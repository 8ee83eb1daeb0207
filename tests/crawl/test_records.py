import pytest

from simlib.crawl.requests import build_request
from simlib.crawl.sources import add_site
from simlib.crawl.threads import thread_key
from tests.samples import EN, prose
from tests.sites import page

REVIEW = f"{EN} I have told all my friends about it."


def post(number, text, anchored=True):
    author = f"<a class=user href=/u/{number}>Reader{number}</a>"
    date = f"<span class=date>2024-03-{1 + number % 28:02} 10:{number % 60:02}</span>"
    anchor = f"id=p{9000 + number}" * anchored
    return f"<div class=entry {anchor}><div class=head>{author} {date}</div><div class=text>{text}</div></div>"


def thread(path, posts, size=4):
    """Routes for its pages, each of which links only to the next."""
    routes = {}
    for at in range(0, len(posts), size):
        onward = f'<a href="{path}?page={at // size + 2}">Next</a>' * (at + size < len(posts))
        shown = "".join(posts[at : at + size])
        body = f"<nav><a href=/about>About</a></nav><h1>Flour</h1><div id=posts>{shown}</div>{onward}"
        routes[f"{path}?page={at // size + 1}" if at else path] = (
            f"<html><title>Flour</title><body>{body}</body></html>"
        )
    return routes


def crawled(corpus, site, path, **how):
    return corpus.crawl(site.url + path, records=True, allow_private=True, delay=0, **how)


@pytest.mark.parametrize("anchored", [True, False])
def test_records_keep_their_ids_as_they_move_between_a_threads_pages(corpus, site, anchored):
    posts = [post(number, prose(number, 25) + ".", anchored) for number in range(11)]
    site.routes |= thread("/t", posts) | {"/about": page(prose("about"))}
    assert (crawled(corpus, site, "/t", max_pages=3).records, "/about" in site.paths) == (11, False)
    before = list(corpus.export())
    assert [(row["text"], row["author"]) for row in before] == [(f"{prose(n, 25)}.", f"Reader{n}") for n in range(11)]
    assert before[5]["url"] == f"{site.url}/t?page=2{'#p9005' * anchored}"
    corpus.delete(before[0]["id"])
    site.routes |= thread("/t", [post(11, REVIEW, anchored), *posts[:10], post(10, prose("edited", 25), anchored)])
    assert crawled(corpus, site, "/t", exclude=["/about"]).records == 2
    assert [(row["author"], row["version"]) for row in corpus.export()][10:] == [("Reader11", 1), ("Reader10", 2)]


def test_a_long_thread_is_no_trap(local, site):
    site.routes |= thread("/t", [post(number, prose(number, 25) + ".") for number in range(120)])
    assert crawled(local, site, "/t", exclude=["/u", "/about"]).records == 120


def test_the_daily_job_finds_a_mass_posted_review_but_no_quotation_and_no_page(local, site):
    quoting = f"<blockquote>{REVIEW}</blockquote><p>{prose('reply', 25)}.</p>"
    site.routes |= thread("/a", [post(1, REVIEW), post(2, quoting), post(3, prose(3, 25))])
    site.routes |= thread("/b", [post(4, prose(4, 25)), post(5, REVIEW), post(6, prose(6, 25))])
    starts = [f"{site.url}/a", f"{site.url}/b"]
    add_site(local.database, "shop", build_request(starts, records=True, allow_private=True, delay=0, max_depth=0))
    assert local.run().stages["crawl"]["records"] == 6
    assert [(m.copy.url, m.source.url) for m in local.matches()] == [(f"{site.url}/b#p9005", f"{site.url}/a#p9001")]
    assert [len(group.members) for group in local.groups()] == [2]


@pytest.mark.parametrize(
    ("first", "later", "other"),
    [
        ("/view?t=7", "/view?t=7&start=20&sort=new", "/view?t=8"),
        ("/threads/flour.77/", "/threads/flour.77/page-2", "/threads/flour.78/"),
        ("/2024/flour/", "/2024/flour/comment-page-2/", "/2024/salt/"),
        ("/thread-47110-1-1.html", "/thread-47110-2-1.html", "/thread-47111-1-1.html"),
        ("/t/flour/47110", "/t/flour/47110/21", "/t/flour/47111"),
        ("/news/2024/5", "/news/2024/5?page=2", "/news/2024/6"),
    ],
)
def test_a_threads_pages_share_an_address_that_other_threads_lack(first, later, other):
    assert thread_key(f"http://example.org{first}") == thread_key(f"https://www.example.org{later}")
    assert thread_key(f"http://example.org{first}") != thread_key(f"http://example.org{other}")


def test_records_of_two_threads_that_share_an_anchor_are_separate_documents(corpus, site):
    for path in ("/ann/t", "/bo/t"):
        site.routes |= thread(path, [post(n, f"{prose(n, 25)}.").replace("Reader", path[1:3]) for n in range(4)])
    for path in ("/ann/t", "/bo/t", "/bo/t"):
        crawled(corpus, site, path, max_pages=1, afresh=True)
    corpus.run()
    assert ([row["version"] for row in corpus.export()], len(list(corpus.matches()))) == ([1] * 8, 4)


def test_a_date_that_is_only_so_many_years_ago_is_not_stored(corpus, site):
    posts = [post(n, f"{prose(n, 25)}.").replace(f"2024-03-0{n + 1} 10:0{n}", f"{n + 2} years ago") for n in range(3)]
    site.routes |= thread("/t", [*posts, post(3, f"{prose(3, 25)}.")])
    crawled(corpus, site, "/t", max_pages=1)
    assert [row["published"] for row in corpus.export()] == [None, None, None, "2024-03-04T10:03:00-00:00"]
