#!/usr/bin/env python3
"""How often a news item is taken for a copy of one about another company: false alarms among texts written to a form.

Reuters' titles give each company's symbol, as in <IBM>. Items with one symbol are checked against all the others.
A source is false if it has other symbols only, and neither text has the first word of the other's title.
"""

import argparse
import json
import random
import re
from pathlib import Path

from harness import Row, read_rows, share
from score_reuse import ALARM, check

QUERIES = 1000


def symbols(row: Row) -> set[str]:
    return set(re.findall(r"<([^>]+)>", row["title"] or ""))


def are_unrelated(a: Row, b: Row) -> bool:
    if not symbols(b) or symbols(a) & symbols(b):
        return False
    return not any(x["title"].split()[0].lower() in f"{y['title']} {y['text']}".lower() for x, y in ((a, b), (b, a)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reuters", type=Path)
    parser.add_argument("--command", default="simlib")
    options = parser.parse_args()
    rows = {row["id"]: row for row in read_rows(options.reuters)}
    queries = random.Random(0).sample([row for row in rows.values() if len(symbols(row)) == 1], QUERIES)
    asked = {row["id"] for row in queries}
    reports, _ = check(options.command, [row for row in rows.values() if row["id"] not in asked], queries)
    kinds = [
        [
            {passage["kind"] for passage in source["passages"]}
            for source in reports[query["id"]]["sources"]
            if source["score"] >= ALARM and are_unrelated(query, rows[source["id"]])
        ]
        for query in queries
    ]
    reworded = share(bool(own) and all(each == {"paraphrased"} for each in own) for own in kinds)
    print(json.dumps({"false_alarms": share(map(bool, kinds)), "by_rewording_alone": reworded}))


if __name__ == "__main__":
    main()
