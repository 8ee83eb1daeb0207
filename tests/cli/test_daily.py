import csv
import io
import json
import subprocess
import sys

import pytest

from tests.samples import ZH, about, examples, prose
from tests.sites import Reply, Site, page

OURS = prose("ours", 80)


@pytest.fixture
def drop(simlib, saved, url, monkeypatch):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    folder = saved("drop/ours.jsonl", [{"id": "=story", "text": OURS, "published": "2020-01-01"}]).parent
    simlib("sources", "add", "ours", folder)
    return folder


def day(simlib, *flags):
    outcome = simlib("run", "--json", *flags)
    return outcome.status, outcome.rows[0]


def test_a_run_finds_a_sites_copy_and_a_second_changes_nothing(simlib, saved, drop):
    simlib("classify", "train", saved("train.jsonl", examples(Sport="sport", Money="money")))
    routes = {
        "/": page(links=["/copy", "/own", "/gone"]),
        "/copy": page(f"{OURS}\n\n{ZH}"),
        "/own": page(about("sport", "x", 90)),
    }
    with Site(routes) as site:
        simlib("sources", "add", "rival", site.url, "--allow-private", "--delay", 0)
        _, first = day(simlib)
        stored, found = simlib("export").out, simlib("matches", "--json").rows
        _, second = day(simlib)
    assert [(match["copy"]["id"], match["source"]["id"]) for match in found] == [(f"{site.url}/copy", "=story")]
    assert '"category":"Sport"' in stored
    assert [(each["documents_today"], each["matches_today"]) for each in (first, second)] == [(3, 1), (3, 1)]
    assert (simlib("export").out, simlib("matches", "--json").rows) == (stored, found)
    assert not any(second["stages"][stage].get("documents") for stage in second["stages"])

    assert f"other    =story (ours, {drop}/ours.jsonl; 2020-01-01)" in simlib("matches").out
    [line] = csv.DictReader(io.StringIO(simlib("matches", "--csv").out.removeprefix("\ufeff")))
    assert (line["source_id"], line["text"]) == ("'=story", OURS)
    assert (
        not simlib("matches", "--json", "--min-score", "0.9").rows
        + simlib("matches", "--json", "--since", "2099-01-01").rows
    )
    assert simlib("matches", "--report", found[0]["copy"]["number"], "--html", "report.html").status == 0
    assert OURS in (drop.parent / "report.html").read_text("utf-8")


def test_a_bad_file_is_set_aside_until_it_is_mended_and_a_dead_source_blocks_nothing(simlib, saved, drop):
    broken = saved("drop/broken.docx", "not a Word file")
    assert (day(simlib)[0], day(simlib)[0], day(simlib, "--retry")[0]) == (3, 0, 3)
    assert [each["name"] for each in simlib("set-aside", "--json").rows] == [str(broken)]
    saved("drop/rows.jsonl", '{"text": "fine"}\n{broken\n')
    simlib("sources", "add", "gone", (gone := saved("gone/a.txt", "text")).parent)
    gone.unlink(), gone.parent.rmdir(), broken.unlink()
    status, done = day(simlib)
    assert (status, list(done["errors"]), done["documents_today"]) == (2, ["folders"], 2)
    assert [each["name"] for each in simlib("set-aside", "--json").rows] == [f"{drop}/rows.jsonl, line 2"]
    saved("drop/rows.jsonl", '{"text": "fine"}\n{"text": "mended"}\n')
    assert (day(simlib)[1]["documents_today"], simlib("set-aside").out) == (3, "")


def test_a_deleted_document_stays_deleted_when_its_file_changes(simlib, saved, drop):
    day(simlib)
    simlib("delete", "=story")
    saved("drop/ours.jsonl", [{"id": "=story", "text": OURS}, {"id": "next", "text": ZH}])
    day(simlib)
    assert [row["id"] for row in simlib("export").rows] == ["next"]


KILLED_AFTER_60 = """
import os, sys
from simlib.cli.main import main
from simlib.daily import drop_folders as dropped
dropped.FILES_PER_PART, ingest, calls = 20, dropped.ingest, iter(range(2))
def dying(*arguments):
    done = ingest(*arguments)
    return os._exit(9) if next(calls, None) is None else done
dropped.ingest = dying
main(["run"])
"""


def test_a_load_that_dies_after_60_of_100_ends_as_a_clean_one(simlib, saved, drop, tmp_path, monkeypatch):
    for number in range(99):
        saved(f"drop/{number:02}.txt", prose(number % 90))
    subprocess.run([sys.executable, "-c", KILLED_AFTER_60], check=False)
    assert simlib("status", "--json").rows[0]["documents"] == 60

    def outcome():
        done = day(simlib)[1]
        found = [(match["copy"]["id"], match["source"]["id"]) for match in simlib("matches", "--json").rows]
        return (
            done["documents_today"],
            done["matches_today"],
            sorted(found),
            [row["text"] for row in simlib("export").rows],
        )

    retried = outcome()
    monkeypatch.delenv("SIMLIB_DATABASE_URL")
    simlib("sources", "add", "ours", drop)
    assert retried == outcome()
    assert retried[:3] == (100, 9, [(f"{drop}/9{n}.txt", f"{drop}/0{n}.txt") for n in range(9)])


def test_a_watcher_is_told_once_and_a_failed_webhook_is_tried_again(simlib, saved, drop):
    with Site({"/hook": Reply(status=503)}) as site:
        assert "no collection 'our'" in simlib("watch", "add", "our").err
        simlib("watch", "add", "ours", "--webhook", f"{site.url}/hook?secret=1")
        day(simlib)
        rivals = [{"id": "thief", "text": OURS}, {"id": "quoter", "text": " ".join(OURS.split()[:20])}]
        simlib("ingest", saved("rivals.jsonl", rivals))
        failed = simlib("run")
        assert (failed.status, "answered 503" in failed.err, "secret" in failed.err + simlib("watch", "list").out) == (
            2,
            True,
            False,
        )
        site.routes["/hook"] = Reply()
        simlib("ingest", saved("rivals.jsonl", [{"id": "thief", "text": f"{OURS} updated"}]))
        assert (day(simlib)[0], day(simlib)[0], len(site.requests)) == (0, 0, 2)
        sent = json.loads(site.requests[1].body)
        assert [sent] == simlib("watch", "digest", "--json").rows
        assert [notice["copy"]["id"] for notice in sent["matches"]] == ["thief"]

        simlib("ingest", saved("rivals.jsonl", [{"id": "backdated", "text": OURS, "published": "1999-01-01"}]))
        day(simlib)
    assert "who was first is uncertain" in (shown := simlib("watch", "digest").out) and "one      backdated" in shown
    assert (simlib("watch", "remove", "ours").status, simlib("watch", "list").out) == (0, "")


def test_upkeep_merges_segments_and_loses_nothing(simlib, saved, drop):
    for number in range(3):
        simlib("ingest", saved(f"{number}.txt", prose(number)))
    assert "3 before, 1 now" in simlib("upkeep").out
    assert simlib("check", saved("draft.txt", prose(1)), "--json").rows[0]["score"] == 1
