#!/usr/bin/env python3
"""Score `check` with embeddings and without, by the measures of score_reuse.py, and give what they cost.

With --share, the sources lie among that share of three other corpora. Embedding all of those takes over an hour:
with --home, a run that is stopped goes on where it was.
The set `events` is Chinese reports of the same events, each checked against the others. It has no labels, so the
measure is how many pairs only the embeddings name.
"""

import argparse
import json
import random
import shutil
import tempfile
from pathlib import Path

from harness import Row, Run, read_rows, run, write_rows
from score_reuse import score_labelled

SETS = "translated", "rewrites", "retold_zh", "answers", "meter", "events"
BACKGROUND = "en_20news", "en_reuters", "zh_sogou"
REPORTS_OF_EVENTS = 200


def size_of(store: Path) -> int:
    return sum(path.stat().st_size for path in store.rglob("*") if path.is_file())


def per_thousand(done: Run, count: int) -> Row:
    return {"cpu_s_per_1000": round(1000 * done.cpu_s / count, 1), "peak_mb": round(done.peak_mb)}


def stock(command: str, store: Path, name: str, rows: list[Row]) -> None:
    """The costs are given only if this run did all the embedding."""
    path = write_rows(store.parent / f"{name}.jsonl", rows)
    is_new = run(command, "ingest", path, "--collection", name, "--json", home=store).rows()[0]["added"] == len(rows)
    before, enabled = size_of(store), run(command, "semantic", "enable", home=store)
    if is_new:
        sizes = {"input": path.stat().st_size, "disk": size_of(store) - before}
        costs = {f"{what}_mb_per_1000": round(size / 1000 / len(rows), 1) for what, size in sizes.items()}
        print(
            json.dumps({"embedded": name, "documents": len(rows)} | per_thousand(enabled, len(rows)) | costs),
            flush=True,
        )


def reports_of_events(data: Path) -> list[Row]:
    rows = read_rows(data / "zh_events.jsonl.xz")
    events = sorted({row["event"] for row in rows})
    most = REPORTS_OF_EVENTS // len(events) + 1
    return [row for event in events for row in [row for row in rows if row["event"] == event][:most]]


def score(command: str, data: Path, store: Path, name: str) -> None:
    if name == "events":
        sources = queries = reports_of_events(data)
    else:
        sources, queries = (read_rows(data / f"reuse_{name}_{part}.jsonl.xz") for part in ("sources", "queries"))
    stock(command, store, name, sources)
    drafts = write_rows(store.parent / "drafts.jsonl", queries)
    itself = ["--collection", name] if queries is sources else []
    for mode, flags in (("without", ["--no-semantic"]), ("with", [])):
        checked = run(command, "check", drafts, "--json", *itself, *flags, home=store)
        reports = {report["id"]: report for report in checked.rows()}
        if any(method["status"] != "used" for report in reports.values() for method in report["methods"]):
            raise SystemExit("a method did not search the whole corpus")
        measures = {key: value for key, value in score_labelled(queries, reports).items() if value not in (None, {})}
        pairs = {"pairs_named": sum(len(report["sources"]) for report in reports.values())}
        print(
            json.dumps({"set": name, "embeddings": mode} | measures | pairs | per_thousand(checked, len(queries))),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the text corpora")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--share", type=float, default=0, help="of the other corpora, from 0 to 1")
    parser.add_argument("--home", type=Path, help="keep the stores here")
    parser.add_argument("--command", default="simlib")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.home or Path(scratch)) / f"share-{options.share:g}-seed-{options.seed}"
        (background := home / "background").mkdir(parents=True, exist_ok=True)
        for name in BACKGROUND if options.share else ():
            rows = read_rows(options.data / f"{name}.jsonl.xz")
            chosen = random.Random(options.seed).sample(rows, int(len(rows) * options.share))
            stock(options.command, background, name, chosen)
        for name in options.sets:
            if not (home / name).exists():
                shutil.copytree(background, home / "copying", dirs_exist_ok=True).rename(home / name)
            score(options.command, options.data, home / name, name)


if __name__ == "__main__":
    main()
