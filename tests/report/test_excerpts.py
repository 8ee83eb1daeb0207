"""A report that can be mailed holds the matched passages with some context, and no whole source."""

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simlib
from simlib.check import kept_reports
from simlib.cli.main import main
from simlib.report.excerpts import find_omissions, size_contexts, source_spans
from simlib.web import backlog
from simlib.web.access_policy import AccessPolicy
from simlib.web.airflow_checks import check_submitted
from tests.report.reports import report, source
from tests.report.test_stretches import LENGTH, at, spans
from tests.samples import han, prose, words
from tests.web.servers import running

BEFORE, AFTER = [f"before{number}x" for number in range(80)], [f"after{number}x" for number in range(80)]
SOURCE, DRAFT = " ".join([*BEFORE, prose("copied"), *AFTER]), f"{prose('own')} {prose('copied')}"
ROW = {"id": "source", "text": SOURCE, "published": "2020-01-01"}


def assert_excerpted(page):
    """Anywhere in the file, be it text, an attribute or a script."""
    shown = [word for word in (*BEFORE, *AFTER) if word in page]
    assert {*BEFORE[-10:], *AFTER[:10]} <= set(shown) <= {*BEFORE[-25:], *AFTER[:25]}
    assert page.count(prose("copied")) == 2 and "characters not shown" in page


@pytest.mark.parametrize("command", [["check", "draft.txt"], ["compare", "draft.txt", "source.txt"]])
def test_a_commands_html_report_holds_passages_in_context_and_no_whole_source(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "draft.txt").write_text(DRAFT)
    (tmp_path / "source.txt").write_text(SOURCE)
    assert main(["ingest", "source.txt"]) == main([*command, "--html", "out.html"]) == 0
    assert_excerpted(page := (tmp_path / "out.html").read_text())
    assert prose("own") in page


def test_airflows_report_and_a_stored_copys_hold_no_whole_source(corpus):
    corpus.ingest([ROW])
    check_submitted(corpus, "run", AccessPolicy(), DRAFT, None, None)
    assert_excerpted(simlib.to_html(kept_reports.load_reports(corpus.database, "run")))
    corpus.ingest([{"id": "copy", "text": DRAFT}])
    backlog.match_pending(corpus)
    assert_excerpted(simlib.to_html(corpus.report(next(corpus.matches()).copy.number)))


def test_the_server_shows_a_whole_source_only_on_the_screen(url, browser_page):
    with running(database_url=url) as server:
        server.corpus.ingest([ROW])
        address = server.client.post("/", data={"text": DRAFT}).headers["location"]
        server.corpus.ingest([{"id": "copy", "text": DRAFT}])
        backlog.match_pending(server.corpus)
        stored = f"/reports/{next(server.corpus.matches()).copy.number}"
        for download in (address, address.removesuffix("/0"), stored):
            assert_excerpted(server.client.get(f"{download}/html").text)
        browser_page.set_extra_http_headers(dict(server.client.headers))
        browser_page.goto(server.url + address)
        pane = browser_page.locator(".source .text")
        assert pane.inner_text() == SOURCE
        browser_page.emulate_media(media="print")
        assert BEFORE[-1] in pane.inner_text() and BEFORE[-26] not in pane.inner_text()


def test_a_folders_page_holds_excerpts_of_both_sides_and_nothing_of_a_text_in_no_pair():
    essays = {"ann": SOURCE, "bo": f"{prose('bo', 300)} {prose('copied')}", "cy": prose("cy")}
    page = simlib.to_html(simlib.compare_all([{"id": id, "text": text} for id, text in essays.items()]))
    assert_excerpted(page)
    assert not [word for word in (*words("bo", 300)[:20], *words("cy", 20)) if f"{word} " in page]


@pytest.mark.parametrize(("copied", "rest"), [(prose(1), " ".join(AFTER[:12])), (han(1), han(2, 30))], ids=["en", "zh"])
def test_most_of_a_short_sources_own_text_is_left_out(copied, rest):
    page = simlib.to_html(simlib.compare(copied, f"{copied} {rest}", source_texts=True))
    assert rest[: len(rest) // 5] in page and rest[: len(rest) // 2] not in page and rest[-8:] not in page


def test_the_reports_of_a_batch_do_not_add_up_to_a_whole_source(corpus):
    own = [[f"own{part}x{number}x" for number in range(20)] for part in range(10)]
    corpus.ingest([{"text": " ".join(f"{prose(part)} {' '.join(own[part])}" for part in range(10))}])
    page = simlib.to_html(list(corpus.check_all([prose(part) for part in range(10)], source_texts=True)))
    assert len(lxml.html.fromstring(page).find_class("source")) == 10
    assert 0 < sum(word in page for part in own for word in part) <= 200 / 3


@given(st.text("ab 图", min_size=LENGTH, max_size=LENGTH), st.lists(spans, max_size=3))
def test_passages_are_never_omitted_and_two_thirds_of_the_rest_is(text, batch):
    sources = [source([at(text, *span) for span in copied], text) for copied in batch]
    contexts, matched, shown = size_contexts(report("", [each]) for each in sources), set(), set()
    for each in sources:
        own = {offset for span in source_spans(each) for offset in range(*span)}
        hidden = {
            offset for span in find_omissions(text, source_spans(each), contexts[text]) for offset in range(*span)
        }
        assert not own & hidden
        matched, shown = matched | own, shown | set(range(LENGTH)) - hidden
    assert 3 * sum(text[offset] != " " for offset in shown - matched) <= LENGTH - len(matched)
