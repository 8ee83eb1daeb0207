import pytest

from simlib.pipeline.articles import MANY_FILES
from tests.samples import EN, ZH

PAGE = f"<title>图书馆</title><h1>图书馆</h1><div>2019年5月8日 作者：李明</div><p>{ZH}</p>"


@pytest.mark.parametrize(("name", "encoding"), [("a.html", "utf-8"), ("A.HTM", "gbk"), ("view.php", "utf-16")])
def test_a_page_gives_its_article_however_it_was_saved(simlib, saved, name, encoding):
    saved(name, PAGE, encoding)
    outcome = simlib("extract", "article", name, "--json")
    expected = {"file": name, "title": "图书馆", "text": ZH, "author": "李明", "published": "2019-05-08"}
    assert (outcome.status, outcome.rows) == (0, [expected])


def test_what_can_t_be_read_is_named_and_the_rest_is_read(simlib, saved, tmp_path):
    saved("site/a.html", "<div>" * 10_000)
    saved("site/b.pdf", "%PDF")
    saved("site/c.html", PAGE)
    saved("site/d.css", "p {}")
    (tmp_path / "site/e.html").symlink_to("gone")
    outcome = simlib("extract", "article", "site", "--json")
    assert (outcome.status, [row["text"] for row in outcome.rows], outcome.err.count("\n")) == (3, [ZH], 3)
    assert "a.html: is nested too deeply" in outcome.err
    assert "b.pdf: is a .pdf file, not a web page" in outcome.err


def test_a_wrong_path_stops_the_command_before_it_reads(simlib, saved):
    outcome = simlib("extract", "article", saved("a.html", PAGE), "gone.html")
    assert (outcome.status, outcome.out) == (2, "")


def test_a_page_can_t_restyle_the_terminal(simlib, saved):
    saved("a.html", f"<title>A\x1b[2J</title><p>{EN}\u202e</p>")
    assert simlib("extract", "article", "a.html").out == f"File: a.html\nTitle: A<U+001B>[2J\n\n{EN}<U+202E>\n"


def test_many_pages_come_out_in_order(simlib, saved):
    texts = [f"Page {number}." for number in range(MANY_FILES + 1)]
    for number, text in enumerate(texts):
        saved(f"site/{number:04}.html", f"<p>{text}</p>")
    assert [row["text"] for row in simlib("extract", "article", "site", "--json").rows] == texts
