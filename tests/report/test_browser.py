from simlib.report.html import render
from tests.report.reports import FILLER, passage, report, source
from tests.samples import EN, ZH

IN_VIEW = """mark => {
    const box = mark.getClientRects()[0];
    return mark.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
}"""


def show(page, tmp_path, document):
    path = tmp_path / "report.html"
    path.write_text(render([document]), encoding="utf-8")
    page.goto(path.as_uri())


def test_a_click_on_a_passage_shows_its_counterpart_and_enter_leads_back(browser_page, tmp_path):
    text = f"🎉𠮷\0\r\n{ZH}{FILLER * 100}{EN}"
    far_down = f"🎉\0\r\n{FILLER * 200}{EN}{FILLER * 200}"
    sources = [source([passage(text, ZH, ZH)], ZH), source([passage(text, far_down, EN)], far_down)]
    show(browser_page, tmp_path, report(text, sources))
    copied = browser_page.locator(".document mark", has_text=EN)

    copied.click()
    counterpart = browser_page.locator(".source:visible mark.current")
    assert counterpart.text_content() == EN
    assert counterpart.evaluate(IN_VIEW)

    browser_page.locator(".document .text").evaluate("text => text.scrollTop = 0")
    assert not copied.evaluate(IN_VIEW)
    browser_page.keyboard.press("Enter")
    assert copied.evaluate(IN_VIEW)


def test_choosing_a_source_shows_its_passages_even_under_a_better_source(browser_page, tmp_path):
    sources = [source([passage(EN, EN, EN)], EN), source([passage(EN, EN, "a damp sack", "edited")], EN)]
    show(browser_page, tmp_path, report(EN, sources))
    shown = browser_page.locator(".document mark:not([data-shown=''])")

    browser_page.locator(".sources button").nth(1).click()
    assert shown.all_text_contents() == ["a damp sack"]
    assert shown.get_attribute("data-label") == "2 edited"
    assert browser_page.locator(".source:visible mark").all_text_contents() == ["a damp sack"]

    browser_page.get_by_text("Show all sources").click()
    assert "".join(shown.all_text_contents()) == EN

    browser_page.locator(".source:visible mark").click()
    assert shown.all_text_contents() == ["a damp sack"]
