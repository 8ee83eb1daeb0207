"""On both kinds of store."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from simlib.check.options import CheckOptions
from simlib.cli.main import main
from simlib.matches import digests, watches
from simlib.web import backlog, checks
from simlib.web.config import Config
from simlib.web.inputs import RequestInput
from simlib.web.jobs import Jobs
from tests.web.archive import COPY, ORIGINAL, OTHER, ROWS, refusal

LATER = {"id": "copy", "text": COPY, "published": "2024-05-01"}


@pytest.fixture
def server(serve, url):
    server = serve(database_url=url)
    assert server.client.post("/api/documents", json={"documents": ROWS, "collection": "news"}).json()["added"] == 3
    return server


def all_pages(client, path):
    items, after = [], ""
    while after is not None:
        page = client.get(path, params={"limit": 1, "after": after}).json()
        items, after = items + page["items"], page["next"]
    return items


def test_documents_are_listed_found_grouped_matched_and_deleted(server):
    client, twins = server.client, [{"id": "a\0", "text": ORIGINAL, "title": "\0"}, {"id": "b", "text": OTHER}]
    client.post("/api/documents", json={"documents": twins})
    listed = all_pages(client, "/api/documents")
    assert [each["id"] for each in listed] == ["b", "a\0", 7, "路", "pier"]
    pier = client.get("/api/document", params={"collection": "news", "id": "pier"}).json()
    assert pier == client.get(f"/api/documents/{listed[-1]['number']}").json() and pier["text"] == ORIGINAL
    assert [each["id"] for each in client.get(f"/api/documents/{pier['number']}/related").json()["related"]] == ["a\0"]
    assert [hit["id"] for hit in client.get("/api/search", params={"q": "老城"}).json()["hits"]] == ["路"]
    assert client.get("/api/search", params={"q": "a\0"}).json()["hits"][0]["id"] == "a\0"
    assert {group["earliest_id"] for group in all_pages(client, "/api/groups")} == {"pier", 7}
    backlog.match_pending(server.corpus)
    assert [match["source"]["id"] for match in all_pages(client, "/api/matches")] == [7, "pier"]

    kept = client.post("/api/check", json={"text": COPY, "keep": True}).headers["location"]
    assert client.delete(f"/api/documents/{pier['number']}").json() == {"deleted": 1}
    assert refusal(client.get(kept)) == (404, "no_report")
    assert [group["earliest_id"] for group in all_pages(client, "/api/groups")] == [7]
    for number in (pier["number"], 10**30, -1):
        assert refusal(client.delete(f"/api/documents/{number}")) == (404, "no_document")


def test_a_mark_holds_until_a_document_is_deleted(server):
    client, corpus = server.client, server.corpus

    def matched(row, **how):
        corpus.ingest([row], collection="web", **how)
        backlog.match_pending(corpus)
        return [match.review for match in corpus.matches(review="all")]

    assert matched(LATER) == ["unreviewed"]
    watches.watch(corpus.database, "news", min_words=0)
    assert digests.make_digests(corpus.database)[0].count == 1
    [match] = corpus.matches()
    path = f"/api/matches/{match.copy.number}/{match.source.number}"
    assert client.put(path, json={"review": "dismissed"}).json()["review"] == "dismissed"
    shown = {way: len(client.get(f"/api/matches?review={way}").json()["items"]) for way in ("open", "dismissed")}
    assert shown == {"open": 0, "dismissed": 1} and digests.list_digests(corpus.database)[0].count == 0

    with corpus.database.writing():
        corpus.database.run("delete_matches", numbers=[match.copy.number])
    assert matched(LATER | {"text": f"{COPY} Updated."}, replace=True) == ["dismissed"]
    assert refusal(client.put(path, json={"review": "confirmed"})) == (404, "no_match")
    corpus.delete("copy")
    assert matched(LATER) == ["unreviewed"]


def test_the_command_line_shows_and_sets_marks(corpus, url, monkeypatch, capsys):
    def said(*arguments):
        assert main(["matches", *arguments]) == 0
        return capsys.readouterr().out

    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    corpus.ingest([*ROWS, LATER])
    backlog.match_pending(corpus)
    pair = said().split()[0]
    assert "confirmed" in said("--confirm", pair) and "confirmed" in said("--csv")
    assert said("--dismiss", pair) == said("--review", "dismissed") and not said()
    assert said("--unmark", pair) == said()


def test_a_kept_report_is_scored_again_with_its_other_options_as_they_were(corpus, url):
    async def scores():
        draft = RequestInput(text=f"“{ORIGINAL}” {OTHER} And then some words of my very own to end on.")
        name = (await jobs.check(draft, CheckOptions(before="2024-03-02"), keep=True)).name
        again = await jobs.rescore(name, 0, {"exclude": ["quotations"]})
        return [
            [source.id for source in report.sources]
            for report in (again, *(await jobs.read(checks.load_reports, name)).reports)
        ]

    corpus.ingest(ROWS)
    jobs = Jobs(Config(database_url=url))
    assert asyncio.run(scores()) == [[], ["pier"]]
    jobs.pools.close()


def test_checks_are_answered_while_writers_wait_and_while_they_write(server):
    def score(_):
        return server.client.post("/api/check", json={"text": ORIGINAL}).json()["score"]

    def add(number):
        return server.client.post("/api/documents", json={"text": f"{OTHER} {number}"}).json()["added"]

    with ThreadPoolExecutor(12) as writers, ThreadPoolExecutor(32) as clients:
        with server.corpus.database.writing():
            added = [writers.submit(add, number) for number in range(12)]
            assert set(clients.map(score, range(32))) == {1} and server.client.get("/healthz").status_code == 200
            assert not any(each.done() for each in added)
        assert set(clients.map(score, range(64))) == {1}
    assert [each.result() for each in added] == [1] * 12


def test_a_job_with_much_to_index_first_leaves_the_short_pools(corpus):
    corpus.ingest({"text": f"{OTHER} {number}"} for number in range(backlog.MAX_PENDING + 1))
    with pytest.raises(backlog.BehindError):
        backlog.run_unless_behind(corpus, backlog.RELATED, lambda _: "done")
    corpus.related(OTHER)
    assert backlog.run_unless_behind(corpus, backlog.RELATED, lambda _: "done") == "done"
