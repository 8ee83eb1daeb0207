import lxml.html
import pytest

from simlib.check.results import Exclusion
from simlib.report.html import render
from simlib.text.flags import Flag
from tests.report.reports import FILLER, UNCHECKED, copy_of, passage, report, saying_everywhere, source
from tests.samples import EN, ZH


def parsed(*reports):
    return lxml.html.fromstring(render(reports))


def marked(page, side):
    return [mark.text_content() for pane in page.find_class(side) for mark in pane.iter("mark")]


def labels(page):
    return page.find_class("document")[0].xpath(".//@data-label")


def test_markup_in_any_field_stays_text():
    words = "\"'></title><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7 * 7 }}"
    page, harmless = parsed(*[saying_everywhere(words)] * 2), parsed(*[saying_everywhere("WORDS")] * 2)
    assert [(node.tag, node.keys()) for node in page.iter()] == [(node.tag, node.keys()) for node in harmless.iter()]
    assert page.text_content() == harmless.text_content().replace("WORDS", words)


@pytest.mark.parametrize(
    ("url", "linked"),
    [
        ('https://example.org/?a=1&b="2"', True),
        ("HTTP://example.org/新闻", True),
        ("javascript:alert(1)//https://example.org", False),
        ("data:text/html,x", False),
        ("//example.org", False),
        ("https://example.org/\u202egpj.exe", False),
    ],
)
def test_only_web_addresses_become_links(url, linked):
    assert parsed(report(EN, [source([], url=url)])).xpath("//@href") == [url] * linked


@pytest.mark.parametrize("before", ["🎉🎉 𠮷 Notes. ", "one\0two ", "one\r\ntwo\r\n", "<&> ", "\ud800 "])
def test_marks_sit_on_the_right_words_on_both_sides(before):
    page = parsed(copy_of(f"{before * 2}{EN} More.", f"{before}{EN} The end."))
    assert marked(page, "document") == marked(page, "source") == [EN]


def test_edited_passages_and_set_wording_are_labelled_in_words():
    text = f"{EN} {ZH}"
    passages = [passage(text, text, EN, "edited"), passage(text, text, ZH, boilerplate=True)]
    assert labels(parsed(report(text, [source(passages)]))) == ["1 edited", "1 set wording"]


def test_disguises_and_left_out_text_show_at_their_places():
    flags = [Flag("hidden-characters", 2, 3), Flag("look-alike-letters", 8, 9)]
    page = parsed(report("ni\u200bght b\u0430ker said so", flags=flags, excluded=[Exclusion("references", 13, 20)]))
    spans = page.find_class("text")[0]
    assert [span.text for span in spans] == [None, "\u0430", "said so"]
    assert "CYRILLIC SMALL LETTER A" in spans[1].get("title")
    assert labels(page) == ["U+200B", "left out, references"]


def test_a_very_long_source_is_cut_to_the_passage_in_context():
    page = parsed(copy_of(FILLER * 22_000 + EN, EN))
    assert marked(page, "source") == [EN]
    assert len(page.find_class("elision")) == 1
    assert 300 < len(page.find_class("source")[0].text_content()) < 600


def test_the_summary_links_to_each_report_highest_score_first():
    page = parsed(UNCHECKED, report(id="low", score=0.0), report(id="high", score=0.9))
    links = page.xpath("//table//a")
    assert [link.text for link in links] == ["high", "low", "scan.pdf"]
    for link in links:
        assert page.get_element_by_id(link.get("href")[1:]).findtext(".//h1") == link.text


def test_the_page_loads_nothing():
    page = parsed(copy_of(EN, EN))
    assert page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")[0].startswith("default-src 'none'")
    assert not page.xpath("//@src | //link")
