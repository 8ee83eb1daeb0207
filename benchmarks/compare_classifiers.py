#!/usr/bin/env python3
"""Each method with each way of selecting features, at several budgets, on each corpus's own split.

Prints a Markdown table. A cell is accuracy, then macro precision / macro recall. No label counts as wrong.
"""

import argparse
from pathlib import Path

from harness import Row, read_rows

from simlib.classify.classifier import Classifier

METHODS = ("bayes", "rules", "combined")
SELECTIONS = {"fstm": "FSTM", "mi": "Plain MI"}


def cell(train: list[Row], test: list[Row], **recipe: object) -> str:
    figures = Classifier.train(train, **recipe).evaluate(test)
    return f"{figures.accuracy:.3f} ({figures.macro_precision:.3f} / {figures.macro_recall:.3f})".replace("0.", ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--features", type=int, nargs="+", default=[500, 2000, 10_000])
    options = parser.parse_args()
    print("| Corpus | Features | Selection |", " | ".join(f"`{method}`" for method in METHODS), "|")
    print("| --- " * (3 + len(METHODS)) + "|")
    for corpus in options.corpora:
        rows, name = read_rows(corpus), corpus.name.partition(".")[0]
        train, test = ([row for row in rows if row["split"] == split] for split in ("train", "test"))
        for features in options.features:
            for selection, title in SELECTIONS.items():
                cells = [cell(train, test, method=method, features=features, selection=selection) for method in METHODS]
                print(f"| `{name}` | {features:,} | {title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
