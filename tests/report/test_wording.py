"""The terminal and the HTML page are held to the same statements."""

import io

import lxml.html
import pytest
from rich.console import Console

from simlib.check.results import CopiedWhole, Exclusion
from simlib.report.html import render
from simlib.report.terminal import print_report, print_summary
from simlib.text.flags import Flag
from tests.report.reports import UNCHECKED, passage, report, source
from tests.samples import EN


def in_terminal(one):
    print_report(one, Console(file=(out := io.StringIO())))
    return out.getvalue()


def in_summary(one):
    print_summary([one], Console(file=(out := io.StringIO())))
    return out.getvalue()


def in_html(one):
    return lxml.html.fromstring(render([one])).find(".//main").text_content()


in_full = pytest.mark.parametrize("shown", [in_terminal, in_html])
everywhere = pytest.mark.parametrize("shown", [in_terminal, in_summary, in_html])


@everywhere
def test_an_unchecked_document_never_looks_original(shown):
    output = shown(UNCHECKED)
    assert "Not checked: no text layer" in output
    assert not any(words in output for words in ["%", "none found", "Copied whole"])


@everywhere
def test_a_partial_report_says_what_was_missed(shown):
    assert "partly checked: page 2 is a scan" in shown(report(status="partial", reason="page 2 is a scan", score=0.0))


@everywhere
@pytest.mark.parametrize(("score", "words"), [(0.0, "0%"), (0.0001, "<1%"), (0.9999, ">99%"), (1.0, "100%")])
def test_only_nothing_is_0_percent_and_only_everything_is_100(shown, score, words):
    assert [word for word in shown(report(score=score)).split() if "%" in word] == [words]


@everywhere
def test_a_report_says_what_it_covers(shown):
    assert "the 7 documents of this corpus, not the web" in shown(report())
    assert "only the document compared with" in shown(report(scope="comparison", searched=1))


@in_full
def test_a_source_is_dated_by_publication_or_else_by_first_sight(shown):
    passages = [passage(EN, EN, EN)]
    dated = source(passages, published="2024-03-11", first_seen="2025-05-05T00:00:00Z")
    undated = source(passages, first_seen="2025-01-02T03:04:05Z", version=3)
    output = shown(report(EN, [dated, undated], order_uncertain=True))
    for words in ["published 2024-03-11", "first seen 2025-01-02 03:04 UTC", "version 3", "is uncertain"]:
        assert words in output
    assert "2025-05-05" not in output
    assert "version 1" not in output


@in_full
def test_whole_copies_flags_and_what_was_left_out_are_counted(shown):
    output = shown(
        report(
            EN,
            copied_whole=CopiedWhole(True, 1, 1, 2, 2),
            flags=[Flag("look-alike-letters", 0, 3)],
            excluded=[Exclusion("quotation", 10, 20), Exclusion("quotation", 15, 30)],
        )
    )
    assert "1 of 1 paragraph and 2 of 2 sentences; the entire article too" in output
    assert "look-alike letters in 1 place" in output
    assert "quotation (20 characters in 2 places)" in output
