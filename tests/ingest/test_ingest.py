import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from simlib import Corpus, SimlibError
from simlib.document import Document
from simlib.errors import coded
from simlib.store import documents, texts
from tests.samples import EN, ZH, ids, prose

ROWS = [{"id": n, "text": prose(n)} for n in range(100)]


def stored_texts(corpus):
    """Everything in the table of texts, whether a document points to it or not."""
    with corpus.database.reading():
        rows = corpus.database.run("texts", numbers=list(range(2000)))
    return sorted(
        text.decode() for text in texts.decompress_blocks([texts.Block(n, bytes(frame)) for n, frame in rows]).values()
    )


def test_ingesting_again_changes_nothing(corpus):
    assert corpus.ingest(ROWS).added == 100
    before = corpus.status().postings, list(corpus.export())
    again = corpus.ingest(ROWS)
    assert (again.added, again.unchanged, again.problems) == (0, 100, [])
    assert (corpus.status().postings, list(corpus.export())) == before


def test_a_changed_text_becomes_a_further_version_and_both_are_found(corpus):
    corpus.ingest([{"id": "a", "text": EN}])
    assert corpus.ingest([{"id": "a", "text": ZH}]).new_versions == 1
    assert [(s.id, s.version) for text in (EN, ZH) for s in corpus.check(text).sources] == [("a", 1), ("a", 2)]


def test_replace_drops_older_versions_and_updates_details(corpus):
    corpus.ingest([{"id": "a", "text": EN}, {"id": "a", "text": ZH}, {"id": "b", "text": prose(1)}])
    assert corpus.ingest([{"id": "a", "text": ZH, "published": "2020-05-01"}], replace=True).replaced == 1
    assert stored_texts(corpus) == sorted([ZH, prose(1)])
    assert (corpus.check(EN).score, corpus.check(ZH).sources[0].published) == (0, "2020-05-01")


@pytest.mark.parametrize("batch_bytes", [1, 1 << 20])
def test_texts_that_share_an_id_in_one_input_never_replace_each_other(corpus, batch_bytes):
    corpus.index.batch_bytes = batch_bytes
    rows = [{"id": "p7", "text": EN}, {"id": "big", "text": "x " * 600_000}, {"id": "p7", "text": ZH}]
    for _ in range(2):
        done = corpus.ingest(rows, replace=True)
        assert [(problem.id, problem.line) for problem in done.problems] == [("p7", 3)]
        assert corpus.check(EN).score == corpus.check(ZH).score == 1


def test_a_row_that_comes_twice_is_stored_once(corpus):
    done = corpus.ingest([*ROWS[:3], *ROWS[:3]])
    assert (done.added, done.unchanged, done.problems) == (3, 3, [])
    assert stored_texts(corpus) == sorted(row["text"] for row in ROWS[:3])


def test_awkward_ids_and_details_come_back(corpus):
    awkward = [0, 2**53, 2**53 + 1, "007", "7", "a\0b\n'; --%s", "长" * 5000, 1.5]
    corpus.ingest([{"id": id, "text": prose(repr(id)), "title": "a\0b"} for id in awkward] + [{"id": "e", "text": ""}])
    assert [row["id"] for row in corpus.export()] == [*awkward, "e"]
    assert [ids(corpus.check(prose(repr(id)))) for id in awkward] == [[id] for id in awkward]


def test_a_killed_ingest_keeps_whole_batches_and_a_retry_stores_each_document_once(url, corpus):
    script = f"""
import os, signal, simlib
from tests.samples import prose
corpus = simlib.Corpus.open({url!r})
corpus.index.batch_bytes, add, calls = 1, corpus.index.add, []
def add_and_die(*arguments):
    add(*arguments)
    calls.append(1)
    if len(calls) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
corpus.index.add = add_and_die
corpus.ingest({{"id": n, "text": prose(n) + " " * 100_000}} for n in range(100))
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
    kept = corpus.status().documents
    assert 0 < kept == len(stored_texts(corpus)) < 100
    assert corpus.ingest({"id": n, "text": prose(n) + " " * 100_000} for n in range(100)).added == 100 - kept
    assert [ids(report) for report in corpus.check_all(row["text"] for row in ROWS)] == [[n] for n in range(100)]


def test_ingests_and_checks_at_once_lose_and_double_nothing(url):
    def write(start):
        with Corpus.open(url) as corpus:
            added = 0
            for at in range(start, start + 100, 4):
                rows = ROWS[at % 100 : at % 100 + 4]
                added += corpus.ingest(rows).added
                assert ids(corpus.check(rows[0]["text"])) == [rows[0]["id"]]
            return added

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, [0, 0, 20, 60])) == 100
    with Corpus.open(url) as corpus:
        assert stored_texts(corpus) == sorted(row["text"] for row in ROWS)
        assert [ids(report) for report in corpus.check_all(row["text"] for row in ROWS)] == [[n] for n in range(100)]


def test_a_deleted_document_leaves_no_text_and_no_hits(corpus):
    corpus.ingest([*ROWS, {"id": "a", "text": EN}, {"id": "a", "text": ZH}])
    assert corpus.delete("a", "5") == 3
    assert [corpus.check(text).score for text in (EN, ZH, prose(5), prose(6))] == [0, 0, 0, 1]
    assert stored_texts(corpus) == sorted(row["text"] for row in ROWS if row["id"] != 5)
    assert corpus.delete(collection="default") == 99
    status = corpus.status()
    assert (status.documents, status.postings, status.collections, stored_texts(corpus)) == (0, 0, {}, [])


def test_nothing_of_a_deleted_document_stays_in_the_sqlite_files(tmp_path):
    with Corpus.open(f"sqlite:///{tmp_path}/corpus.db") as corpus:
        corpus.ingest([{"id": "secret", "title": "Unpublished-title", "text": prose("secret", 30_000)}, *ROWS])
        with corpus.database.reading():
            [(_, frame)] = corpus.database.run("texts", numbers=[1])
        traces = [b"Unpublished-title", frame[100:130], frame[-130:-100]]

        def on_disk():
            data = b"".join(path.read_bytes() for path in tmp_path.glob("corpus.db*"))
            return [trace in data for trace in traces]

        assert all(on_disk())
        corpus.delete("secret")
        assert not any(on_disk())


def test_delete_refuses_an_unknown_or_ambiguous_id_and_removes_nothing(corpus):
    corpus.ingest(ROWS[:2], collection="x")
    corpus.ingest(ROWS[1:2], collection="y")
    with pytest.raises(SimlibError, match=r"ambiguous.*x, y"):
        corpus.delete(0, 1)
    with pytest.raises(SimlibError, match="no document has the id 9"):
        corpus.delete(0, 9)
    assert corpus.delete(1, collection="y") == 1
    assert corpus.status().collections == {"x": 2}


def test_an_index_of_another_scheme_is_rebuilt_from_the_text(url, corpus):
    corpus.ingest(ROWS)
    postings = corpus.status().postings
    with corpus.database.writing():
        corpus.database.run("set_index_scheme", name="passages", scheme="older", folding=b"")
    with pytest.raises(SimlibError, match="another version"):
        corpus.check(EN)
    with Corpus.open(url) as reopened:
        assert (reopened.status().pending, reopened.status().postings) == (100, 0)
        reopened.delete(99)
        report = reopened.check(prose(7))
        assert (report.status, ids(report), reopened.status().pending) == ("checked", [7], 0)
        assert 0.98 * postings < reopened.status().postings < postings


def test_a_corpus_that_is_not_fully_indexed_gives_a_partial_report(corpus):
    corpus.ingest(ROWS)
    reports = corpus.check_all([EN])
    with corpus.database.writing():
        corpus.database.insert("pending", {"stage": ["passages"], "document": [1]})
    [report] = reports
    assert (report.status, report.searched, report.reason) == ("partial", 99, "1 stored documents are not indexed yet")


@pytest.mark.parametrize(
    "why", [coded("scanned_page", pages="2"), coded("scanned_pages", pages="2, 5-9"), coded("embedded_parts"), None]
)
def test_what_a_document_lacks_is_stored_with_its_code_if_it_has_one(corpus, why):
    missing = why.text if why else "has damaged content on page 2"
    corpus.ingest([Document("a", EN, missing=missing, why_missing=why)])
    with corpus.database.reading():
        [stored] = documents.find_by_id(corpus.database, ["default"], "a")
    assert (stored.missing, stored.why_missing) == (missing, why)
