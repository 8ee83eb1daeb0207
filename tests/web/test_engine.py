from simlib.search.publish import publish
from simlib.web import backlog
from tests.search.conftest import down, engine, server  # noqa: F401 - fixtures; this `server` is the engine's
from tests.web.archive import COPY, ROWS


def test_search_goes_through_the_engine_and_a_dismissed_match_leaves_it(serve, engine):  # noqa: F811
    web = serve(elasticsearch_url=engine.url)
    web.corpus.ingest([*ROWS, {"id": "copy", "text": COPY}])
    backlog.match_pending(web.corpus)
    found = web.client.get("/api/search", params={"q": "until"}).json()
    assert ({hit["id"] for hit in found["hits"]}, found["ways"]) == ({"pier", "copy"}, ["engine"])
    [match] = web.corpus.matches()
    for review, rows in [("dismissed", 0), ("confirmed", 1)]:
        web.client.put(f"/api/matches/{match.copy.number}/{match.source.number}", json={"review": review})
        publish(web.corpus.database, engine.url)
        assert len(engine.rows("passages")) == rows


def test_search_does_without_an_engine_that_is_down_and_says_so(serve, down):  # noqa: F811
    web = serve(elasticsearch_url=down)
    web.corpus.ingest(ROWS)
    found = web.client.get("/api/search", params={"q": "harbour"}).json()
    assert [hit["id"] for hit in found["hits"]] == ["pier"] and "keywords" in found["ways"]
    assert "127.0.0.1" in found["engine_error"] and "s3cret" not in found["engine_error"]
