#!/usr/bin/env python3
"""Score `classify train` and `classify predict` on a corpus's own split. Standard library only."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from harness import Row, read_rows, run, share, write_rows


def macro_f1(outcomes: list[tuple[str, str]]) -> float | None:
    def f1(label: str) -> float:
        return 2 * outcomes.count((label, label)) / sum(pair.count(label) for pair in outcomes)

    return share(f1(label) for label in {truth for truth, _ in outcomes})


def thinned(train: list[Row], size: int) -> list[Row]:
    """Every third class, in order of name, keeps only so many training examples, drawn at random."""
    dropped, chance = set(), random.Random(0)
    for label in sorted({row["label"] for row in train})[::3]:
        own = [number for number, row in enumerate(train) if row["label"] == label]
        dropped.update(chance.sample(own, max(len(own) - size, 0)))
    return [row for number, row in enumerate(train) if number not in dropped]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--command", action="append", help="default: simlib; repeat to compare in one run")
    parser.add_argument("--thin", type=int, nargs="?", const=25, metavar="N", help=thinned.__doc__)
    options = parser.parse_args()
    rows = read_rows(options.corpus)
    train = [row for row in rows if row["split"] == "train"]
    if options.thin:
        train = thinned(train, options.thin)
    test = [row | {"id": f"test-{number}"} for number, row in enumerate(rows) if row["split"] == "test"]
    for command in options.command or ["simlib"]:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            labelled, unseen = (
                write_rows(home / "train.jsonl", train, ("id", "text", "label")),
                write_rows(home / "test.jsonl", test),
            )
            trained = run(command, "classify", "train", labelled, home=home)
            predicted = run(command, "classify", "predict", unseen, "--json", home=home)
        labels = {row["id"]: row["label"] for row in predicted.rows()}
        outcomes = [(row["label"], labels.get(row["id"], "")) for row in test]
        figures = {
            "command": command,
            "accuracy": share(truth == label for truth, label in outcomes),
            "macro_f1": macro_f1(outcomes),
            "train_cpu_s": round(trained.cpu_s, 1),
            "predict_cpu_s": round(predicted.cpu_s, 1),
        }
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
