#!/usr/bin/env python3
"""Time `related` on a corpus and on one ten times as large, beside an exhaustive search.

The small corpus is the file's, and the large one is grown from it. With --real, the large one is the file's and the
small one a tenth of it, so that the queries' words have ten times the holders. The queries are in neither.
Times are CPU seconds, the least of three runs. A command's include its start-up; a call's are of one query in Python.
The exhaustive search is scikit-learn's cosine over the same words, with its matrix in memory already.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from grow import grow
from harness import Row, read_rows, run, write_rows
from score_related import spaced
from sklearn.feature_extraction.text import TfidfVectorizer

import simlib

QUERIES, RUNS = 100, 3


def milliseconds_each(answer: Callable[[Row], object], queries: list[Row]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        for query in queries:
            answer(query)
        times.append(time.process_time() - start)
    return 1000 * min(times) / len(queries)


def measure(corpus: Path, queries: list[Row], home: Path) -> dict[str, float]:
    one, many = write_rows(home.parent / "one.jsonl", queries[:1]), write_rows(home.parent / "many.jsonl", queries)
    run("simlib", "ingest", corpus, home=home)
    figures = {"mb": corpus.stat().st_size / 1e6, "first_command_s": run("simlib", "related", one, home=home).cpu_s}
    for name, arguments in {"one": [one], "hundred": [many], "hundred_at_level_5": [many, "--level", 5]}.items():
        runs = [run("simlib", "related", *arguments, "--json", home=home) for _ in range(RUNS)]
        figures[f"{name}_command_s"] = min(each.cpu_s for each in runs)
    with simlib.Corpus.open(f"sqlite:///{next(home.glob('*.db'))}") as opened:
        figures["call_ms"] = milliseconds_each(opened.related, queries)
    start, vectorizer = time.process_time(), TfidfVectorizer()
    vectors = vectorizer.fit_transform(spaced([row["text"] for row in read_rows(corpus)], 2))
    figures["exhaustive_set_up_s"] = time.process_time() - start

    def exhaustive(query: Row) -> object:
        return (vectors @ vectorizer.transform(spaced([query["text"]], 2)).T).toarray()[:, 0].argpartition(-10)

    return figures | {"exhaustive_call_ms": milliseconds_each(exhaustive, queries)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--real", action="store_true")
    options = parser.parse_args()
    rows = [{"id": row["id"], "text": row["text"]} for row in read_rows(options.corpus)]
    step = len(rows) // QUERIES
    queries, stored = rows[::step][:QUERIES], [row for at, row in enumerate(rows) if at % step]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (
            write_rows(folder / "small.jsonl", stored[::10] if options.real else stored),
            folder / "large.jsonl",
        )
        large = write_rows(large, stored) if options.real else grow(small, large, 10 * small.stat().st_size / 1e6)
        before, after = (measure(path, queries, folder / path.stem) for path in (small, large))
    for name, value in before.items():
        figures = {"small": value, "large": after[name], "ratio": after[name] / value}
        print(json.dumps({"measure": name} | {size: round(figure, 2) for size, figure in figures.items()}))


if __name__ == "__main__":
    main()
