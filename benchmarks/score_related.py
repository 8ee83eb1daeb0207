#!/usr/bin/env python3
"""Measure how far `related`'s first ten agree with an exhaustive search, and the size of the keyword index.

The exhaustive search is the cosine of scikit-learn's default TF-IDF over simlib's own words. As usual, that drops words
of one character; `agreement_with_all_words` keeps them. A document that ties with the tenth counts as one of the ten.
"""

import argparse
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from harness import Row, read_rows, run, share, write_rows
from sklearn.feature_extraction.text import TfidfVectorizer

from simlib.language.lexicon import load_lexicon
from simlib.text.words import split_words

FIRST = 10
PRAGMAS = "page_count", "freelist_count", "page_size"


def spaced(texts: list[str], shortest: int) -> list[str]:
    """Each word is spelled as its hash."""
    batch = split_words([text.encode() for text in texts], load_lexicon())
    words = map(batch.of, range(len(texts)))
    return [" ".join(map(str, own.hashes[own.lengths >= shortest].tolist())) for own in words]


def agreement(rows: list[Row], answers: list[Row], shortest: int) -> float | None:
    places, shares = {row["id"]: at for at, row in enumerate(rows)}, []
    vectors = TfidfVectorizer().fit_transform(spaced([row["text"] for row in rows], shortest))
    by_word = vectors.T.tocsr()
    for answer in answers:
        cosines = (vectors[places[answer["id"]]] @ by_word).toarray()[0]
        cosines[places[answer["id"]]] = 0
        if len(best := np.sort(cosines[cosines > 0])[-FIRST:]):
            found = cosines[[places[each["id"]] for each in answer["related"][:FIRST]]]
            shares.append((found >= best[0] - 1e-9).sum() / len(best))
    return share(map(float, shares))


def store_bytes(home: Path) -> int:
    with closing(sqlite3.connect(next(home.glob("*.db")))) as connection:
        pages, free, size = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in PRAGMAS)
    return (pages - free) * size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--queries", type=int, default=2000)
    options = parser.parse_args()
    rows = read_rows(options.corpus)
    asked = {row["id"] for row in rows[:: -(-len(rows) // options.queries)]}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        corpus, home = write_rows(folder / "corpus.jsonl", rows), folder / "home"
        queries = write_rows(folder / "queries.jsonl", (row for row in rows if row["id"] in asked))
        one = write_rows(folder / "one.jsonl", rows[:1])
        for command in (["ingest", one, "--collection", "other"], ["related", one]):  # compiles, and builds the tables
            run("simlib", *command, home=folder / "warm")
        run("simlib", "ingest", corpus, "--collection", "all", home=home)
        before = store_bytes(home)
        indexed = run("simlib", "related", one, home=home)
        answered = run("simlib", "related", queries, "--collection", "all", "--json", home=home)
        size, growth = corpus.stat().st_size, store_bytes(home) - before
    figures = {
        "queries": len(asked),
        "agreement": agreement(rows, answered.rows(), 2),
        "agreement_with_all_words": agreement(rows, answered.rows(), 1),
        "index_per_input": round(growth / size, 3),
        "index_mb_per_cpu_s": round(size / 1e6 / indexed.cpu_s, 1),
        "index_peak_mb": round(indexed.peak_mb),
        "queries_per_cpu_s": round(len(asked) / answered.cpu_s),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
