#!/usr/bin/env python3
"""The cost of one day's `simlib run`, with the same new documents, on a corpus and on a tenth of it."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from harness import read_rows, run, write_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--new", type=int, nargs="+", default=[0, 100, 1000], help="documents of each day")
    parser.add_argument("--command", default="simlib")
    options = parser.parse_args()
    rows = read_rows(options.corpus)
    random.Random(0).shuffle(rows)
    fresh, old = rows[: sum(options.new)], rows[sum(options.new) :]
    for size in (len(old) // 10, len(old)):
        with tempfile.TemporaryDirectory() as scratch:
            home, drop, taken = Path(scratch, "home"), Path(scratch, "drop"), 0
            drop.mkdir()
            write_rows(drop / "archive.jsonl", old[:size])
            run(options.command, "sources", "add", "drop", drop, home=home)
            figures = {"documents": size, "first_run_cpu_s": round(run(options.command, "run", home=home).cpu_s, 1)}
            for day, count in enumerate(options.new):
                if count:
                    write_rows(drop / f"day-{day}.jsonl", fresh[taken : (taken := taken + count)])
                figures[f"day_of_{count}_cpu_s"] = round(run(options.command, "run", home=home).cpu_s, 1)
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
