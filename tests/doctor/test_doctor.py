import shutil
from pathlib import Path

import pytest

from simlib import Corpus, SimlibError
from simlib.search import publish
from simlib.store import texts
from tests.cli.conftest import simlib  # noqa: F401
from tests.faults.jobs import answers_of, rows_of
from tests.search.conftest import down, engine, server  # noqa: F401
from tests.upgrades.dumps import dumped, load, raw

ROWS = rows_of("a")
OF_INDEX = "(SELECT min(number) FROM segments WHERE index_name = '{}')"
PASSAGES, KEYWORDS, DUPLICATES = map(OF_INDEX.format, ["passages", "keywords", "duplicates"])
FIRST_PAGE = "(SELECT min(number) FROM pages WHERE number >> 33 = {})"
DAMAGE = {
    "counts": [
        "UPDATE collections SET documents = 7",
        "UPDATE counters SET value = 1 WHERE name <> 'search'; DELETE FROM counters WHERE name = 'group'",
    ],
    "derived": [
        "INSERT INTO categories VALUES (999, 'news', 1); INSERT INTO members VALUES (999, 1, 1)",
        "INSERT INTO pending VALUES ('keywords', 999); UPDATE matches SET source = 999 WHERE copy = 2",
        "DELETE FROM matched WHERE document < 9; DELETE FROM matches WHERE copy < 9",
    ],
    "segments": [
        f"DELETE FROM pages WHERE number = {FIRST_PAGE.format(PASSAGES)}",
        f"UPDATE pages SET postings = substr(postings, 1, 21) WHERE number = {FIRST_PAGE.format(DUPLICATES)}",
        f"UPDATE pages SET postings = substr(postings, 9) WHERE number = {FIRST_PAGE.format(KEYWORDS)}",
        f"UPDATE segments SET page_bits = 40 WHERE number = {PASSAGES}",
        "UPDATE indexes SET folding = substr(folding, 1, 99) WHERE name = 'passages'",
        "INSERT INTO pages SELECT number + 8589934592000, postings FROM pages",
    ],
    "postings": [
        f"DELETE FROM pages WHERE number >> 33 = {index}; DELETE FROM segments WHERE number = {index}"
        for index in (PASSAGES, KEYWORDS)
    ],
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The tables of a sound store, and its answers."""
    url = f"sqlite:///{tmp_path_factory.mktemp('doctor')}/corpus.db"
    with Corpus.open(url) as corpus:
        corpus.ingest(ROWS[:10], collection="news")
        corpus.ingest(ROWS[10:], collection="news")
        answers = answers_of(corpus)
    return dumped(url), answers


@pytest.fixture
def damaged(whole, url, monkeypatch):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)

    def damage(script=""):
        load(whole[0], url)
        with raw(url) as cursor:
            for statement in filter(None, script.split(";")):
                cursor.execute(statement)
        return url

    return damage


on_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)


def faults(outcome):
    return [finding for finding in outcome.rows[0]["findings"] if finding["is_fault"]]


def test_a_sound_store_has_no_faults_and_stays_as_it_is(damaged, simlib):  # noqa: F811
    before = dumped(url := damaged())
    outcome = simlib("doctor", "--repair")
    assert outcome.status == 0 and outcome.out.endswith("No faults.\n")
    assert "passages of 40 documents, keywords of 40 documents" in outcome.out
    assert dumped(url) == before


@pytest.mark.parametrize(
    ("url", "check", "script"),
    [("sqlite", check, script) for check in DAMAGE for script in DAMAGE[check]]
    + [("postgresql", check, DAMAGE[check][0]) for check in DAMAGE],
    indirect=["url"],
)
def test_damage_is_found_and_mended_only_when_asked(damaged, whole, simlib, check, script):  # noqa: F811
    before = dumped(url := damaged(script))
    outcome = simlib("doctor", "--json")
    assert outcome.status == 1
    assert {(fault["check"], fault["remedy"]) for fault in faults(outcome)} == {(check, "run `simlib doctor --repair`")}
    assert dumped(url) == before
    outcome = simlib("doctor", "--repair")
    assert outcome.status == 0 and f"Repaired ({check})" in outcome.out
    with Corpus.open() as corpus:
        assert answers_of(corpus) == whole[1]


@on_sqlite
def test_one_changed_bit_of_a_posting_is_found(damaged):
    with raw(url := damaged()) as cursor:
        query = f"SELECT number, postings FROM pages WHERE number = {FIRST_PAGE.format(PASSAGES)}"
        number, page = cursor.execute(query).fetchone()
        cursor.execute(
            "UPDATE pages SET postings = ? WHERE number = ?", [page[:8] + bytes([page[8] ^ 8]) + page[9:], number]
        )
    with Corpus.open(url) as corpus:
        [finding] = corpus.doctor().findings
        assert "lacks keys of 1 of the 40" in finding.problem and len(finding.examples) == 1
        assert corpus.doctor(repair=True).sound


@on_sqlite
def test_a_sample_goes_by_its_seed_and_full_takes_all(damaged, monkeypatch):
    monkeypatch.setattr("simlib.doctor.postings.SAMPLE_SIZE", 5)
    with Corpus.open(damaged("DELETE FROM pages; DELETE FROM segments")) as corpus:
        named = [corpus.doctor(**how).findings[0].examples for how in ({}, {}, {"seed": 1}, {"full": True})]
    assert named[0] == named[1] != named[2]
    assert list(map(len, named)) == [5, 5, 5, 40]


@pytest.mark.parametrize(
    ("url", "script"),
    [
        ("sqlite", "DELETE FROM texts WHERE number = 1"),
        ("postgresql", "UPDATE texts SET texts = substr(texts, 1, 200) WHERE number = 1"),
        ("sqlite", "UPDATE documents SET digest = substr(digest, 2) WHERE number = 3"),
        ("sqlite", "DELETE FROM documents WHERE number = 3"),
    ],
    indirect=["url"],
)
def test_lost_text_is_given_up_only_when_asked_and_can_be_ingested_again(damaged, whole, simlib, script):  # noqa: F811
    before = dumped(url := damaged(script))["texts"]
    outcome = simlib("doctor", "--repair", "--json")
    assert outcome.status == 1 and "--drop-damaged" in faults(outcome)[0]["remedy"]
    assert dumped(url)["texts"] == before
    assert simlib("doctor", "--drop-damaged").status == 0
    with Corpus.open() as corpus:
        assert 0 < corpus.ingest(ROWS, collection="news").added <= 10
        assert answers_of(corpus)["matches"] == whole[1]["matches"]
        assert {row["text"] for row in corpus.export()} == {row["text"] for row in ROWS}


def test_a_torn_block_gets_a_message_that_names_the_doctor():
    with pytest.raises(SimlibError, match="simlib doctor"):
        texts.decompress_blocks([texts.Block(1, texts.compress_texts([b"one two three"])[0][1][:-3])])


def test_documents_whose_collection_is_lost_come_back_under_a_new_name(damaged):
    with Corpus.open(damaged("DELETE FROM collections")) as corpus:
        assert corpus.doctor(repair=True).sound
        [name] = corpus.status().collections
        assert corpus.ingest(ROWS, collection=name).unchanged == len(ROWS)


@on_sqlite
def test_a_version_stored_twice_is_dropped(damaged):
    with Corpus.open(url := damaged()) as corpus:
        corpus.ingest([ROWS[0] | {"id": "twin"}], collection="news")
        with raw(url) as cursor:
            cursor.execute("UPDATE documents SET name_key = 5 WHERE number IN (1, 41)")
        assert corpus.doctor(repair=True).repaired[0].examples == ["twin (version 1, in news)"]
        assert corpus.status().documents == len(ROWS)


@on_sqlite
def test_lost_embeddings_are_pending_again_and_a_missing_model_is_named(damaged):
    scheme = '{"model": "/no/such/model", "digest": "", "version": 1}'
    script = f"INSERT INTO indexes SELECT 'embeddings', '{scheme}', folding FROM indexes LIMIT 1"
    with Corpus.open(damaged(f"{script}; INSERT INTO embedding_shards VALUES (0, 5)")) as corpus:
        assert [each.check for each in corpus.doctor(repair=True).findings] == ["work", "model"]
        assert corpus.status().later_stages == {"embeddings": len(ROWS)}
        corpus.disable_semantic()
        assert corpus.doctor().sound


def test_a_lost_table_is_named_and_nothing_is_built_on_it(damaged, simlib):  # noqa: F811
    damaged("DROP TABLE matched; DELETE FROM pages")
    outcome = simlib("doctor", "--repair", "--json")
    assert faults(outcome)[0]["examples"] == ["matched"]
    assert (outcome.status, outcome.rows[0]["repaired"]) == (1, [])


@on_sqlite
@pytest.mark.parametrize("start", [0, 200, 0.3, 0.6, 0.9])
def test_a_file_that_is_overwritten_in_part_gets_a_remedy_and_no_traceback(damaged, simlib, start):  # noqa: F811
    path = Path(damaged().removeprefix("sqlite:///"))
    with path.open("r+b") as file:
        file.seek(start if isinstance(start, int) else int(start * path.stat().st_size))
        file.write(b"\xa5" * 40_000)
    before, outcome = path.read_bytes(), simlib("doctor", "--repair")
    assert outcome.status in (1, 2) and "restore a backup" in outcome.out + outcome.err
    assert path.read_bytes() == before


def test_no_store_is_made_or_upgraded(url, whole, simlib, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    outcome = simlib("doctor", "--repair")
    assert outcome.status > 0 and "no corpus" in outcome.out + outcome.err
    assert not list(tmp_path.iterdir())
    load(whole[0], url, migrations=1)
    before = dumped(url)
    assert "an older simlib wrote it" in simlib("doctor", "--repair").out
    assert dumped(url) == before


@on_sqlite
def test_waiting_work_is_a_note_and_another_scheme_is_left_alone(damaged):
    script = "UPDATE indexes SET scheme = 'old' WHERE name = 'keywords'; INSERT INTO pending VALUES ('passages', 1)"
    before = dumped(url := damaged(f"{script}; INSERT INTO set_aside VALUES (1, 'crawl', 0, NULL, 'a', 'b', 0)"))
    with Corpus.open(url) as corpus:
        diagnosis = corpus.doctor()
        assert diagnosis.sound and len(diagnosis.findings) == 3 and dumped(url) == before
        corpus.run(retry=True)
        assert not corpus.doctor().findings


@on_sqlite
def test_a_nearly_full_disk_is_a_fault(damaged, monkeypatch, tmp_path):
    monkeypatch.setattr("simlib.doctor.services.MIN_FREE_BYTES", shutil.disk_usage(tmp_path).total + 1)
    with Corpus.open(damaged()) as corpus:
        assert [each.check for each in corpus.doctor().findings if each.is_fault] == ["disk"]


@on_sqlite
def test_an_engine_that_is_down_is_a_fault_that_shows_no_password(damaged, down):  # noqa: F811
    with Corpus.open(damaged(), down) as corpus:
        [finding] = corpus.doctor().findings
    assert finding.is_fault and "can't reach" in finding.problem and "s3cret" not in repr(finding)


@on_sqlite
def test_what_the_engine_has_lost_is_sent_again(damaged, engine):  # noqa: F811
    def lose_one():
        query = {"query": {"term": {"id": "a1"}}}
        engine.server.call("POST", f"/{engine.prefix}-*-documents/_delete_by_query?refresh=true", query)

    with Corpus.open(damaged(), engine.url) as corpus:
        assert [each.remedy for each in corpus.doctor().findings] == ["run `simlib publish`"]
        assert not engine.indices()
        publish.publish(corpus.database, engine.url)
        for lose in (lose_one, engine.wipe):
            assert not corpus.doctor().findings
            lose()
            assert not corpus.doctor().sound
            assert corpus.doctor(repair=True).sound
            assert len(engine.ids()) == len(ROWS)
