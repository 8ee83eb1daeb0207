import io
import time

import pytest
from rich.console import Console

from simlib.check.results import Exclusion, Passage
from simlib.report.terminal import print_report, print_summary
from simlib.text.flags import Flag
from simlib.text.printable import printable
from tests.report.reports import FILLER, UNCHECKED, copy_of, passage, report, saying_everywhere, source
from tests.samples import EN

# Several times what a busy machine needs, and far below what a quadratic step would take.
QUICK_SECONDS = 5


def printed(printer, subject, terminal=False, colours=None):
    console = Console(file=(out := io.StringIO()), width=400, force_terminal=terminal, color_system=colours)
    printer(subject, console)
    return out.getvalue()


@pytest.mark.parametrize("before", ["🎉🎉 𠮷 Notes. ", "one\0two ", "one\r\ntwo\r\n"])
def test_marks_sit_on_the_right_words_without_colour(before):
    assert f"[[1: {EN}]] The end." in printed(print_report, copy_of(EN, f"{before}{EN} The end."))


def test_passages_are_red_on_a_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert f"\x1b[31m{EN}\x1b[0m" in printed(print_report, copy_of(EN, FILLER + EN), True, "standard")


def test_the_best_source_wins_where_passages_overlap():
    text = "one two three"
    sources = [source([passage(text, text, "two three", "edited")]), source([passage(text, text, "one two")])]
    assert "[[2: one ]][[1 edited: two three]]" in printed(print_report, report(text, sources))


def test_disguises_and_left_out_text_show_at_their_places():
    flags = [Flag("hidden-characters", 0, 7), Flag("look-alike-letters", 10, 11)]
    document = report("ni\u200b\u200bght ba\u043aer said so", flags=flags, excluded=[Exclusion("quotation", 14, 21)])
    assert "ni<U+200B x2>ght ba{\u043a}er ((left out, quotation: said so))" in printed(print_report, document)


@pytest.mark.parametrize("terminal", [False, True])
def test_markup_and_emoji_codes_stay_text(terminal):
    words = "[bold]x[/oops]:smile:"
    assert printed(print_report, saying_everywhere(words), terminal).count(words) == 11
    assert printed(print_summary, [saying_everywhere(words)], terminal).count(words) == 7


@pytest.mark.parametrize("control", ["\x1b", "\x9b", "\x07", "\x08", "\r", "\u202e", "\u2066", "\ud800"])
def test_no_control_character_passes_through(control):
    document = saying_everywhere(f"a{control}[2Jb")
    assert control not in printed(print_report, document) + printed(print_summary, [document]) + printable(control)


def test_a_line_break_in_an_id_cannot_forge_a_row():
    assert "\n0%" not in printed(print_summary, [report(id="a\n0% checked b")])


def test_long_unmatched_stretches_are_elided():
    output = printed(print_report, copy_of(EN, FILLER * 20_000 + EN + FILLER * 20_000))
    assert EN in output
    assert output.count("characters not shown") == 2
    assert len(output) < 2_000


def test_a_million_characters_of_passages_print_quickly():
    text = (EN + " ") * 9_000
    starts = range(0, len(text), len(EN) + 1)
    passages = [Passage("verbatim", at, at + len(EN), EN, 0, len(EN), EN, False) for at in starts]
    started = time.process_time()
    output = printed(print_report, report(text, [source(passages)]), True, "standard")
    assert time.process_time() - started < QUICK_SECONDS
    assert output.count("[[1: ") == len(passages)


def test_a_summary_of_ten_thousand_is_quick_and_puts_the_highest_score_first():
    reports = [report(id=f"row-{n}", score=n / 10_000, sources=[source([])]) for n in range(10_000)]
    started = time.process_time()
    rows = printed(print_summary, [UNCHECKED, *reports], True, "standard").splitlines()
    assert time.process_time() - started < QUICK_SECONDS
    assert "row-9999" in rows[1]
    assert "scan.pdf" in rows[10_001]


def test_a_summary_of_nothing_says_so():
    assert "0 documents" in printed(print_summary, [])
