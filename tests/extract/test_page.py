import pytest

from simlib.extract.links import Link
from simlib.extract.page import read_page
from tests.extract.pages import MENU, page, paragraphs, teasers
from tests.samples import EN, ZH

DATED_LINKS = "".join(f'<li><a href="/{n}">关于图书馆开放时间的第{n}号通知</a> 2019-05-0{n}</li>' for n in range(1, 9))
LINKED_PROSE = " and ".join(f'<a href="/{n}">the kingdom number {n}</a>' for n in range(40)) + "."


@pytest.mark.parametrize(
    "body",
    [
        "<p>Hi</p>",
        f"{MENU}<div><h1>Bread</h1><p>The bakery is closed today.</p></div>{teasers(6)}",
        f"{MENU}<h1>Bread</h1><div>2019-05-08 10:20</div><p>图书馆今日闭馆。</p><ul>{DATED_LINKS}</ul>",
        f"<h1>Bread</h1><p>{LINKED_PROSE}</p><h2>See also</h2>{MENU}",
        f"{MENU}<div><h1>Bread</h1>{paragraphs()}{teasers(10)}</div>",
        f"<nav>{MENU}</nav><p>{ZH}</p>",
    ],
)
def test_short_and_link_rich_articles_are_articles(body):
    assert read_page(page(body, "<title>Bread</title>")).is_article


@pytest.mark.parametrize(
    "body",
    [
        "",
        MENU,
        f"<h1>Bread</h1><p>Welcome to our site.</p>{MENU}",
        f"<h1>Bread</h1><ul>{DATED_LINKS}</ul><div>版权所有 晨报网</div>",
        f"<h1>Bread</h1><p>10 results.</p>{teasers(10)}",
        f"<nav>{MENU}</nav><h1>Bread</h1>{teasers(5, EN * 3)}",
        f"<nav>{MENU}</nav>{teasers(3)}",
        '<h1>Bread</h1><a href="?month=2">Next month</a>',
    ],
)
def test_listings_and_empty_pages_are_not_articles(body):
    assert not read_page(page(body, "<title>Bread</title>")).is_article


def test_every_link_is_given_as_written_and_in_order():
    body = '<nav><A HREF="../a?x=1&amp;y">A</A></nav><a name="top"></a><map><area href="b"></map>'
    body += '<iframe src="c"></iframe><a href="d" rel="ugc NoFollow">D</a>'
    expected = [Link(href, "", "", href == "d") for href in ("../a?x=1&y", "b", "c", "d")]
    assert read_page(page(body)).links == expected
    assert [link.href for link in read_page('<frameset><frame src="a"><frame src="b"></frameset>').links] == ["a", "b"]


def test_a_link_s_context_is_the_text_on_each_side():
    body = f'<p>{EN} Try <a href="a">rye\n <b>flour</b></a> first. {EN}</p><a href="b"><img alt="Oven"></a>'
    rye, oven = read_page(page(body), link_context=True).links
    assert (rye.anchor, oven.anchor) == ("rye flour", "Oven")
    assert "Try rye flour first." in rye.context
    assert 140 < len(rye.context) < 170


def test_the_head_s_directions_are_read():
    head = '<base href="/x/"><link rel="Canonical" href="a"><meta http-equiv="Refresh" content="0; URL=\'b?c=1\'">'
    head += '<link rel="alternate" type="application/atom+xml" href="feed"><link rel="alternate" href="en">'
    found = read_page(page("", head), "https://example.org/y")
    assert (found.base, found.canonical, found.refresh, found.feeds) == ("/x/", "a", "b?c=1", ["feed"])
    assert found.article.url == "https://example.org/x/a"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("ROBOTS", "NoIndex,follow", (True, False)),
        ("simlib", "none", (True, True)),
        ("robots", "nofollow, max-image-preview: none", (False, True)),
        ("otherbot", "noindex", (False, False)),
    ],
)
def test_meta_robots_is_read(name, content, expected):
    found = read_page(page("", f'<meta name="{name}" content="{content}">'))
    assert (found.noindex, found.nofollow) == expected
