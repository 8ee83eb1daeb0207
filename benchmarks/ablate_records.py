#!/usr/bin/env python3
"""`simlib extract records` with one step taken out: ablate_records.py STEP FILE... --json

filter      Looks and content count for nothing: the repeat with the most words of its writers' own wins.
projection  Nodes are one field if they have the same place among their siblings, however they fall and look.
alignment   No fields at all: a record's text is everything in it. The repeat is still chosen as usual.
"""

import sys

from simlib.cli.main import main
from simlib.extract import records
from simlib.extract.records import alignment, scoring


def by_position(nodes: tuple, models: list) -> list[int]:
    models += nodes[len(models) :]
    return list(range(len(nodes)))


def unaligned(view: object, chosen: object = records.find_posts) -> list:
    posts = chosen(view)
    for post in posts:
        post.texts = view.texts[post.region.start : post.region.end]
        post.author = post.date = post.title = post.rating = None
    return posts


if __name__ == "__main__":
    match sys.argv[1:2]:
        case ["filter"]:
            scoring.may_be_posts = lambda *_: True
            scoring.complete_posts = lambda thread: [post for post in thread.posts if post.texts]
            scoring.score_evidence = lambda *_: scoring.MIN_EVIDENCE
        case ["projection"]:
            alignment._assign = by_position
        case ["alignment"]:
            records.find_posts = unaligned
        case _:
            sys.exit(__doc__)
    sys.exit(main(["extract", "records", *sys.argv[2:]]))
