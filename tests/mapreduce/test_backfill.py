import json
import shutil

from simlib import Corpus
from tests.samples import han, prose, words

QUERIES = [prose("page", 120), " ".join(words("chain", 400)[90:230]), han(1), prose(7, 900)[500:900], "another text"]


def answers(url):
    """All that a store says, but for when it first saw each document."""
    with Corpus.open(url) as corpus:
        rows = [row | {"first_seen": None} for row in corpus.export()]
        reports = [corpus.check(query) for query in QUERIES]
    assert all(report.sources for report in reports)
    return rows, [
        (report.score, report.searched, [(s.id, s.collection, s.version, s.passages) for s in report.sources])
        for report in reports
    ]


def test_a_backfill_on_hadoop_with_packed_workers_equals_an_ingest(hdfs, simlib, crawl, tmp_path):
    def into(store, *arguments, **variables):
        outcome = simlib(*arguments, "--json", SIMLIB_DATABASE_URL=f"sqlite:///{tmp_path}/{store}", **variables)
        assert outcome.returncode == 3, outcome.stderr
        return json.loads(outcome.stdout), answers(f"sqlite:///{tmp_path}/{store}")

    assert simlib("pack-workers", "workers.tar.gz").returncode == 0
    ingested = into("ingested", "ingest", crawl)
    assert into("filled", "backfill", crawl, "--workers-env", "workers.tar.gz", "--out", f"{hdfs}/out") == ingested
    assert into("loaded", "load", f"{hdfs}/out") == ingested


def test_a_backfill_on_spark_loads_once_and_only_where_it_fits(spark, simlib, crawl, tmp_path):
    ingested = simlib("ingest", crawl, "--json", SIMLIB_HOME="ingested")
    filled = simlib("backfill", crawl, "--runner", "spark", "--out", "out", "--json")
    assert (filled.returncode, filled.stdout) == (3, ingested.stdout)
    expected = answers(f"sqlite:///{tmp_path}/ingested/corpus.db")
    assert answers(None) == expected

    again = json.loads(simlib("load", "out", "--json").stdout)
    assert (again["added"], again["new_versions"]) == (0, 0) and answers(None) == expected
    assert "is not empty" in simlib("backfill", crawl, "--runner", "spark", "--out", "out").stderr

    def flipped(data):
        return data[:-99] + bytes([data[-99] ^ 1]) + data[-98:]

    for name, damage, message in [
        ("backfill.json", lambda data: data.replace(b'"scheme":"', b'"scheme":"0'), "another fingerprint scheme"),
        ("backfill.json", lambda data: data.replace(b'"folding":"', b'"folding":"0'), "another folding table"),
        ("part-0000001", lambda data: data[:-1], "not as the backfill left it"),
        ("part-0000000", flipped, "damaged"),
    ]:
        path = shutil.copytree(tmp_path / "out", tmp_path / "bad", dirs_exist_ok=True) / name
        path.write_bytes(damage(path.read_bytes()))
        refused = simlib("load", "bad", SIMLIB_HOME="empty")
        assert refused.returncode == 2 and message in refused.stderr
    assert json.loads(simlib("status", "--json", SIMLIB_HOME="empty").stdout)["documents"] == 0


def test_a_folder_without_a_manifest_is_not_loaded(simlib, crawl):
    outcome = simlib("load", crawl)
    assert outcome.returncode == 2 and "not the output of a finished" in outcome.stderr
