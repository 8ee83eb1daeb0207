#!/usr/bin/env python3
"""Time `simlib dedup --runner hadoop` from HDFS to HDFS, at several sizes, with one worker and with two.

It starts the cluster of scripts/hadoop anew for each number of workers, and stops it at the end.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grow import repeats
from harness import Row, read_rows

CLUSTER = Path(__file__).parents[1] / "scripts/hadoop"
FILES = 4
_JOB = re.compile(r"^(\w+): finished in ([\d.]+) s; counters (.*)", re.MULTILINE)


def grow_files(rows: list[Row], folder: Path, megabytes: int) -> None:
    folder.mkdir()
    source = repeats(rows, seed=0)
    for number in range(FILES):
        with (folder / f"{number}.jsonl").open("wb") as file:
            while file.tell() < megabytes * 1e6 / FILES:
                file.write(json.dumps(next(source), ensure_ascii=False).encode() + b"\n")


def start(workers: int) -> None:
    exports = subprocess.run([CLUSTER, "start", str(workers)], stdout=subprocess.PIPE, text=True, check=True).stdout
    os.environ.update(re.findall(r"(HADOOP_\w+)=(\S+)", exports))


def fs(*arguments: object) -> None:
    subprocess.run(
        [f"{os.environ['HADOOP_HOME']}/bin/hadoop", "fs", *map(str, arguments)], stdout=sys.stderr, check=True
    )


def dedup(*arguments: object) -> tuple[float, Row, str]:
    """Seconds, the summary and the log."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "simlib", "dedup", "--json", "--overwrite", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return round(time.perf_counter() - began, 1), json.loads(done.stdout), done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--mb", type=int, nargs="+", default=[30, 100, 300])
    options = parser.parse_args()
    rows, remote, alone = read_rows(options.corpus), f"hdfs:///tmp/speed-{os.getpid()}", {}
    with tempfile.TemporaryDirectory() as name:
        folder, reading = Path(name), ["--collection", "grown"]
        for size in options.mb:
            grow_files(rows, folder / str(size), size)
        dedup(options.corpus, "--out", folder / "out")  # compiles the kernels
        local = {size: dedup(folder / str(size), "--out", folder / "out", *reading) for size in options.mb}
        start(1)
        try:
            fs("-mkdir", "-p", remote)
            fs("-put", *(folder / str(size) for size in options.mb), remote)
            for workers in (1, 2):
                start(workers)
                for size in options.mb:
                    cluster = ["--runner", "hadoop", "--workers", workers]
                    seconds, summary, log = dedup(
                        f"{remote}/{size}", "--out", f"{remote}/out-{size}-{workers}", *cluster, *reading
                    )
                    jobs = {job: (float(took), json.loads(counters)) for job, took, counters in _JOB.findall(log)}
                    shuffled = {job: c["Map-Reduce Framework"]["Reduce shuffle bytes"] for job, (_, c) in jobs.items()}
                    figures = {
                        "mb": size,
                        "workers": workers,
                        "documents": summary["read"],
                        "removed": summary["removed"],
                        "same_summary_as_local": summary == local[size][1],
                        "local_s": local[size][0],
                        "wall_s": seconds,
                        "speed_up": round(alone.setdefault(size, seconds) / seconds, 2),
                        "jobs_s": {job: took for job, (took, _) in jobs.items()},
                        "shuffled_per_document": {job: round(n / summary["read"]) for job, n in shuffled.items()},
                    }
                    print(json.dumps(figures), flush=True)
        finally:
            try:
                fs("-rm", "-r", "-f", remote)
            finally:
                subprocess.run([CLUSTER, "stop"], check=True)


if __name__ == "__main__":
    main()
