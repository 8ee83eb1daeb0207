import json
import os
import re
import signal
import socket
import subprocess
import sys

import pytest

from tests.samples import about, examples, prose

RESULTS = ["kept.jsonl", "removed.jsonl", "set_aside.jsonl", "summary.html", "summary.json"]


def told(outcome):
    """The messages about input. Those about repeated ids come in no fixed order."""
    return sorted(line for line in outcome.stderr.splitlines() if not re.match("(sketch|judge|write): ", line))


def results(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("runner", "method"), [("hadoop", "jaccard"), ("spark", "paragraphs")])
def test_a_cluster_writes_the_very_bytes_of_a_local_run(runner, method, request, simlib, crawl, tmp_path):
    request.getfixturevalue(runner)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/broken.txt").symlink_to("nowhere")
    arguments, stdin = ["dedup", "crawl", "links", "-", "--method", method, "--json", "--out"], prose("page", 120)
    local = simlib(*arguments, "local", stdin=stdin)
    spread = simlib(*arguments, "spread", "--runner", runner, stdin=stdin)
    assert (spread.returncode, spread.stdout, told(spread)) == (3, local.stdout, told(local))
    assert results(tmp_path / "spread") == results(tmp_path / "local")
    assert sorted(results(tmp_path / "local")) == RESULTS
    summary = json.loads(local.stdout)
    assert summary["removed"] > 500 and summary["groups"] > 1 and summary["set_aside"] == 4
    assert local.stderr.count("came earlier in the input") == 1
    assert len(re.findall(r"^\w+: finished in .* counters \{", spread.stderr, re.MULTILINE)) == 3


def test_hadoop_gives_a_local_runs_results_from_hdfs_to_hdfs_with_the_model(hadoop, hdfs, simlib, crawl, tmp_path):
    (tmp_path / "train.jsonl").write_text("\n".join(map(json.dumps, examples(Sport="sport", Money="money"))))
    rows = [{"id": f"{name}{copy}", "text": about(name, "copied")} for name in ("sport", "money") for copy in (1, 2)]
    (crawl / "topics.jsonl").write_text("\n".join(map(json.dumps, rows)))
    simlib("classify", "train", "train.jsonl")
    hadoop("-put", crawl, hdfs)
    flags = ["--method", "paragraphs", "--features", "--category", "Money"]
    local = simlib("dedup", crawl, "--out", "local", *flags)
    removed = {json.loads(line)["id"] for line in (tmp_path / "local/removed.jsonl").read_text().splitlines()}
    assert removed & {row["id"] for row in rows} == {"money2"}
    arguments = ["dedup", f"{hdfs}/crawl", "--out", f"{hdfs}/clean, [a]", "--runner", "hadoop", *flags]
    spread = simlib(*arguments, "--scratch", f"{hdfs}/scratch")
    assert (spread.returncode, [line.replace(hdfs, str(tmp_path)) for line in told(spread)]) == (3, told(local))
    assert len(set(re.findall(r"started (job_\d+_\d+)", spread.stderr))) == 3

    hadoop("-get", f"{hdfs}/clean*", f"{hdfs}/scratch", tmp_path)
    assert not list((tmp_path / "scratch").iterdir())
    found = {
        path.name: b"".join(part.read_bytes() for part in (sorted(path.iterdir()) if path.is_dir() else [path]))
        for path in (tmp_path / "clean, [a]").iterdir()
    }
    renamed = {name: data.replace(hdfs.encode(), bytes(tmp_path)) for name, data in found.items()}
    assert renamed == results(tmp_path / "local")

    again = simlib(*arguments)
    assert again.returncode == 2 and "kept.jsonl exists" in again.stderr


def test_a_stopped_run_kills_its_job_and_leaves_nothing(hadoop, hdfs, crawl, tmp_path):
    arguments = ["dedup", crawl, "--out", f"{hdfs}/out", "--runner", "hadoop", "--scratch", hdfs]
    with subprocess.Popen([sys.executable, "-m", "simlib", *arguments], stderr=subprocess.PIPE, text=True) as run:
        job = next(line for line in run.stderr if "started" in line).split()[-1]
        run.send_signal(signal.SIGTERM)
        assert f"killed {job}" in run.stderr.read()
    assert run.returncode == 128 + signal.SIGTERM
    status = [f"{os.environ['HADOOP_HOME']}/bin/yarn", "application", "-status", job.replace("job", "application")]
    assert "Final-State : KILLED" in subprocess.run(status, capture_output=True, text=True).stdout
    assert [line.split()[-1] for line in hadoop("-ls", "-R", hdfs).decode().splitlines()] == [f"{hdfs}/out"]


def test_a_missing_path_on_hdfs_is_a_wrong_call(hdfs, simlib):
    outcome = simlib("dedup", f"{hdfs}/absent", "--out", "out", "--runner", "hadoop")
    assert (outcome.returncode, outcome.stderr) == (2, f"simlib: {hdfs}/absent does not exist\n")


def test_a_cluster_that_is_down_is_told_at_once(hadoop, simlib, crawl, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        scratch = f"hdfs://127.0.0.1:{closed.getsockname()[1]}/tmp"
        outcome = simlib("dedup", crawl, "--out", "out", "--runner", "hadoop", "--scratch", scratch)
    assert outcome.returncode == 2 and "Connection refused" in outcome.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["crawl", "--runner", "spark", "--against-corpus"], "--against-corpus needs the store"),
        (["--runner", "hadoop"], "grouping the corpus needs the store"),
        (["hdfs:///crawl"], "needs --runner hadoop"),
        (["crawl", "--runner", "hadoop"], "`hadoop` command was not found|needs an extra"),
    ],
)
def test_what_cannot_run_is_refused_with_the_remedy(simlib, crawl, arguments, message):
    outcome = simlib("dedup", *arguments, "--out", "out", PATH="", HADOOP_HOME="", HADOOP_COMMON_HOME="")
    assert outcome.returncode == 2 and re.search(message, outcome.stderr)
