"""The four kinds are kept apart, and a report says how it was made."""

import lxml.html
import pytest

import simlib
from simlib.align.kinds import PASSAGE_KINDS
from simlib.check.results import MethodResult, Passage
from simlib.report.terminal import print_report
from tests.report.reports import report, source
from tests.report.test_terminal import printed
from tests.report.test_wording import everywhere, in_full
from tests.samples import EN

SIDES = {
    "verbatim": (EN, EN),
    "edited": ("Rye needs a cooler oven than wheat does.", "Rye needs a much cooler oven than wheat."),
    "paraphrased": ("Ovens are <b>heated</b> by the apprentice.", "An apprentice heats each oven."),
    "translated": ("Marlowe opened the shop in 1987.", "Marlowe 在1987年开了这家店。"),
}
BY_WORDS = [MethodResult("fingerprints", "used", 7), MethodResult("rewording", "used", 7)]


def of_every_kind(**fields):
    text, other = (" ".join(side) for side in zip(*SIDES.values(), strict=True))
    passages = [
        Passage(kind, text.index(a), text.index(a) + len(a), a, other.index(b), other.index(b) + len(b), b, False)
        for kind, (a, b) in SIDES.items()
    ]
    shares = dict(zip(PASSAGE_KINDS, [0.4, 0.3, 0.2, 0.1], strict=True))
    return report(text, [source(passages, other)], score=1.0, shares=shares, **fields)


@everywhere
def test_each_kind_has_its_share_of_the_score(shown):
    output = shown(of_every_kind())
    assert all(share in output for share in ["40% verbatim", "30% edited", "20% paraphrased", "10% translated"])


def test_each_kind_has_a_colour_and_a_label_in_the_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    output = printed(print_report, of_every_kind(), True, "standard")
    assert len({output[output.index(text) - 5 :][:5] for text, _ in SIDES.values()}) == 4
    assert all(f"[[1 {kind}: " in output for kind in PASSAGE_KINDS[1:])


def test_each_kind_has_a_colour_and_a_line_of_its_own_in_a_browser(browser_page):
    browser_page.set_content(simlib.to_html(of_every_kind()))
    for style in ("color", "textDecorationStyle"):
        read = f"all => all.map(each => getComputedStyle(each).{style})"
        looks = browser_page.locator(".document mark").evaluate_all(read)
        assert len(set(looks)) == 4
        assert browser_page.locator(".legend [data-kind]").evaluate_all(read) == looks


def test_the_page_shows_the_words_that_reworded_sides_have_in_common():
    rows = lxml.html.fromstring(simlib.to_html(of_every_kind())).find_class("counterparts")
    assert [tuple(side.text_content() for side in row.xpath("div/p")) for row in rows] == list(SIDES.values())[2:]
    assert [[side.xpath("b/text()") for side in row.xpath("div/p")] for row in rows] == [
        [["Ovens", "heated", "apprentice"], ["apprentice heats", "oven"]],
        [["Marlowe", "1987"], ["Marlowe", "1987"]],
    ]


def test_the_terminal_shows_them_side_by_side_and_a_pipe_one_under_the_other():
    own, other = "*Ovens* are <b>*heated*</b> by the *apprentice*.", "An *apprentice heats* each *oven*."
    lines = printed(print_report, of_every_kind(), terminal=True).splitlines()
    assert any(own in line and other in line for line in lines)
    assert f"  This document: {own}\n  Source 1: {other}\n" in printed(print_report, of_every_kind())


@in_full
def test_a_translation_is_said_to_be_found_by_a_model(shown):
    assert shown(of_every_kind()).count("A language model found this") == 1


@everywhere
def test_a_report_says_how_much_each_method_covers(shown):
    output = shown(report(methods=[*BY_WORDS, MethodResult("embeddings", "partial", 3, "4 documents wait")]))
    assert "fingerprints (7 of 7 documents), rewording (7 of 7 documents), embeddings (3 of 7 documents)" in output
    assert "4 documents wait" in output
    assert "not looked for" not in output


@everywhere
@pytest.mark.parametrize(("scope", "how"), [("corpus", "simlib semantic enable"), ("comparison", "--semantic")])
def test_without_embeddings_it_says_how_to_find_translations(shown, scope, how):
    output = shown(report(methods=BY_WORDS, scope=scope))
    assert "Translations were not looked for" in output
    assert how in output
