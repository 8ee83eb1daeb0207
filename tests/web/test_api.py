import csv
import gzip
import io
import json
import multiprocessing
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docx
import msgspec
import pytest

from benchmarks.local_platform import until
from simlib.check import kept_reports
from tests.web.archive import CHINESE, COPY, ORIGINAL, OTHER, ROWS, refusal
from tests.web.servers import running


@pytest.fixture(scope="module")
def sites():
    """Two sites on this machine. The server may fetch from the first, which can redirect to the second."""
    asked = []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.server.server_port)
            self.send_response(302 if self.path == "/away" else 200)
            self.send_header("Location", f"http://127.0.0.1:{servers[1].server_port}/")
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(COPY.encode())

    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Site) for _ in range(2)]
    for each in servers:
        threading.Thread(target=each.serve_forever, args=[0.01], daemon=True).start()
    yield *(each.server_port for each in servers), asked
    for each in servers:
        each.shutdown()
        each.server_close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory, sites):
    store = f"sqlite:///{tmp_path_factory.mktemp('api')}/corpus.db"
    with running(database_url=store, private_hosts=[f"127.0.0.1:{sites[0]}"]) as server:
        server.corpus.ingest(ROWS, collection="news")
        yield server


@pytest.fixture
def client(shared):
    return shared.client


def test_a_check_answers_what_python_does_and_stores_nothing(shared):
    for text in (COPY, CHINESE):
        report = shared.client.post("/api/check", json={"text": text}).json()
        assert report["sources"] and report == json.loads(msgspec.json.encode(shared.corpus.check(text)))
    assert shared.client.get("/api/status").json()["collections"] == {"news": 3}


def test_options_come_as_json_or_as_a_form(client):
    for way in ("json", "data"):
        assert not client.post("/api/check", **{way: {"text": COPY, "exclude_sources": ["pier"]}}).json()["sources"]
        assert client.post("/api/check", **{way: {"text": COPY, "min_words": 5}}).json()["sources"]
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.post("/api/check", content=json.dumps({"text": COPY}), headers=as_curl_sends_it).json()["sources"]


def test_a_text_or_template_that_names_a_file_is_only_a_text(client, tmp_path):
    (path := tmp_path / "secret.txt").write_text(ORIGINAL)
    report = client.post("/api/check", json={"text": str(path)}).json()
    assert (report["text"], report["sources"]) == (str(path), [])
    assert client.post("/api/check", json={"text": COPY, "templates": [str(path)]}).json()["sources"]
    assert refusal(client.post("/api/check", json={"url": path.as_uri()})) == (422, "url_unreadable")


def test_an_upload_goes_by_its_name_which_is_only_text(client, tmp_path):
    word, name = docx.Document(), f"../..{tmp_path}/<b>稿.DOCX"
    word.add_paragraph(COPY)
    word.save(content := io.BytesIO())
    report = client.post("/api/check", files={"file": (name, content.getvalue())}).json()
    assert (report["id"], report["sources"][0]["id"]) == (name, "pier") and not list(tmp_path.iterdir())
    packed = gzip.compress(CHINESE.encode("gb18030"))
    assert client.post("/api/check", files={"file": ("a.txt.gz", packed)}).json()["score"] == 1


def test_a_stored_upload_is_a_source_for_another_of_the_same_name(client):
    essay = {"file": ("essay.txt", "Seven owls nested in the belfry that winter, and the bell was not rung till May.")}
    assert client.post("/api/documents", files=essay).json()["added"] == 1
    assert client.post("/api/check", files=essay).json()["score"] == 1
    assert client.post("/api/check", files=essay, data={"collection": "uploads"}).json()["score"] == 0
    assert client.delete("/api/collection", params={"name": "uploads"}).json() == {"deleted": 1}


def test_a_batch_reports_on_each_document_and_a_formula_stays_text(client):
    rows = "\n".join(json.dumps(row) for row in [{"id": "=1+1", "text": COPY}, {"id": 10**30, "text": OTHER}])
    files = [("file", ("rows.jsonl", rows)), ("file", ("broken.pdf", b"%PDF-1.4"))]
    assert refusal(client.post("/api/check", files=files)) == (422, "several_documents")
    answer = client.post("/api/batch", files=files, data={"keep": "true"})
    assert [report["status"] for report in answer.json()["reports"]] == ["checked", "checked", "unchecked"]
    assert "simlib-" not in answer.text  # the folder of the server's copies
    table = list(csv.DictReader(io.StringIO(client.get(f"{answer.headers['location']}?format=csv").text[1:])))
    assert [(row["id"], row["source_id"]) for row in table] == [
        ("'=1+1", "pier"),
        (str(10**30), "7"),
        ("broken.pdf", ""),
    ]


def test_a_kept_report_can_be_dropped_and_expires(shared):
    first, second = (shared.client.post("/api/check", json={"text": COPY, "keep": True}) for _ in range(2))
    assert shared.client.get(first.headers["location"]).json()["reports"] == [first.json()]
    assert kept_reports.list_newest(shared.corpus.database, 10) == []
    assert shared.client.delete(first.headers["location"]).status_code == 204
    assert [shared.client.get(each.headers["location"]).status_code for each in (first, second)] == [404, 200]
    kept_reports.keep(shared.corpus.database, "airflow-run", "", "", [shared.corpus.check("Nothing like it.")])
    assert refusal(shared.client.get("/api/checks/airflow-run")) == (404, "no_report")
    with running(database_url=f"sqlite:///{shared.corpus.database.location}", report_days=0):
        until(lambda: shared.client.get(second.headers["location"]).status_code == 404, 30)
    assert refusal(shared.client.get(second.headers["location"])) == (404, "no_report")
    assert kept_reports.load_reports(shared.corpus.database, "airflow-run")


def test_a_url_reaches_no_private_address_but_those_that_the_operator_names(client, sites):
    allowed, other, asked = sites
    assert client.post("/api/check", json={"url": f"http://127.0.0.1:{allowed}/"}).json()["sources"]
    for url in (f"127.0.0.1:{other}", f"localhost:{other}", f"0x7f.1:{other}", f"127.0.0.1:{allowed}/away"):
        for route in ("check", "documents", "related"):
            assert refusal(client.post(f"/api/{route}", json={"url": f"http://{url}"})) == (422, "private_url")
    assert other not in asked


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "JSON"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (rb'{"text": "a \ud800 b"}', 400, "surrogate"),
        (b'{"text": ' + b"[" * 100_000, 422, "$.text"),
        (b'{"text": " "}', 422, "give a text"),
        (b'{"text": "a", "exclde": []}', 422, "exclde"),
        (b'{"text": "a", "min_words": 1' + b"0" * 40 + b"}", 422, "min_words"),
        (b'{"text": "a", "before": "0000-99-99"}', 422, "before"),
        (b'{"text": "a", "published": "soon"}', 422, "published"),
        (rb'{"text": "a", "collection": "\u0000"}', 422, "NUL"),
        (b'{"text": "a", "semantic": true}', 422, "embeddings"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_is_refused_with_its_cause(client, body, status, cause):
    answer = client.post("/api/check", content=body)
    assert answer.status_code == status and cause in answer.json()["message"]


def test_a_bad_upload_is_refused_with_its_cause(client):
    answer = client.post("/api/documents", files={"file": ("old.doc", b"x")})
    assert refusal(answer) == (422, "unreadable") and answer.json()["message"].startswith("old.doc: .doc files")
    assert refusal(client.post("/api/check", files={"upload": ("a.txt", COPY)})) == (422, "bad_request")
    assert refusal(client.post("/api/batch", files=[("file", ("a.txt", "a"))] * 1001)) == (413, "too_many_files")
    broken = {"Content-Type": "multipart/form-data; boundary=x"}
    assert refusal(client.post("/api/check", content=b"nonsense", headers=broken)) == (400, "bad_form")


@pytest.mark.parametrize(
    ("query", "id", "marked"),
    [
        ("FERRIES harbour", "pier", ["harbour", "ferries"]),
        ('"coal wharf"', "pier", ["coal wharf"]),
        ("石板路", "路", ["石板路"]),
        ("租金補貼", "路", ["租金补贴"]),
        ("eastern pier cl", "pier", ["eastern pier"]),
        ("7", 7, []),
        (OTHER, 7, [OTHER[:-1]]),
    ],
)
def test_search_works_with_no_engine_and_says_how(client, query, id, marked):
    found = client.get("/api/search", params={"q": query}).json()
    [hit] = found["hits"]
    marks = [each["text"][start:end] for each in hit["highlights"] for start, end in each["marks"]]
    assert (hit["id"], " ".join(marks), found["ways"]) == (
        id,
        " ".join(marked),
        ["ids", "titles", "passages", "keywords"],
    )


def test_search_asks_for_every_word(client):
    assert client.get("/api/search", params={"q": "harbour beekeepers"}).json()["hits"] == []


def test_the_docs_name_every_route_and_load_nothing(client):
    page = client.get("/api/docs").text
    assert all(path in page for path in client.get("/api/openapi.json").json()["paths"])
    assert "<script" not in page and "<link" not in page and "src=" not in page


def test_a_worker_that_dies_costs_no_request(serve):
    client, essay, others = serve().client, {"file": ("a.txt", COPY)}, set(multiprocessing.active_children())
    assert client.post("/api/check", files=essay).status_code == 200
    [worker] = set(multiprocessing.active_children()) - others
    worker.kill()
    assert client.post("/api/check", files=essay).status_code == 200
