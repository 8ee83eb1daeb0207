"""An editor's work in Chromium, in both languages."""

from urllib.parse import unquote

import pytest

from tests.services import need_browser
from tests.web.sample_texts import ARCHIVE, DRAFTS
from tests.web.servers import running

LABELS = {
    "en": ("Paste a text", "Check", "Quotations", "Document", "Search", "Delete", "can't be read", "private address"),
    "zh": ("粘贴文本", "查重", "引文", "文档", "搜索", "删除", "无法读取", "内网地址"),
}
WORDS = {
    language: dict(
        zip(("paste", "check", "quotations", "name", "search", "delete", "unread", "private"), labels, strict=True)
    )
    for language, labels in LABELS.items()
}
both = pytest.mark.parametrize("language", WORDS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running(database_url=f"sqlite:///{tmp_path_factory.mktemp('pages')}/web.db") as server:
        server.corpus.ingest(ARCHIVE, collection="archive")
        yield server


@pytest.fixture(scope="module")
def browser():
    chromium = need_browser()
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)  # A first upload starts a process, which may have kernels to compile.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(browser, site):
    """Opens the first page. No script may fail, break the policy, or load from elsewhere."""
    pages, faults = [], []

    def opened(language, width=1200, **options):
        pages.append(page := browser.new_page(locale=language, viewport={"width": width, "height": 700}, **options))
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.goto(f"{site.url}/sign-in?token={site.token}")
        return page

    yield opened
    for page in pages:
        page.context.close()
    assert not faults


def button(page, language, word):
    return page.get_by_role("button", name=WORDS[language][word], exact=True)


def pasted(page, language):
    page.get_by_label(WORDS[language]["paste"]).fill(DRAFTS[language])
    button(page, language, "check").click()
    page.wait_for_url("**/checks/**")
    return page.locator(".verdict .score")


@both
def test_ticking_off_rescores_in_place_and_keeps_focus_and_scroll(visit, site, expect, language):
    def expected(**options):
        return f"{site.corpus.check(DRAFTS[language], **options).score:.0%}"

    page = visit(language, width=375)
    expect(score := pasted(page, language)).to_have_text(expected())
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    box = page.get_by_label(WORDS[language]["quotations"])
    box.focus()
    top = box.bounding_box()["y"]
    page.keyboard.press("Space")
    expect(score).to_have_text(without := expected(exclude=["quotations"]))
    expect(page.locator(".outcome")).to_contain_text(without)
    expect(box).to_be_focused()
    assert without != expected()
    assert box.bounding_box()["y"] == pytest.approx(top, abs=2)

    (source := page.locator("[name=source]").first).check()
    less = expected(exclude=["quotations"], exclude_sources=[unquote(source.get_attribute("value"))])
    assert less != without
    expect(score).to_have_text(less)
    with page.expect_download() as download:
        page.locator(".toolbar a.button").click()
    assert f">{less}</strong>" in download.value.path().read_text("utf-8")
    page.reload()
    expect(score).to_have_text(less)

    page.context.set_offline(True)
    box.click()
    expect(page.get_by_role("alert")).to_be_visible()
    expect(box).to_be_checked()


def test_the_keyboard_moves_from_passage_to_passage_and_print_shows_every_source(visit, expect):
    pasted(page := visit("en"), "en")
    for key, place, words in [("n", 1, "The ferry has"), ("n", 2, "Seawater enters"), ("p", 1, "The ferry has")]:
        page.keyboard.press(key)
        expect(page.locator(".document mark:focus")).to_contain_text(words)
        expect(counterpart := page.locator(".source.open mark.current")).to_contain_text(words)
        expect(counterpart).to_be_in_viewport()
        expect(page.locator(".place")).to_have_text(f"{place} / 4")
    page.emulate_media(media="print")
    assert page.locator(".source:visible").count() == 3
    assert not page.locator("nav:visible, form:visible, .stepper:visible").count()


def test_exclusions_work_without_javascript(visit):
    score = pasted(page := visit("en", java_script_enabled=False), "en")
    before = score.inner_text()
    page.get_by_label("Quotations").check()
    page.get_by_role("button", name="Update the score").click()
    page.wait_for_url("**exclude=quotations")
    assert score.inner_text() != before


@both
def test_uploaded_files_give_a_table_that_sorts(visit, expect, language):
    files = {"a.txt": "Nothing here is taken from anywhere.", "b.txt": DRAFTS[language], "c.doc": "old"}
    page = visit(language)
    page.set_input_files("[type=file]", [{"name": n, "mimeType": "", "buffer": t.encode()} for n, t in files.items()])
    button(page, language, "check").click()
    expect(names := page.locator("tbody a")).to_have_text(["b.txt", "a.txt", "c.doc"])
    expect(page.locator("tbody tr").last).to_contain_text(WORDS[language]["unread"])
    page.locator("thead").get_by_role("link", name=WORDS[language]["name"]).click()
    expect(names).to_have_text(["a.txt", "b.txt", "c.doc"])
    names.nth(1).click()
    expect(page.locator(".sources li")).to_have_count(3)


@both
def test_a_refusal_costs_neither_the_text_nor_a_dropped_file(visit, site, expect, language):
    page = visit(language)
    page.fill("textarea", "my text")
    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['x'], 'a.txt')); return d }"
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    button(page, language, "check").click()
    expect(page.get_by_role("alert")).to_be_focused()
    assert (page.input_value("textarea"), page.input_value("[type=file]")[-5:]) == ("my text", "a.txt")
    page.click("[data-clear]")
    page.fill("textarea", "")
    page.fill("[name=url]", site.url)
    button(page, language, "check").click()
    expect(page.get_by_role("alert")).to_contain_text(WORDS[language]["private"])


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("en", "The beekeeper moved her hives to the heather.", "beekeeper"),
        ("zh", "养蜂人把蜂箱搬到了油菜花田边。", "蜂箱"),
    ],
)
def test_a_document_is_added_found_and_deleted(visit, site, expect, language, text, query):
    page = visit(language)
    page.goto(f"{site.url}/documents/add")
    page.fill("textarea", text)
    page.click(".button.main")
    expect(page.locator(".done")).to_be_visible()
    page.get_by_role("link", name=WORDS[language]["search"]).click()
    page.get_by_role("searchbox").fill(query)
    button(page, language, "search").click()
    expect(page.locator(".excerpt mark")).to_have_text(query)
    page.get_by_role("link", name=text).click()
    page.get_by_role("link", name=WORDS[language]["delete"]).click()
    assert site.corpus.status().documents == len(ARCHIVE) + 1
    button(page, language, "delete").click()
    expect(page.locator(".done")).to_be_visible()
    assert site.corpus.status().documents == len(ARCHIVE)
