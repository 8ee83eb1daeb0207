"""`simlib copy`, between the two databases."""

import os
import signal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib import Corpus
from simlib.search import without_engine
from simlib.store.copying import copy_corpus
from simlib.store.database import is_postgresql
from tests.conftest import _new_schema
from tests.faults.children import FORK, command
from tests.samples import prose
from tests.upgrades.answers import computed_answers, stored_answers
from tests.upgrades.dumps import dumped, raw
from tests.upgrades.test_upgrades import as_far_as, faults, kept  # noqa: F401 - `kept` is a fixture

ROWS = [{"id": at, "text": prose(at // 2), "title": f"Title {at}"} for at in range(6)]


@pytest.fixture
def target(url, tmp_path):
    """An empty store of the kind that `url` is not."""
    if is_postgresql(url):
        yield f"sqlite:///{tmp_path}/copy/corpus.db"
        return
    with _new_schema() as other:
        yield other


@pytest.fixture
def copy(monkeypatch):
    def run(source, *arguments):
        monkeypatch.setenv("SIMLIB_DATABASE_URL", source)
        return command(["copy", *arguments])

    return run


def contents(url):
    """Less what belongs to a search engine."""
    found = {name: table for name, table in dumped(url).items() if not name.startswith("search_")}
    return {name: (columns, sorted(rows, key=repr)) for name, (columns, rows) in found.items()}


def test_a_releases_corpus_copied_there_and_back_has_the_same_tables_and_answers(kept, url, target, other_url, copy):  # noqa: F811
    assert copy(url, target) == copy(target, other_url) == (0, "")
    assert contents(url) == contents(target) == contents(other_url)
    recorded = kept["stored"] | {"unpublished": None}
    for each in (target, other_url):
        with Corpus.open(each) as corpus:
            assert not faults(corpus)
            assert as_far_as(recorded, stored_answers(corpus, kept["report"]) | {"unpublished": None}) == recorded
            assert computed_answers(corpus, kept["report"]) == kept["computed"]


texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=20)
rows = st.fixed_dictionaries({"id": st.integers() | texts, "text": texts}, optional={"title": texts, "author": texts})


@settings(max_examples=10)
@given(st.lists(rows, max_size=8))
def test_any_documents_survive_a_round_trip(given_rows):
    with _new_schema() as server, Corpus.open("sqlite:///:memory:") as first:
        first.ingest([*given_rows, *ROWS])
        first.run()
        assert copy_corpus(first.database, server) == first.status().documents
        with Corpus.open(server) as second:
            back = Path(os.environ["SIMLIB_HOME"]) / f"{second.database.schema}.db"
            copy_corpus(second.database, f"sqlite:///{back}")
        with Corpus.open(f"sqlite:///{back}") as third:
            assert list(third.export()) == list(first.export()) and list(third.matches()) == list(first.matches())


def test_the_copy_is_one_snapshot_though_the_source_changes_meanwhile(corpus, url, target):
    corpus.ingest(ROWS)
    before, shown = contents(url), []

    def progress(step, done, total):
        shown.append((done, total))
        other.ingest([{"text": prose(f"late {len(shown)}")}])

    with Corpus.open(url) as other:
        assert copy_corpus(corpus.database, target, progress) == len(ROWS)
    assert contents(target) == before != contents(url)
    assert shown == sorted(shown) and shown[0][0] < shown[-1][0] == shown[-1][1]


def test_a_killed_copy_leaves_the_target_empty_and_can_be_run_again(corpus, url, target, copy):
    def die_at_the_end(step, done, total):
        if done == total:
            os.kill(os.getpid(), signal.SIGKILL)

    corpus.ingest(ROWS)
    child = FORK.Process(target=lambda: copy_corpus(Corpus.open(url).database, target, die_at_the_end))
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert {name for name, (_, rows) in contents(target).items() if rows} == {"migrations", "counters"}
    assert copy(url, target) == (0, "") and contents(target) == contents(url)


def test_an_interrupted_scan_leaves_its_connection_usable(corpus):
    def interrupt(row):
        raise KeyboardInterrupt

    corpus.ingest(ROWS)
    with pytest.raises(KeyboardInterrupt), corpus.database.reading():
        corpus.database.scan("SELECT number FROM documents", interrupt)
    assert corpus.status().documents == len(ROWS)


def test_the_source_and_a_target_with_data_are_refused_untouched(kept, url, target, copy):  # noqa: F811
    older = dumped(url)
    status, message = copy(target, url)
    assert (status, "already holds data" in message, dumped(url)) == (2, True, older)
    status, message = copy(url, url)
    assert status == 2 and "is the corpus itself" in message


def test_another_programs_tables_are_neither_copied_nor_written_among(corpus, url, target, copy, tmp_path):
    corpus.ingest(ROWS)
    for place in (url, foreign := f"sqlite:///{tmp_path}/notes.db"):
        with raw(place) as cursor:
            cursor.execute("CREATE TABLE notes AS SELECT 1 AS note")
    assert copy(url, foreign)[0] == 2 and list(dumped(foreign)) == ["notes"]
    assert copy(url, target)[0] == 0 and "notes" not in dumped(target)


def test_a_target_on_which_commands_have_run_with_no_documents_is_empty(corpus, url, target, copy):
    corpus.ingest(ROWS)
    with Corpus.open(target) as started:
        started.run()
        started.related(prose(0))
        list(started.groups())
    assert copy(url, target) == (0, "") and contents(target) == contents(url)


def test_the_copy_shares_no_lease_and_no_search_index_with_its_source(kept, url, target, other_url, copy):  # noqa: F811
    with raw(url) as cursor:
        cursor.execute("UPDATE hosts SET worker = 7, leased_until = 1e12")
    with Corpus.open(other_url), raw(other_url) as cursor:
        cursor.execute("INSERT INTO search_identity VALUES (1, 'its own')")
        cursor.execute("INSERT INTO search_generations VALUES (900, 1, 901)")
        cursor.execute("UPDATE counters SET value = 901 WHERE name = 'search'")
    assert copy(url, target) == copy(url, other_url) == (0, "")
    source, fresh, published = map(dumped, (url, target, other_url))
    workers = [{row[each["hosts"][0].index("worker")] for row in each["hosts"][1]} for each in (source, fresh)]
    assert workers == [{7}, {None}]
    assert source["search_identity"][1] and not any(rows for name, (_, rows) in fresh.items() if "search_" in name)
    assert published["search_identity"][1] == [[1, "its own"]] and ["search", 901] in published["counters"][1]
    assert [row[0] for row in published["search_outbox"][1]] == [900] * len(source["documents"][1])


def test_the_copy_has_the_index_of_titles(corpus, url, target, copy):
    corpus.ingest(ROWS)
    without_engine.search(corpus, "Title", None, 10)
    assert copy(url, target) == (0, "")
    with raw(target) as cursor:
        own = "pg_indexes WHERE schemaname = current_schema()" if is_postgresql(target) else "sqlite_master"
        cursor.execute(f"SELECT * FROM {own}")
        assert any("documents_by_title" in row for row in cursor.fetchall())


@pytest.mark.parametrize(
    "arguments",
    [
        ["postgresql://ann:hunter2@{}/none"],
        ["postgresql://ann:hun@ter2@{}/x"],
        ["mysql://ann:hunter2@{}"],
        ["sqlite:///a", "postgresql://ann:hunter2@{}"],
    ],
)
def test_a_refusal_never_quotes_a_password(arguments, capsys):
    with _new_schema() as server:
        address = urlsplit(server).netloc.rpartition("@")[2]
        status, message = command(["copy", *(each.format(address) for each in arguments)])
    assert status == 2 and message and "ter2" not in message
