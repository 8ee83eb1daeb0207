import csv
import io
import json
import os

import pytest

from simlib.readers.articles import MANY_FILES
from tests.extract.records import threads
from tests.samples import EN, ZH
from tests.services import need_browser
from tests.sites import Site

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


def texts_of(outcome):
    return [[record["text"] for record in row["records"]] for row in outcome.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_thread_gives_its_records_however_it_was_saved(simlib, saved, encoding):
    saved("a.php", threads.filled(threads.HAN_FORUM, 5, threads.HAN_NAMES, threads.HAN_TEXTS), encoding)
    outcome = simlib("extract", "records", "a.php", "--json")
    assert (outcome.status, outcome.rows[0]["file"], texts_of(outcome)) == (0, "a.php", [threads.HAN_TEXTS])


def test_a_page_without_records_is_no_problem_but_one_past_a_limit_is(simlib, saved):
    outcome = simlib("extract", "records", saved("a.html", "<div>" * 600), saved("b.html", PAGE), "--json")
    assert (outcome.status, texts_of(outcome)) == (3, [[]])
    assert "a.html: is nested more than 512 levels deep" in outcome.err


def test_relative_dates_count_from_when_the_page_was_saved(simlib, saved):
    path = saved("a.html", threads.forum("byline below").replace("May 11, 2024 10:30 am", "3 days ago"))
    os.utime(path, (threads.NOW.timestamp(),) * 2)
    assert simlib("extract", "records", path, "--json").rows[0]["records"][0]["published"] == "2024-05-17"


def test_records_stay_text_in_a_spreadsheet_and_a_terminal(simlib, saved):
    path = saved("a.html", threads.blog(threads.comment(0, text="=1+1, \x1b[2J") + threads.comment(1)))
    rows = csv.DictReader(io.StringIO(simlib("extract", "records", path, "--csv").out.removeprefix("\ufeff")))
    assert [row["text"] for row in rows] == ["'=1+1, \x1b[2J", threads.TEXTS[1]]
    assert "    =1+1, <U+001B>[2J\n" in simlib("extract", "records", path).out


def test_a_url_is_fetched_and_with_render_its_scripts_fill_it_in(simlib):
    need_browser()
    script = f"<body><script>document.body.innerHTML = {json.dumps(threads.forum('byline below'))}</script>"
    with Site({"/plain": threads.forum("byline below"), "/app": script}) as site:
        plain = simlib("extract", "records", f"{site.url}/plain", f"{site.url}/app", f"{site.url}/gone", "--json")
        rendered = simlib("extract", "records", f"{site.url}/app", "--render", "--json")
    assert (plain.status, texts_of(plain), texts_of(rendered)) == (3, [threads.TEXTS, []], [threads.TEXTS])


def test_the_outlined_page_shows_each_field_and_runs_and_loads_nothing(simlib, saved, tmp_path):
    chromium = need_browser()
    from playwright.sync_api import sync_playwright

    with Site() as site, sync_playwright() as playwright:
        active = f"""<script>document.body.remove()</script><meta http-equiv=refresh content="0;{site.url}">
            <link rel=stylesheet href={site.url}/a>
            <style>@import "{site.url}/b"; p {{background: url({site.url}/c)}}</style>
            <img src={site.url}/d onerror="document.body.remove()"><iframe src={site.url}/e></iframe>
            <form action={site.url}><input></form><p>\x01"></iframe></p>"""
        path = saved("a.html", threads.shop(lambda mark: "★" * mark + "☆" * (5 - mark)) + active)
        assert simlib("extract", "records", path, "--html", "out.html").status == 0
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((tmp_path / "out.html").as_uri())
        frame = page.frame_locator("iframe")
        frame.locator("[data-simlib=record]").last.wait_for()
        assert frame.locator("[data-simlib=author]").all_inner_texts() == threads.NAMES
        assert [frame.locator(f"[data-simlib={role}]").count() for role in ("title", "date", "rating")] == [5] * 3
        assert (frame.locator("script, form, input, [href], [src]").count(), site.paths) == (0, [])


def test_outlines_never_overwrite_a_page(simlib, saved):
    path = saved("a.html", PAGE)
    assert (simlib("extract", "records", "--html", path, saved("b.html", PAGE)).status, path.read_text()) == (2, PAGE)
