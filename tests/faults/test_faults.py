"""A few of each trial. benchmarks/faults.py runs hundreds, on real full disks, and restarts the servers."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest

from simlib.duplicates import output
from tests.faults.children import Child, command
from tests.faults.trials import bench_in
from tests.services import missing
from tests.upgrades.dumps import raw

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(scope="module")
def on_sqlite(tmp_path_factory):
    with bench_in(tmp_path_factory.mktemp("faults"), 1) as bench:
        yield bench


@pytest.fixture(scope="module")
def on_postgresql(tmp_path_factory):
    server = os.environ.get("SIMLIB_TEST_POSTGRESQL") or missing("PostgreSQL (see scripts/postgresql)")
    with bench_in(tmp_path_factory.mktemp("faults"), 2, server) as bench:
        yield bench


@pytest.mark.parametrize("job", ["ingest", "merge", "dedup", "crawl"])
def test_a_killed_job_run_again_gives_a_clean_runs_result(on_sqlite, job):
    on_sqlite.kill(job)


@pytest.mark.parametrize("job", ["group", "migration"])
def test_a_job_killed_on_postgresql_run_again_gives_a_clean_runs_result(on_postgresql, job):
    on_postgresql.kill(job)


@pytest.mark.parametrize(
    ("job", "most_bytes", "named"),
    [("ingest", 900_000, "corpus.db"), ("dedup", 20_000, "/out")],
)
def test_a_job_that_runs_out_of_room_says_where_and_loses_nothing(on_sqlite, job, most_bytes, named):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    outcome = on_sqlite.starve(job, nullcontext(limit))
    assert outcome.status == 2
    assert named in outcome.errors and "make room" in outcome.errors


def test_a_report_that_runs_out_of_room_leaves_the_earlier_one(tmp_path):
    (text := tmp_path / "a.txt").write_text("The night baker weighs the flour twice.")
    commands, environment = [["compare", text, text, "--html", tmp_path / "a.html"]], {"TMPDIR": str(tmp_path)}
    assert command(commands[0])[0] == 0
    before, limit = (tmp_path / "a.html").read_bytes(), partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000))
    assert "a.html: File too large; make room" in Child(commands, environment, limit).outcome().errors
    assert (tmp_path / "a.html").read_bytes() == before and not list(tmp_path.glob(".*"))


def test_scratch_files_that_run_out_of_room_are_not_blamed_on_the_corpus(on_postgresql):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000))
    assert "can't write scratch files in" in on_postgresql.starve("group", nullcontext(limit)).errors


def test_a_job_that_loses_its_connection_loses_nothing_else(on_postgresql):
    def cut_off(child):
        with raw(on_postgresql.server) as cursor:
            query = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s"
            cursor.execute(query, [on_postgresql.schema])
        child.resume()

    on_postgresql.interrupt("ingest", cut_off)


def test_four_writers_leave_what_one_would(on_postgresql):
    on_postgresql.crowd()


def test_a_dedup_killed_while_it_moves_its_results_needs_no_overwrite(on_sqlite, tmp_path):
    def die_before_kept():
        move = Path.replace
        Path.replace = lambda old, new: os.kill(os.getpid(), signal.SIGKILL) if "kept" in new.name else move(old, new)

    out, environment = tmp_path / "out", {"TMPDIR": str(tmp_path)}
    commands = [["dedup", on_sqlite.inputs / "a.jsonl", "--out", out]]
    assert Child(commands, environment, die_before_kept).outcome().status == -signal.SIGKILL
    assert (out / output.SUMMARY).exists()
    assert Child(commands, environment).outcome().status == 0
    assert {path.name for path in out.iterdir()} == {"kept.jsonl", *output.RESULTS[4:]}
    assert "--overwrite" in Child(commands, environment).outcome().errors


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="the system has no /dev/full")
def test_output_to_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-m", "simlib", "status"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"simlib: can't write the output: No space left on device; make room and run it again\n"
