#!/usr/bin/env python3
"""Grow a corpus in daily batches, and measure ingest and check at each size.

Each day is one `simlib ingest`. Each size has a store of its own, so that all are checked last, one after another.
Ingest's speed is over the days since the size before, merges included. The checks are 420 passages planted as
`score_reuse.py` does, from documents of every day; and 420 new documents. A batch is one command, start-up included.
A single check is the median of Python calls on a warm corpus.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness import Row, Run, read_rows, run, write_rows
from recombine import Recombiner
from score_reuse import plant, score_planted
from speed_check import QUERIES, on_postgresql

import simlib


def single_ms(url: str, rows: list[Row]) -> float:
    with simlib.Corpus.open(url) as corpus:
        times = []
        for row in rows[:150]:
            start = time.perf_counter()
            corpus.check(row["text"])
            times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def measured(url: str, folder: Path, sample: list[Row], new: list[Row]) -> Row:
    command, planted, figures = f"env SIMLIB_DATABASE_URL={url} simlib", plant(sample, 0), {}
    for name, rows in (("planted", planted), ("new", new)):
        path = write_rows(folder / "queries.jsonl", rows)
        run(command, "check", path, "--json", home=folder)  # The other stores have pushed this one out of memory.
        checked = run(command, "check", path, "--json", home=folder)
        figures[f"{name}_batch_ms"] = 1000 * checked.wall_s / len(rows)
        figures[f"{name}_single_ms"] = single_ms(url, rows)
        figures["check_peak_mb"] = max(figures.get("check_peak_mb", 0), checked.peak_mb)
        if name == "planted":
            recall = score_planted(planted, {report["id"]: report for report in checked.rows()})
    [status] = run(command, "status", "--json", home=folder).rows()
    figures |= {"disk_mb": status["size"] / 1e6, "segments": status["segments"]}
    return {name: round(value, 1) for name, value in figures.items()} | recall


def ingested(days: list[Run], megabytes: float) -> Row:
    return {
        "new_mb": round(megabytes),
        "ingest_mb_per_s": round(megabytes / sum(day.wall_s for day in days), 1),
        "ingest_mb_per_cpu_s": round(megabytes / sum(day.cpu_s for day in days), 1),
        "slowest_day_s": round(max(day.wall_s for day in days), 1),
        "ingest_peak_mb": round(max(day.peak_mb for day in days)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--day", type=int, default=10_000, help="documents in a batch")
    parser.add_argument("--postgresql", metavar="URL", help="grow them there too")
    options = parser.parse_args()
    source = Recombiner([row for path in options.corpora for row in read_rows(path)], seed=0)
    new = [{"id": f"new-{at}", "text": text} for at, text in enumerate(source.texts(QUERIES))]
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as schemas:
        folder, stored, sample, figures, samples = Path(scratch), 0, list[Row](), {}, {}
        urls = {("sqlite", size): f"sqlite:///{folder}/{size}.db" for size in options.sizes}
        for size in options.sizes if options.postgresql else ():
            urls["postgresql", size] = schemas.enter_context(on_postgresql(options.postgresql))
        for size in options.sizes:
            days, megabytes = {store: list[Run]() for store in urls if store[1] >= size}, 0.0
            while stored < size:
                rows = [{"id": stored + at, "text": text} for at, text in enumerate(source.texts(options.day))]
                sample += random.Random(stored).sample(rows, QUERIES)
                path, stored = write_rows(folder / "day.jsonl", rows), stored + len(rows)
                megabytes += path.stat().st_size / 1e6
                for store, runs in days.items():
                    runs.append(run(f"env SIMLIB_DATABASE_URL={urls[store]} simlib", "ingest", path, home=folder))
            figures |= {store: ingested(runs, megabytes) for store, runs in days.items() if store[1] == size}
            samples[size] = sample.copy()
        for (name, size), url in urls.items():
            about = {"store": name, "documents": size} | figures[name, size]
            print(json.dumps(about | measured(url, folder, samples[size], new)), flush=True)


if __name__ == "__main__":
    main()
