#!/usr/bin/env python3
"""What `dedup --method paragraphs` removes that the default does not, on a corpus with real reprints.

Recall is against an exhaustive search: the documents of which an earlier one holds the threshold's share of tokens.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from harness import TOKEN, Row, read_rows

import simlib

SHINGLE = 5


def shingles(row: Row) -> list[tuple[str, ...]]:
    words = TOKEN.findall(row["text"].casefold())
    return list(zip(*(words[at:] for at in range(SHINGLE)), strict=False))


def contained(rows: list[Row], threshold: float) -> set[str]:
    """Those that an earlier kept document mostly covers, whatever their paragraphs."""
    holders, found = defaultdict(list), set()
    for row in rows:
        own, covered, reach = shingles(row), Counter(), {}
        for at, shingle in enumerate(own):
            for other in holders.get(shingle, ()):
                covered[other] += at + SHINGLE - max(at, reach.get(other, 0))
                reach[other] = at + SHINGLE
        if max(covered.values(), default=0) >= threshold * (len(own) + SHINGLE - 1):
            found.add(row["id"])
        else:
            for shingle in set(own):
                holders[shingle].append(row["id"])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threshold", type=float, default=0.8)
    parser.add_argument("--features", metavar="MODEL", help="a classifier whose words weigh more in the SimHash")
    options = parser.parse_args()
    rows = {row["id"]: {"id": row["id"], "text": row["text"]} for row in read_rows(options.corpus)}
    default, paragraphs = (
        {
            removal.id: removal.kept_id
            for removal in simlib.dedup(rows.values(), options.threshold, method=method, features=features).removed
        }
        for method, features in (("jaccard", None), ("paragraphs", options.features))
    )
    only = [
        (set(shingles(rows[id])), set(shingles(rows[kept]))) for id, kept in paragraphs.items() if id not in default
    ]
    truth = contained(list(rows.values()), options.threshold)
    figures = {
        "documents": len(rows),
        "removed_by_default": len(default),
        "removed_by_paragraphs": len(paragraphs),
        "only_by_default": len(default.keys() - paragraphs.keys()),
        "only_by_paragraphs": len(only),
        "their_median_jaccard": round(median(len(a & b) / len(a | b) for a, b in only), 2),
        "of_them_excerpts_of_a_text_twice_as_long": sum(len(b) >= 2 * len(a) for a, b in only),
        "recall_of_paragraphs": round(len(truth & paragraphs.keys()) / len(truth), 3),
        "recall_of_default": round(len(truth & default.keys()) / len(truth), 3),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
