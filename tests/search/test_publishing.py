import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from simlib import Corpus, SimlibError
from simlib.ingest.delete import delete
from simlib.search import bulk, outbox
from simlib.search.generations import open_generations
from simlib.search.publish import count_unpublished, erase_deleted, publish, rebuild
from simlib.search.search import search
from simlib.store import set_aside
from tests.samples import EN, prose, words
from tests.search.engines import proxy

FIRST = {"id": "first", "text": f"{prose(1)}. {EN}", "published": "2020-01-01", "title": "Bread"}
COPY = {"id": "copy", "text": f"{prose(2)}. {EN.upper()}", "published": "2021-01-01", "url": "https://b.example/x"}
NOTHING = {"documents": 0, "passages": 0, "deleted": 0, "set_aside": 0}


def matched(corpus, rows):
    """Without the engine, which `run` would publish to."""
    corpus.ingest(rows, replace=True)
    Corpus(corpus.database).run()


def remove(corpus, id):
    delete(corpus.database, [id], None, None, lambda *_: None)


def test_upkeep_erases_a_deleted_text_from_the_engines_files(local, engine):
    secret = "zq7xk2vj9wq4"
    matched(
        local, [{"id": "secret", "text": f"{secret} {EN}"}, *({"id": str(at), "text": prose(at)} for at in range(40))]
    )
    publish(local.database, engine.url)
    [node] = engine.server.call("GET", "/_nodes/stats/fs")["nodes"].values()
    settings = engine.server.call("GET", f"/{engine.prefix}-*/_settings").values()
    folders = [Path(node["fs"]["data"][0]["path"], "indices", each["settings"]["index"]["uuid"]) for each in settings]

    def holders():
        files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
        return [file for file in files if secret.encode() in file.read_bytes()]

    local.delete("secret")
    assert holders()
    local.upkeep()
    assert holders() == [] and len(engine.ids()) == 40


def test_a_corpus_that_never_had_an_engine_has_no_outbox(corpus):
    matched(corpus, [FIRST, COPY])
    remove(corpus, "copy")
    with corpus.database.reading():
        assert corpus.database.run("search_generations") == []
        assert corpus.database.run("count_outbox", generation=1) == [(0,)]
    assert erase_deleted(corpus.database, None) is None


def test_the_engine_follows_the_store_through_additions_changes_outages_and_deletions(corpus, engine, down):
    database = corpus.database
    matched(corpus, [FIRST, COPY])
    assert count_unpublished(database) == 2
    assert publish(database, engine.url) == NOTHING | {"documents": 2, "passages": 1}
    [row] = engine.rows("passages")
    assert (row["copy"]["text"], row["source"]["text"]) == (EN.upper()[:-1], EN[:-1])
    assert publish(database, engine.url) == NOTHING

    matched(corpus, [FIRST | {"title": "Flour"}, {"id": "third", "text": prose(3)}])
    with pytest.raises(SimlibError, match="can't reach Elasticsearch at http"):
        publish(database, down)
    assert count_unpublished(database) == 3
    publish(database, engine.url)
    assert (engine.ids(), engine.rows("passages")[0]["source"]["title"]) == (["copy", "first", "third"], "Flour")

    remove(corpus, "first")
    corpus.ingest([{"id": "later", "text": prose(4)}])
    assert "stays in the search engine" in erase_deleted(database, down)
    assert erase_deleted(database, engine.url) is None
    assert (engine.ids(), engine.pairs(), count_unpublished(database)) == (["copy", "third"], [], 1)
    assert EN[:-1] not in engine.everything()


def test_a_passages_row_has_its_kind_and_follows_its_mark(local, engine):
    said = words(1, 60)
    reworded = " ".join(f"{first} and {second}" for first, second in zip(said[::2], said[1::2], strict=True))
    matched(local, [FIRST, COPY | {"text": reworded}])
    [match] = local.matches()
    for review in ("unreviewed", "confirmed", "dismissed", "unreviewed"):
        local.mark(match.copy.number, match.source.number, review)
        publish(local.database, engine.url)
        shown = {(row["kind"], row["review"]) for row in engine.rows("passages")}
        assert shown == (set() if review == "dismissed" else {("paraphrased", review)})


def test_batches_that_are_late_or_killed_never_undo_a_change_or_a_deletion(corpus, engine):
    database = corpus.database
    with open_generations(database, engine.url) as generations:
        [live], indices = generations.settled(), generations.indices
        matched(corpus, [FIRST, COPY])
        early = outbox.take(database, live)
        corpus.ingest([COPY | {"title": "Changed meanwhile"}], replace=True)
        outbox.finish(database, early, outbox.send(indices, early))
        assert count_unpublished(database) == 1

        outbox.take(database, live)  # and is killed
        publish(database, engine.url)
        outbox.send(indices, early)
        assert ("Changed meanwhile" in engine.everything(), count_unpublished(database)) == (True, 0)

        matched(corpus, [COPY | {"id": "unsent"}, {"id": "other", "text": f"{prose(5)} {prose(1)}"}])
        late = outbox.take(database, live)
        remove(corpus, "first")
        remove(corpus, "unsent")
        assert erase_deleted(database, engine.url) is None
        outbox.send(indices, late)
        outbox.send(indices, early)
    assert not any(gone in engine.everything() for gone in (EN[:-1], '"first"', '"unsent"'))


def test_a_rebuild_serves_searches_and_takes_writes_until_the_swap(corpus, engine, monkeypatch):
    database, seen = corpus.database, []
    matched(corpus, [FIRST, COPY, {"id": "doomed", "text": prose(3)}])
    publish(database, engine.url)
    old = engine.indices()
    with open_generations(database, engine.url) as generations:
        corpus.ingest([{"id": "late", "text": prose(6)}])
        late = outbox.take(database, generations.settled()[0])

        def meanwhile(step, done, total):
            if len(seen) == 3:
                corpus.ingest([{"id": "new", "text": prose(4)}, FIRST | {"title": "Flour"}], replace=True)
                remove(corpus, "doomed")
            seen.append(search(database, engine.url, "baker").total)

        monkeypatch.setattr(outbox, "BATCH_DOCUMENTS", 1)
        rebuild(database, engine.url, meanwhile)
        assert len(seen) > 4 and set(seen) == {2}
        assert (engine.ids(), engine.pairs()) == (["copy", "first", "late", "new"], [("copy", "first")])
        assert engine.rows("passages")[0]["source"]["title"] == "Flour"
        with pytest.raises(bulk.IndexGoneError):
            outbox.send(generations.indices, late)
    assert len(engine.indices()) == 2 and not set(old) & set(engine.indices())


def test_publishers_at_once_build_one_index_and_count_each_document_once(url, corpus, engine, monkeypatch):
    corpus.ingest([{"id": f"{n:02}", "text": prose(n)} for n in range(30)])
    monkeypatch.setattr(outbox, "BATCH_DOCUMENTS", 4)

    def work(_):
        with Corpus.open(url) as own:
            return publish(own.database, engine.url)["documents"]

    with ThreadPoolExecutor(2) as pool:
        assert sum(pool.map(work, range(2))) == 30
    assert (engine.ids(), len(engine.indices())) == ([f"{n:02}" for n in range(30)], 2)


def test_an_engine_that_lost_its_data_is_filled_again_and_a_killed_rebuild_is_finished(local, engine):
    matched(local, [FIRST, COPY])
    publish(local.database, engine.url)
    engine.wipe()
    assert publish(local.database, engine.url) == NOTHING | {"documents": 2, "passages": 1}
    old = engine.indices()
    with open_generations(local.database, engine.url) as generations:
        generations.settled(anew=True)
    publish(local.database, engine.url)
    assert (engine.pairs(), set(old) & set(engine.indices())) == ([("copy", "first")], set())


def test_an_engine_restored_to_an_earlier_state_is_filled_again(local, engine):
    publish(local.database, engine.url)
    local.ingest([FIRST])
    with (
        proxy(
            engine, lambda request: "_bulk" in request.path and (200, {"items": [{"index": {"status": 201}}] * 2})
        ) as forgetful,
        open_generations(local.database, forgetful) as generations,
    ):
        batch = outbox.take(local.database, generations.settled()[0])
        outbox.finish(local.database, batch, outbox.send(generations.indices, batch))
    assert (engine.ids(), count_unpublished(local.database)) == ([], 0)
    publish(local.database, engine.url)
    assert engine.ids() == ["first"]


def test_a_store_restored_from_a_backup_is_refused_until_it_is_rebuilt(tmp_path, engine):
    with Corpus.open(f"sqlite:///{tmp_path}/a.db") as corpus:
        corpus.ingest([FIRST])
        publish(corpus.database, engine.url)
    shutil.copy(tmp_path / "a.db", tmp_path / "backup.db")
    with Corpus.open(f"sqlite:///{tmp_path}/a.db") as corpus:
        corpus.ingest([COPY])
        publish(corpus.database, engine.url)
    with Corpus.open(f"sqlite:///{tmp_path}/backup.db") as corpus:
        corpus.ingest([{"id": "since", "text": prose(9)}])
        with pytest.raises(SimlibError, match="publish --rebuild"):
            publish(corpus.database, engine.url)
        assert engine.ids() == ["copy", "first"]
        rebuild(corpus.database, engine.url)
    assert engine.ids() == ["first", "since"]


def test_corpora_on_one_engine_never_see_or_wipe_each_other(tmp_path, local, engine):
    local.ingest([FIRST])
    publish(local.database, engine.url)
    with Corpus.open(f"sqlite:///{tmp_path}/other.db") as other:
        other.ingest([COPY])
        rebuild(other.database, engine.url)
        assert [hit.id for hit in search(other.database, engine.url, "baker").hits] == ["copy"]
        remove(other, "copy")
        publish(other.database, engine.url)
    assert engine.ids() == ["first"]


def test_a_refused_document_is_set_aside_and_blocks_nothing(local, engine):
    database = local.database
    publish(database, engine.url)

    def longest_author(characters):
        field = {"author": {"type": "keyword", "ignore_above": characters}}
        engine.server.call("PUT", f"/{engine.indices()[0]}/_mapping", {"properties": field})

    longest_author(10**6)
    local.ingest([FIRST, {"id": "bad", "text": prose(3), "author": "x" * 40_000}, COPY])
    assert publish(database, engine.url) == NOTHING | {"documents": 2, "set_aside": 1}
    [refused] = local.set_aside()
    assert (refused.stage, refused.name, "32766" in refused.reason) == ("publish", "bad, in default", True)
    assert (engine.ids(), count_unpublished(database)) == (["copy", "first"], 0)

    longest_author(100)
    with database.writing():
        set_aside.retry(database)
    assert publish(database, engine.url) == NOTHING | {"documents": 1}


def test_a_busy_or_blocked_engine_loses_nothing_and_a_too_large_document_is_set_aside(local, engine, monkeypatch):
    local.ingest([FIRST, {"id": "huge", "text": prose(3, 5000)}, COPY])
    busy = [(429, {"error": {"reason": "queue is full"}})] * 3 + [(502, {}), (503, {})]
    monkeypatch.setattr(bulk.time, "sleep", lambda _: None)

    def limits(request):
        if "_bulk" in request.path:
            return busy.pop() if busy else len(request.body) > 20_000 and (413, {})
        return None

    with proxy(engine, limits) as limited:
        assert publish(local.database, limited) == NOTHING | {"documents": 2, "set_aside": 1}
    assert "too large" in local.set_aside()[0].reason

    local.ingest([{"id": "later", "text": EN}])
    engine.server.call("PUT", f"/{engine.indices()[0]}/_settings", {"index.blocks.write": True})
    with pytest.raises(SimlibError, match="takes no rows"):
        publish(local.database, engine.url)
    found = search(local.database, engine.url, "baker")
    assert (found.total, found.waiting, len(local.set_aside())) == (2, 1, 1)
