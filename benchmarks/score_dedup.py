#!/usr/bin/env python3
"""Score `dedup` against exact Jaccard similarity, on a real corpus plus planted near-copies. Needs numpy and scipy.

recall: of the pairs at or above the threshold, the share that is no longer both kept.
precision: of the removed documents, the share at or above the threshold against the one kept for it.
Both allow a margin of 0.02 for differences in tokenising.
"""

import argparse
import json
import random
import tempfile
import unicodedata
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from harness import INNER_HYPHEN, TOKEN, Row, edited, read_rows, run, share, write_rows
from numpy.typing import NDArray
from scipy import sparse

Shingles = NDArray[np.uint64]
SHINGLE, MARGIN = 5, 0.02


def with_copies(rows: list[Row], seed: int) -> list[Row]:
    chance = random.Random(seed)
    rows = [row for row in rows if len(TOKEN.findall(row["text"][:400])) >= 20]
    copies = [
        {"id": f"copy-{number}", "text": edited(row["text"], chance.uniform(0, 0.04), chance)}
        for number, row in enumerate(chance.sample(rows, len(rows) // 10))
    ]
    return chance.sample(rows + copies, len(rows) + len(copies))


def shingle_sets(rows: list[Row]) -> list[Shingles]:
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    sets = []
    for row in rows:
        words = TOKEN.findall(INNER_HYPHEN.sub("", unicodedata.normalize("NFKC", row["text"]).casefold()))
        tokens = np.fromiter(map(numbers.__getitem__, words), np.uint64, len(words))
        hashes = np.zeros(len(tokens) - SHINGLE + 1, np.uint64)
        for offset in range(SHINGLE):
            hashes = (hashes + tokens[offset : offset + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
        sets.append(np.unique(hashes))
    return sets


def jaccard(a: Shingles, b: Shingles) -> float:
    common = len(np.intersect1d(a, b, assume_unique=True))
    return common / (len(a) + len(b) - common)


def similar_pairs(sets: list[Shingles], threshold: float) -> list[tuple[int, int]]:
    """Exact, by prefix filtering: two similar sets share one of their rarest shingles."""
    _, numbers, frequency = np.unique(np.concatenate(sets), return_inverse=True, return_counts=True)
    prefixes = []
    for own in np.split(numbers, np.cumsum([len(s) for s in sets])[:-1]):
        rarest = own[np.argsort(frequency[own], kind="stable")][: int(len(own) * (1 - threshold)) + 2]
        prefixes.append(rarest[frequency[rarest] > 1])
    starts = np.cumsum([0] + [len(prefix) for prefix in prefixes])
    matrix = sparse.csr_matrix((np.ones(starts[-1], np.int32), np.concatenate(prefixes), starts))
    candidates = sparse.triu(matrix @ matrix.T, 1)
    return [
        (a, b) for a, b in zip(candidates.row, candidates.col, strict=True) if jaccard(sets[a], sets[b]) >= threshold
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--command", action="append", help="default: simlib; repeat to compare in one run")
    parser.add_argument("--threshold", type=float, default=0.8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--simplify", action="store_true", help="convert traditional script first; needs OpenCC")
    options = parser.parse_args()
    rows = read_rows(options.corpus)
    if options.simplify:
        from opencc import OpenCC

        convert = OpenCC("t2s").convert
        rows = [row | {"text": convert(row["text"])} for row in rows]
    rows = with_copies(rows, options.seed)
    sets = shingle_sets(rows)
    position = {row["id"]: number for number, row in enumerate(rows)}
    pairs = similar_pairs(sets, options.threshold + MARGIN)
    for command in options.command or ["simlib"]:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            source = write_rows(home / "corpus.jsonl", rows)
            done = run(command, "dedup", source, "--threshold", options.threshold, "--out", home / "out", home=home)
            stayed = [position[row["id"]] for row in read_rows(home / "out/kept.jsonl")]
            removed = [
                (position[row["id"]], position[row["kept_id"]], row["similarity"])
                for row in read_rows(home / "out/removed.jsonl")
            ]
            megabytes = source.stat().st_size / 1e6
        kept, floor = set(stayed), options.threshold - MARGIN
        figures = {
            "command": command,
            "recall": share(not (a in kept and b in kept) for a, b in pairs),
            "precision": share(b in kept and jaccard(sets[a], sets[b]) >= floor for a, b, _ in removed),
            "similarity_error": share(abs(claimed - jaccard(sets[a], sets[b])) for a, b, claimed in removed),
            "all_accounted_for": sorted(stayed + [a for a, _, _ in removed]) == list(range(len(rows))),
            "pairs": len(pairs),
            "mb": round(megabytes, 1),
            "mb_per_cpu_s": round(megabytes / done.cpu_s, 1),
            "mb_per_wall_s": round(megabytes / done.wall_s, 1),
            "peak_mb": round(done.peak_mb),
        }
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
