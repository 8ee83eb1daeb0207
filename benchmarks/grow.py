#!/usr/bin/env python3
"""Make a large corpus from a real one: repeat it, with its letters and Han characters permuted anew each time.

Each repeat keeps the original's lengths, word frequencies and duplicates, and shares no text with the others.
"""

import argparse
import json
import random
import string
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from harness import Row, read_rows


def repeats(rows: list[Row], seed: int) -> Iterator[Row]:
    chance, letters = random.Random(seed), string.ascii_lowercase
    han = sorted({character for row in rows[:3000] for character in row["text"] if "\u4e00" <= character <= "\u9fff"})
    table: dict[int, int] = {}
    for repeat in count():
        yield from ({"id": f"{repeat}-{row['id']}", "text": row["text"].translate(table)} for row in rows)
        mixed, digits = "".join(chance.sample(letters, 26)), "".join(chance.sample(string.digits, 10))
        table = str.maketrans(
            string.ascii_letters + string.digits + "".join(han),
            mixed + mixed.upper() + digits + "".join(chance.sample(han, len(han))),
        )


def grow(corpus: Path, out: Path, megabytes: float, seed: int = 0) -> Path:
    with out.open("wb") as file:
        for row in repeats(read_rows(corpus), seed):
            file.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
            if file.tell() >= megabytes * 1e6:
                break
    return out


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--mb", type=float, default=100)
    options = parser.parse_args()
    grow(options.corpus, options.out, options.mb)
