"""Any number of new documents from a real corpus, with its word frequencies, lengths, boilerplate and reprints.

A document is a walk through the corpus's tokens that leaps, now and then, to another place where the same token stands.
So every two neighbouring tokens are real, and long runs are new. It has the length of a real document, and that one's
boilerplate: those of its lines that five documents hold. One in twenty reprints a recent one, with a line added.

The vocabulary does not grow as a real archive's does, so common keys are commoner here than they would be there.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numba
import numpy as np
from harness import HAN, Row

PIECE = re.compile(rf"[{HAN}]|[^\s{HAN}]+\s*|\s+")
LEAP, HAN_LEAP = 0.7, 0.5  # for each token
BOILERPLATE_HOLDERS, REPRINTS, LONGEST = 5, 0.05, 3000


class Recombiner:
    def __init__(self, rows: list[Row], seed: int) -> None:
        lines = [[line for line in row["text"].splitlines(keepends=True) if line.strip()] for row in rows]
        holders = Counter(line for own in lines for line in set(own))
        self.boilerplate = [
            "".join(line for line in own if holders[line] >= BOILERPLATE_HOLDERS)[:600] for own in lines
        ]
        numbers: dict[str, int] = {}
        bodies = [
            [numbers.setdefault(piece, len(numbers)) for piece in PIECE.findall(body)]
            for body in ("".join(line for line in own if holders[line] < BOILERPLATE_HOLDERS) for own in lines)
        ]
        self.bounds = np.cumsum([0, *map(len, bodies)])
        tokens = np.concatenate(bodies).astype(np.int32)
        spelled = [piece.encode() for piece in numbers]
        self.tables = (
            tokens,
            np.argsort(tokens, kind="stable").astype(np.int32),
            np.cumsum([0, *np.bincount(tokens)]),
            np.array([HAN_LEAP if re.match(f"[{HAN}]", piece) else LEAP for piece in numbers]),
            np.frombuffer(b"".join(spelled), np.uint8),
            np.cumsum([0, *map(len, spelled)]),
        )
        self.chance = np.random.default_rng(seed)

    def texts(self, count: int) -> Iterator[str]:
        recent: list[str] = []
        for model in self.chance.integers(len(self.boilerplate), size=count).tolist():
            first, last = self.bounds[model : model + 2]
            if recent and self.chance.random() < REPRINTS:
                yield f"{recent[self.chance.integers(len(recent))]}\n{self._walked(first, 12)}"
            else:
                recent.append(f"{self._walked(first, min(max(last - first, 20), LONGEST))}\n{self.boilerplate[model]}")
                yield recent[-1]

    def _walked(self, start: int, length: int) -> str:
        return _walk(start, self.chance.random(length), *self.tables).tobytes().decode()


@numba.njit
def _walk(at, chances, tokens, places, place_bounds, leaps, spellings, spelling_bounds):  # noqa: ANN001, ANN202
    text, size = np.empty(64 * len(chances), np.uint8), 0
    for chance in chances:
        token = tokens[at % len(tokens)]
        spelling = spellings[spelling_bounds[token] : spelling_bounds[token + 1]]
        if len(spelling) <= 64:
            text[size : size + len(spelling)] = spelling
            size += len(spelling)
        if chance < leaps[token]:
            first, last = place_bounds[token], place_bounds[token + 1]
            at = places[first + int(chance / leaps[token] * (last - first))]
        at += 1
    return text[:size]
