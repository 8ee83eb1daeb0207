#!/usr/bin/env python3
"""MDR (Liu, Grossman and Zhai, 2003) behind the `score_pages.py records` contract: tag-string edit distance alone.

A data region is a run of neighbouring groups of siblings whose tag strings are alike. MDR doesn't say which region
holds the comments, nor name fields, so this takes the region with the most text, and each record's whole text.
"""

import argparse
import json
from pathlib import Path

from lxml import etree
from rapidfuzz.distance import Levenshtein

THRESHOLD = 0.3  # the paper's
LONGEST_GROUP = 5
FULL_RECORD = 400  # characters that count for a record; otherwise two halves of the page would win


def regions(parent):
    children = list(parent)
    tags = [[node.tag for node in child.iter()] for child in children]
    for size in range(1, min(LONGEST_GROUP, len(children) // 2) + 1):
        for first in range(size):
            run, last = [], None
            for start in range(first, len(children) - size + 1, size):
                string = [tag for child in tags[start : start + size] for tag in child]
                if last and Levenshtein.distance(last, string) > THRESHOLD * (len(last) + len(string)) / 2:
                    yield run
                    run = []
                last = string
                if len(string) > 2 * size:  # The paper leaves out subtrees that are too shallow to be records.
                    run.append(children[start : start + size])
            yield run


def records(html):
    tree = etree.fromstring(html, etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True))
    etree.strip_elements(tree, "script", "style", with_tail=False)
    found = (
        [" ".join(" ".join(text for node in group for text in node.itertext()).split()) for group in run]
        for parent in tree.iter()
        for run in regions(parent)
        if len(run) > 1
    )
    return [
        {"text": text}
        for text in max(found, key=lambda texts: sum(min(len(text), FULL_RECORD) for text in texts), default=[])
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--json", action="store_true", help="accepted; output is always JSON")
    for file in parser.parse_args().files:
        print(json.dumps({"file": str(file), "records": records(file.read_bytes())}))
