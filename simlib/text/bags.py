"""Words → numbers: a table keyed by their hashes, and each text's distinct words with their counts."""

from typing import NamedTuple

import numpy as np

from simlib.jit import SPARE_ROWS, Array, inlined, kernel, signed, trimmed

ABSENT = -1


class Bags(NamedTuple):
    """The distinct words of several texts, end to end, each text's in order of first occurrence."""

    hashes: Array
    counts: Array
    firsts: Array
    """The place of the first occurrence among the words that were given."""
    bounds: Array


@kernel
def new_table(room: int) -> Array:
    """Rows of a key and its value, at most half of them filled by `room` keys. Values are never negative."""
    size = 2
    while size < 2 * room:
        size *= 2
    return np.full((size, 2), ABSENT, np.int64)


@inlined
def first_row(table: Array, key: np.uint64) -> np.uint64:
    return key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & np.uint64(len(table) - 1)


@inlined
def row_of(table: Array, key: np.uint64) -> int:
    """The key's row, or the empty one that it would take."""
    row, mask = first_row(table, key), np.uint64(len(table) - 1)
    while table[row, 1] != ABSENT and table[row, 0] != signed(key):
        row = row + np.uint64(1) & mask
    return signed(row)


@inlined
def value_of(table: Array, key: np.uint64) -> int:
    return signed(table[np.uint64(row_of(table, key)), 1])


@kernel
def table_of(keys: Array, values: Array, room: int) -> Array:
    """Earlier keys are found sooner."""
    table = new_table(room)
    for at in range(len(keys)):
        row = row_of(table, keys[at])
        table[row, 0], table[row, 1] = signed(keys[at]), values[at]
    return table


@kernel
def values_of(table: Array, keys: Array) -> Array:
    values = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        values[at] = value_of(table, keys[at])
    return values


class Vocabulary:
    """Numbers words from 0, in the order that they are first added."""

    def __init__(self, hashes: Array | None = None) -> None:
        self.hashes = np.empty(0, np.uint64)
        """By number."""
        self._table = new_table(0)
        if hashes is not None:
            self.add(hashes)

    def __len__(self) -> int:
        return len(self.hashes)

    def add(self, hashes: Array) -> Array:
        """The words' numbers."""
        if 2 * (room := len(self) + len(hashes)) > len(self._table):
            self._table = table_of(self.hashes, np.arange(len(self)), room)
        numbers, new = _number(self._table, np.require(hashes, np.uint64, ["C", "W"]), len(self))
        self.hashes = np.concatenate([self.hashes, new])
        return numbers

    def find(self, hashes: Array) -> Array:
        """The words' numbers; `ABSENT` for those never added."""
        return values_of(self._table, hashes)


@kernel
def _number(table: Array, hashes: Array, known: int) -> tuple[Array, Array]:
    numbers, new, count = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.uint64), 0
    for at in range(len(hashes)):
        row = row_of(table, hashes[at])
        if table[row, 1] == ABSENT:
            table[row, 0], table[row, 1], new[count] = signed(hashes[at]), known + count, hashes[at]
            count += 1
        numbers[at] = table[row, 1]
    return numbers, new[:count]


@kernel
def bags_of(hashes: Array, bounds: Array) -> Bags:
    """Text `n` is `hashes[bounds[n] : bounds[n + 1]]`."""
    size, count = len(hashes), 0
    bags = Bags(np.empty(size, np.uint64), np.empty(size, np.int32), np.empty(size, np.int64), np.zeros_like(bounds))
    room = new_table(signed(0))
    for text in range(len(bounds) - 1):
        rows, length = 2, bounds[text + 1] - bounds[text]
        while rows < min(4 * length, length + SPARE_ROWS):
            rows *= 2
        room = room if rows <= len(room) else new_table(rows // 2)
        table = room[:rows]
        table[:] = ABSENT
        for at in range(bounds[text], bounds[text + 1]):
            row = row_of(table, hashes[at])
            if table[row, 1] == ABSENT:
                table[row, 0], table[row, 1] = signed(hashes[at]), count
                bags.hashes[count], bags.counts[count], bags.firsts[count] = hashes[at], 0, at
                count += 1
            bags.counts[table[row, 1]] += 1
        bags.bounds[text + 1] = count
    return Bags(trimmed(bags.hashes, count), trimmed(bags.counts, count), trimmed(bags.firsts, count), bags.bounds)
