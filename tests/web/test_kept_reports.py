"""Which kept reports go when a document is deleted."""

import lzma
from contextlib import closing

import lxml.html
import msgspec
import pytest
import zstandard

from simlib import Corpus, to_html
from simlib.check import kept_reports
from simlib.document import Document
from simlib.store.connection import connect_database
from simlib.store.database import insert_rows
from simlib.store.keys import hash_key
from simlib.web.access_policy import AccessPolicy
from simlib.web.airflow_checks import check_submitted
from tests.samples import prose
from tests.upgrades.dumps import dumped, load
from tests.upgrades.test_upgrades import STORES

REMOVED = "1 report was removed, because a document that it quotes was deleted."
TABLES = "reports", "batch_reports", "quoted", "draft_digests"


@pytest.fixture
def site(serve, url):
    server = serve(database_url=url)
    server.corpus.ingest({"id": f"source-{at}", "text": prose(at)} for at in range(30))
    return server


def check_batch(site, count):
    files = [("file", (f"{at}.txt", f"{prose(at)} {prose(f'own {at}')}")) for at in range(count)]
    return site.client.post("/", files=files).headers["location"]


def test_deleting_a_document_removes_only_the_report_that_quotes_it(site):
    batch = check_batch(site, 30)
    site.corpus.delete("source-7")
    answers = [site.client.get(f"{batch}/{at}") for at in range(30)]
    assert [at for at, answer in enumerate(answers) if f"<h1>{at}.txt</h1>" not in answer.text] == [7]
    assert answers[7].status_code == 404
    table = lxml.html.fromstring(site.client.get(batch).text)
    assert {link.get("href"): link.text for link in table.xpath("//tbody//a")} == {
        f"{batch}/{at}": f"{at}.txt" for at in range(30) if at != 7
    }
    assert REMOVED in table.text_content() and REMOVED in site.client.get(f"{batch}/html").text
    kept = site.client.get(f"/api{batch}").json()
    assert (len(kept["reports"]), kept["removed"]) == (29, [7])
    assert site.client.get(f"{batch}/8?exclude=quotations").status_code == 200
    assert site.client.post(f"{batch}/7/add").status_code == 404


def test_a_batch_leaves_no_row_behind_however_it_goes(site, url):
    batch = check_batch(site, 2)
    site.corpus.delete("source-0")
    site.corpus.delete("source-1")
    assert site.client.get(batch).status_code == 404
    assert site.client.delete(f"/api{check_batch(site, 4)}").status_code == 204
    check_batch(site, 4)
    assert kept_reports.expire(site.corpus.database, 0) == 1
    assert [dumped(url)[table][1] for table in TABLES] == [[]] * len(TABLES)


@pytest.mark.parametrize("route", ["button", "upload", "ingest", "stored before"])
def test_a_report_goes_when_its_draft_is_deleted_from_the_corpus(site, route):
    text = f"{prose('first')}\n\n{prose('second')}"
    if route == "stored before":
        site.corpus.ingest([{"text": text}], collection="late")
    pasted = text.replace("\n", "\r\n")  # as a browser sends it
    report, other = (site.client.post("/", data={"text": each}).headers["location"] for each in (pasted, prose("x")))
    if route == "button":
        site.client.post(f"{report}/add")
    elif route == "upload":
        site.client.post("/documents/add", files={"file": ("essay.txt", f"{text}\n")})
    elif route == "ingest":
        site.corpus.ingest([{"id": "essay", "text": text}], collection="late")
    assert site.client.get(report).status_code == 200
    [added] = [row for row in site.corpus.export() if prose("first") in row["text"]]
    site.corpus.delete(added["id"], collection=added["collection"])
    assert [site.client.get(each).status_code for each in (report, other)] == [404, 200]


def test_airflows_batch_loses_only_the_reports_that_hold_a_deleted_text(corpus, tmp_path):
    corpus.ingest([{"id": "source", "text": prose(0)}])
    (tmp_path / "class").mkdir()
    for at in range(3):
        (tmp_path / f"class/{at}.txt").write_text(f"{prose(at)} The end.")
    found = check_submitted(corpus, "run", AccessPolicy(tmp_path), None, "class", None)
    corpus.delete("source")
    assert REMOVED in to_html(kept_reports.load_reports(corpus.database, "run"))
    corpus.ingest(tmp_path / "class/1.txt")
    corpus.delete(str(tmp_path / "class/1.txt"))
    assert kept_reports.load_reports(corpus.database, "run") == [None, None, found[2]]


def test_a_batch_that_the_first_release_kept_loses_only_the_reports_that_hold_a_deleted_text(serve, url, tmp_path):
    tables = msgspec.msgpack.decode(lzma.decompress((STORES / "0.1.0/postgresql.store.xz").read_bytes()))
    load(tables, scratch := f"sqlite:///{tmp_path}/scratch.db")
    with Corpus.open(scratch) as corpus:
        [source] = [row for row in corpus.export() if row["id"] == "a8"]
        texts = [source["text"].partition("\n")[0], prose("added later"), prose("stays")]
        found = list(corpus.check_all(texts, source_texts=True, semantic=False))
    request = {"drafts": [Document(report.id, "") for report in found], "options": {"semantic": False}}
    row = hash_key("old"), "old", "", "", 1 << 60, zstandard.compress(msgspec.msgpack.encode(found))
    load(tables, url)
    with closing(connect_database(url)) as database, database.writing():
        insert_rows(database, "reports", tables["reports"][0], [(*row, msgspec.msgpack.encode(request))])
        [(number, *_)] = [each for each in tables["documents"][1] if '"a8"' in each]
        insert_rows(database, "quoted", ("report", "document"), [(hash_key("old"), number)])

    site = serve(database_url=url)
    site.corpus.ingest([{"id": "added", "text": texts[1]}])
    site.corpus.delete("a8", "added")
    pages = [site.client.get(f"/checks/old/{at}?exclude=quotations") for at in range(3)]
    assert [page.status_code for page in pages] == [404, 404, 200] and texts[2] in pages[2].text
