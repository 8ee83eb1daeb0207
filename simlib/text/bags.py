"""A hash table keyed by word hashes, and the vocabulary and bags of words that are built on it."""

from typing import NamedTuple

import numpy as np

from simlib.jit import SPARE_ROWS, Array, inlined, kernel, signed, trim

ABSENT = -1


class Bags(NamedTuple):
    """Holds the distinct words of several texts, end to end, each text's in order of first occurrence."""

    hashes: Array
    counts: Array
    firsts: Array
    """The position of the first occurrence among the words that were given."""
    bounds: Array


@inlined
def table_size(room: int) -> int:
    """Return the least power of two that `room` keys fill at most half."""
    size = 2
    while size < 2 * room:
        size *= 2
    return size


@kernel
def new_table(room: int) -> Array:
    """Return an empty table of (key, value) rows, which `room` keys fill at most half. Values must not be negative."""
    return np.full((table_size(room), 2), ABSENT, np.int64)


@inlined
def home_row(table: Array, key: np.uint64) -> np.uint64:
    """Return the row at which linear probing for a key starts. The table's length must be a power of two."""
    return key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & np.uint64(len(table) - 1)


@inlined
def find_row(table: Array, key: np.uint64) -> int:
    """Return the key's row, or the empty one that it would take."""
    row, mask = home_row(table, key), np.uint64(len(table) - 1)
    while table[row, 1] != ABSENT and table[row, 0] != signed(key):
        row = row + np.uint64(1) & mask
    return signed(row)


@inlined
def get_value(table: Array, key: np.uint64) -> int:
    """Return the key's value, or `ABSENT`."""
    return signed(table[np.uint64(find_row(table, key)), 1])


@kernel
def build_table(keys: Array, values: Array, room: int) -> Array:
    """Build a table with room for `room` keys.

    Earlier keys are faster to look up; a repeated key keeps its last value.
    """
    table = new_table(room)
    for at in range(len(keys)):
        row = find_row(table, keys[at])
        table[row, 0], table[row, 1] = signed(keys[at]), values[at]
    return table


@kernel
def get_values(table: Array, keys: Array) -> Array:
    """Return each key's value, or `ABSENT`."""
    values = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        values[at] = get_value(table, keys[at])
    return values


class Vocabulary:
    """Numbers words from 0, in the order that they are first added."""

    def __init__(self, hashes: Array | None = None) -> None:
        self.hashes = np.empty(0, np.uint64)
        """Each word's hash, by its number."""
        self._table = new_table(0)
        if hashes is not None:
            self.add(hashes)

    def __len__(self) -> int:
        return len(self.hashes)

    def add(self, hashes: Array) -> Array:
        """Add the words that are new, and return every word's number."""
        if 2 * (room := len(self) + len(hashes)) > len(self._table):
            self._table = build_table(self.hashes, np.arange(len(self)), room)
        numbers, new = _assign_numbers(self._table, np.require(hashes, np.uint64, ["C", "W"]), len(self))
        self.hashes = np.concatenate([self.hashes, new])
        return numbers

    def find(self, hashes: Array) -> Array:
        """Return the words' numbers, with `ABSENT` for those never added."""
        return get_values(self._table, hashes)


@kernel
def _assign_numbers(table: Array, hashes: Array, known: int) -> tuple[Array, Array]:
    """Insert new words, numbered from `known` on. Return every word's number, and the new words in order."""
    numbers, new, count = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.uint64), 0
    for at in range(len(hashes)):
        row = find_row(table, hashes[at])
        if table[row, 1] == ABSENT:
            table[row, 0], table[row, 1], new[count] = signed(hashes[at]), known + count, hashes[at]
            count += 1
        numbers[at] = table[row, 1]
    return numbers, new[:count]


@kernel
def count_words(hashes: Array, bounds: Array) -> Bags:
    """Count the distinct words of each text. Text `n` is `hashes[bounds[n] : bounds[n + 1]]`."""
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
            row = find_row(table, hashes[at])
            if table[row, 1] == ABSENT:
                table[row, 0], table[row, 1] = signed(hashes[at]), count
                bags.hashes[count], bags.counts[count], bags.firsts[count] = hashes[at], 0, at
                count += 1
            bags.counts[table[row, 1]] += 1
        bags.bounds[text + 1] = count
    return Bags(trim(bags.hashes, count), trim(bags.counts, count), trim(bags.firsts, count), bags.bounds)
