"""The pages as a browser without JavaScript uses them."""

import csv
import io
import json
import re
from urllib.parse import urljoin, urlsplit

import lxml.html
import pytest

from simlib.web.pages.refusals import CAUSES
from simlib.web.statuses import PUBLIC_CODES, STATUSES
from tests.sites import Site
from tests.sites import page as web_page
from tests.test_errors import codes_in
from tests.web.sample_texts import ARCHIVE, DRAFTS

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
MARKUP = """"'></textarea></title></option><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}%(x)s\u202e"""


@pytest.fixture
def site(server):
    server.client.follow_redirects = True
    return server


@pytest.fixture
def stocked(site):
    site.corpus.ingest(ARCHIVE, collection="archive")
    return site


def tree(answer, status=200):
    assert answer.status_code == status, answer.text
    return lxml.html.fromstring(answer.text)


def texts(page, path):
    return [" ".join(each.text_content().split()) for each in page.xpath(path)]


def score(page):
    return texts(page, "//*[@class='verdict']/strong")[0]


def press(site, page, label):
    return tree(site.client.post(page.xpath("//form[button=$label]/@action", label=label)[0]))


@pytest.mark.parametrize(
    ("header", "language"),
    [("zh-TW", "zh"), ("fr, en;q=0.5, zh-Hans;q=0.7", "zh"), ("en-GB,zh", "en"), ("zh;q=0", "en"), (";q=,*", "en")],
)
def test_the_language_follows_the_browser(site, header, language):
    assert tree(site.client.get("/search", headers={"Accept-Language": header})).get("lang") == language


def test_a_chosen_language_is_remembered_and_the_switch_keeps_the_query(site):
    [switch] = tree(site.client.get("/related?x=1", headers=CHINESE)).xpath("//a[@hreflang]/@href")
    assert switch == "?x=1&lang=en"
    site.client.get(f"/related{switch}")
    assert tree(site.client.get("/nowhere", headers=CHINESE), 404).get("lang") == "en"


def test_exclusions_change_the_score_and_the_download_but_not_what_is_kept(stocked):
    answer = stocked.client.post("/", data={"text": DRAFTS["en"]})
    ticked = tree(stocked.client.get(answer.url, params={"exclude": "quotations", "source": "salt"}))
    expected = stocked.corpus.check(DRAFTS["en"], exclude=["quotations"], exclude_sources=["salt"])
    assert score(tree(answer)) != score(ticked) == f"{expected.score:.0%}"
    assert ticked.xpath("//input[@checked]/@value") == ["quotations", "salt"]
    download = stocked.client.get(ticked.xpath("//a[.='Download HTML']/@href")[0], headers=CHINESE)
    assert download.headers["content-disposition"].startswith("attachment")
    assert (score(tree(download)), tree(download).get("lang")) == (score(ticked), "zh")
    assert score(tree(stocked.client.get(answer.url))) == score(tree(answer))


def test_an_added_draft_keeps_its_date_and_is_not_its_own_source_when_scored_again(stocked):
    row = json.dumps({"id": "mine", "text": DRAFTS["en"], "published": "2025-02-03"})
    answer = stocked.client.post("/", files={"file": ("drafts.jsonl", row)})
    before = tree(stocked.client.get(answer.url, params={"exclude": "references"}))
    press(stocked, before, "Add to the corpus")
    assert score(tree(stocked.client.get(answer.url, params={"exclude": "references"}))) == score(before) != "100%"
    assert [(each["title"], each["published"]) for each in stocked.corpus.export("default")] == [("mine", "2025-02-03")]


def test_a_draft_is_added_only_by_its_button_and_its_report_can_be_deleted(stocked):
    answer = stocked.client.post("/", data={"text": DRAFTS["zh"].replace("\n", "\r\n")})
    assert stocked.corpus.status().documents == len(ARCHIVE)
    assert "1 document is new" in press(stocked, tree(answer), "Add to the corpus").text_content()
    assert list(stocked.corpus.export())[-1]["text"] == DRAFTS["zh"]
    press(stocked, tree(answer), "Delete report")
    assert "This report is gone" in tree(stocked.client.get(answer.url), 404).text_content()


@pytest.mark.parametrize(
    ("path", "fields", "english", "chinese"),
    [
        ("/", {"text": " "}, "There is no text", "还没有内容"),
        ("/", {"text": "\nmine <b>\u202e", "url": "a.example"}, "Give only one", "只能提供一种"),
        ("/documents/add", {"text": "mine", "published": "soon"}, "“soon” is not a clear date", "无法识别日期“soon”"),
    ],
)
def test_bad_input_is_named_and_the_text_is_still_in_its_box(site, path, fields, english, chinese):
    for headers, words in (({}, english), (CHINESE, chinese)):
        page = tree(site.client.post(path, data=fields, headers=headers), 422)
        assert words in texts(page, "//*[@role='alert']")[0]
        assert page.xpath("//textarea")[0].text == f"\n{fields['text']}"  # A browser drops the first line break.


def test_an_empty_corpus_says_what_to_do(site):
    for path in ("/", "/documents", "/duplicates"):
        assert tree(site.client.get(path)).xpath("//main//a[@href='/documents/add']")
    assert "文库中没有其他文档" in site.client.post("/", data={"text": DRAFTS["zh"]}, headers=CHINESE).text


def test_every_refusal_of_the_server_has_its_words():
    raised = codes_in("SimlibError", 1) | codes_in("bad_request", 1)
    # The engine only adds to an answer, so a request that fails for it is told so in the engine's words.
    assert {"no_report"} <= raised - {"service_down"} <= set(STATUSES)
    assert {PUBLIC_CODES.get(code, code) for code in STATUSES} == set(CAUSES)


def test_a_wrong_token_is_named_and_the_right_one_leads_on(serve):
    client = serve(token="a-token-for-this-test").client
    [action] = tree(client.get("/matches", follow_redirects=True)).xpath("//main//form/@action")
    assert "访问令牌不正确" in tree(client.post(action, data={"token": "no"}, headers=CHINESE), 401).text_content()
    assert client.post(action, data={"token": "a-token-for-this-test"}, follow_redirects=True).url.path == "/matches"


def test_long_lists_are_paged(site):
    site.corpus.ingest([{"id": number, "text": f"Note {number}"} for number in range(60)])
    first = tree(site.client.get("/documents"))
    second = tree(site.client.get(first.xpath("//a[@rel='next']/@href")[0]))
    assert texts(first, "//li//h2") + texts(second, "//li//h2") == [str(number) for number in reversed(range(60))]
    assert not second.xpath("//a[@rel='next']")


def test_matches_are_found_on_request_and_can_be_marked_and_unmarked(stocked):
    stocked.corpus.ingest([ARCHIVE[0] | {"id": 7, "title": "Reprint", "published": "2025-01-01"}])
    page = press(stocked, tree(stocked.client.get("/matches")), "Match now")
    assert texts(page, "//dd/a") == ["Reprint", ARCHIVE[0]["title"]]
    assert score(tree(stocked.client.get(page.xpath("//a[.='Report']/@href")[0]))) == "100%"
    page = press(stocked, page, "Dismiss")
    assert not page.xpath("//dd")
    assert texts(tree(stocked.client.get("/matches?show=dismissed")), "//*[contains(@class, 'tag')]") == ["✕ Dismissed"]
    page = press(stocked, press(stocked, page, "Undo"), "Confirm")
    assert [match.review for match in stocked.corpus.matches()] == ["confirmed"]
    press(stocked, page, "Unmark")
    assert [match.review for match in stocked.corpus.matches()] == ["unreviewed"]
    groups = tree(stocked.client.get("/duplicates"))
    assert texts(groups, "//li[span='First']//a") == [ARCHIVE[0]["title"]]


def test_markup_in_every_field_stays_text_on_every_page_and_a_formula_in_csv(site):
    text, client = f"{MARKUP} {ARCHIVE[0]['text']} {MARKUP}", site.client
    row = {"text": text, "title": MARKUP, "author": MARKUP, "url": f"javascript:alert(1)//{MARKUP}"}
    site.corpus.ingest(
        [row | {"id": f"{MARKUP}\n"}, row | {"id": 2, "url": f"http://a.example/{MARKUP}"}], collection=MARKUP
    )
    site.corpus.ingest(ARCHIVE[1:2])
    site.corpus.run()
    files = [("file", (name, text.encode())) for name in (f"{MARKUP}.txt", "=1+1.txt", f"{MARKUP}.doc")]
    fields = dict.fromkeys(("text", "title", "published", "collection"), MARKUP)
    waiting = [
        batch := client.post("/", files=files),
        single := client.post("/", data={"text": text}),
        client.get(single.url, params={"source": [MARKUP, *tree(single).xpath("//input[@name='source']/@value")]}),
        client.post("/", data={"url": f"javascript:{MARKUP}"}),
        client.post("/", files=files[-1:]),
        client.post("/related", data={"text": text}),
        client.post("/documents/add", data=fields),
        client.post("/documents/add", files=files),
        client.get("/search", params={"q": f"{MARKUP} ferry", MARKUP: MARKUP}),
        client.get("/search", params={"q": ARCHIVE[0]["text"].split("\n\n")[1]}),
        client.get("/documents", params={"collection": f"{MARKUP}?"}),
    ]
    assert waiting[2].text.count("excluded source")  # An id with a line break has been through a form's value.
    seen, showing = set(), set()
    while waiting:
        answer = waiting.pop()
        assert answer.status_code < 500, answer.url
        page = lxml.html.fromstring(answer.text)
        assert not page.xpath("//img | //*[@onerror] | //script[contains(., 'alert(1)')]"), answer.url
        assert "\u202e" not in "".join(page.xpath("//body//text()[not(parent::textarea)]")), answer.url
        assert not [link for link in page.xpath("//@href | //@action") if "script" in urlsplit(link).scheme]
        if MARKUP[:-1] in page.text_content():
            showing.add(re.sub(r"/[\w-]{32}|/\d+", "/_", answer.url.path))
        for link in page.xpath("//a[not(@hreflang)]/@href"):
            address = urljoin(str(answer.url), link).partition("#")[0]
            if address.startswith(site.url) and address not in seen and not address.endswith("csv"):
                seen.add(address)
                waiting.append(linked := client.get(address))
                assert linked.is_success or linked.url == answer.url, address
    kinds = "/ /checks/_ /checks/_/_ /checks/_/_/html /checks/_/html /documents /documents/add /documents/_"
    kinds += " /documents/_/delete /duplicates /matches /related /reports/_ /reports/_/html /search"
    assert showing == set(kinds.split())

    rows = csv.reader(io.StringIO(client.get(f"{batch.url}/csv").content.decode("utf-8-sig")))
    cells = [cell for row in rows for cell in row]
    assert "'=1+1.txt" in cells and "=1+1.txt" not in cells


def test_a_checked_web_page_is_added_under_its_address(stocked, serve):
    with Site({"/a": web_page(ARCHIVE[0]["text"])}) as web:
        url, other = f"{web.url}/a", serve(private_hosts=[urlsplit(web.url).netloc])
        page = tree(other.client.post("/", data={"url": url}, follow_redirects=True))
    assert texts(page, "//*[@class='sources']//*[@class='name']")[0].startswith(ARCHIVE[0]["title"])
    press(other, page, "Add to the corpus")
    assert list(other.corpus.export())[-1]["url"] == url
