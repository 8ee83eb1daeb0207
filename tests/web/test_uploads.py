"""An upload's name is a label, and the pages tell documents apart that share an id."""

import lxml.html
import pytest

from tests.samples import prose

A, B = prose("a"), prose("b")


@pytest.fixture
def site(serve, url):
    site = serve(database_url=url)
    site.client.follow_redirects = True
    return site


def upload(site, path, *files, **fields):
    answer = site.client.post(path, files=[("file", (name, text.encode())) for name, text in files], data=fields)
    assert answer.status_code == 200, answer.text
    return answer


def listed(site, *fields):
    return [
        tuple(item[field] for field in fields) for item in reversed(site.client.get("/api/documents").json()["items"])
    ]


def matched(site):
    site.client.post("/api/matches")
    return [(m["copy"]["number"], m["source"]["number"]) for m in site.client.get("/api/matches").json()["items"]]


def rows(*texts):
    return "id,text\n" + "".join(f"{number},{text}\n" for number, text in enumerate(texts, 1))


@pytest.mark.parametrize("path", ["/documents/add", "/api/documents"])
def test_two_peoples_files_of_one_name_match_and_are_deleted_apart(site, path):
    for text in (A, f"{A} and a little more", A):
        upload(site, path, ("essay.txt", text))
    assert (listed(site, "title", "version"), matched(site)) == ([("essay.txt", 1)] * 2, [(2, 1)])
    site.client.post("/documents/2/delete")
    assert listed(site, "number") == [(1,)]


def test_equal_files_of_two_names_are_two_documents_also_when_added_from_their_reports(site):
    for name in ("ann.txt", "bo.txt"):
        site.client.post(f"{upload(site, '/', (name, A)).url.path}/add")
    assert (listed(site, "title"), matched(site)) == ([("ann.txt",), ("bo.txt",)], [(2, 1)])


def test_a_file_that_is_given_an_id_becomes_a_version(site):
    for text in (A, B):
        upload(site, "/api/documents", ("essay.txt", text), id="ann/essay", published="2024-03-01")
    assert listed(site, "id", "version", "published") == [("ann/essay", n, "2024-03-01") for n in (1, 2)]


@pytest.mark.parametrize(
    "requests",
    [
        [(["mon.csv", "tue.csv"], "news")],
        [(["mon.csv"], "news"), (["tue.csv"], "news")],
        [(["data.csv", "data.csv"], "news")],
        [(["data.csv"], ""), (["data.csv"], "")],
    ],
)
def test_rows_of_two_uploads_that_are_numbered_alike_are_separate_documents(site, requests):
    contents = iter([rows(A), rows(f"{A} and more")])
    for names, collection in requests:
        upload(site, "/documents/add", *((name, next(contents)) for name in names), collection=collection)
    assert (listed(site, "id", "version"), matched(site)) == ([("1", 1)] * 2, [(2, 1)])
    assert site.client.get("/api/document", params={"collection": collection or "data.csv", "id": 1}).status_code == 422
    site.client.delete("/api/documents/2")
    assert listed(site, "number") == [(1,)]


def test_rows_whose_ids_are_said_to_be_stable_are_versions(site):
    upload(site, "/documents/add", ("mon.csv", rows(A)), ("tue.csv", rows(B)), collection="news", stable_ids="true")
    assert listed(site, "id", "version") == [("1", 1), ("1", 2)]


def test_a_row_that_is_added_again_with_another_date_is_updated(site):
    for date in ("2024-08-09", "2024-08-01"):
        done = site.client.post("/api/documents", json={"id": 1, "text": A, "published": date}).json()
    assert (done["updated"], done["unchanged"], listed(site, "published")) == (1, 0, [("2024-08-01",)])


@pytest.mark.parametrize("collection", ["", "news"])
def test_of_two_sources_with_one_id_each_has_its_own_box(site, collection):
    upload(site, "/documents/add", ("mon.csv", rows(A)), ("tue.csv", rows(B)), collection=collection)
    report = site.client.post("/", data={"text": f"{A}\n\n{B}"})
    first, _ = lxml.html.fromstring(report.text).xpath("//input[@name='source']/@value")
    page = lxml.html.fromstring(site.client.get(report.url, params={"source": first}).text)
    assert page.xpath("string(//*[@class='verdict']/strong)") == "100%"
    assert len(page.xpath("//input[@name='source'][@checked]")) == 1


def test_no_page_says_who_was_first_of_two_with_equal_dates(site):
    site.corpus.ingest([{"id": id, "text": f"{A} {id}", "published": "2024-03-01"} for id in "ab"])
    matched(site)
    groups, matches = (lxml.html.fromstring(site.client.get(path).text) for path in ("/duplicates", "/matches"))
    assert groups.xpath("//span[@class='tag first']/text()") == ["First?"]
    assert matches.xpath("//dl[@class='parties']/dt/text()") == ["One", "Other"]
    assert site.client.get("/api/groups").json()["items"][0]["order_uncertain"]
