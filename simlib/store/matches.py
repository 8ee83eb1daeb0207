"""Stored matches, as offsets into the versions that they cite. Callers hold the transaction."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from simlib.model.reports import PassageKind
from simlib.store import documents
from simlib.store.database import Database, insert_rows


class Extent(NamedTuple):
    """A passage, in code points."""

    kind: PassageKind
    start: int
    end: int
    source_start: int
    source_end: int


class Row(NamedTuple):
    copy: int
    source: int
    round: int
    found: int
    score: float
    words: int
    passages: list[Extent]


def rows_of(database: Database, copies: list[int]) -> list[Row]:
    """Each copy's best first."""
    return decoded(database.run("matches_of", numbers=copies))


def decoded(rows: Iterable[Sequence[Any]]) -> list[Row]:
    return [Row._make([*row[:-1], msgspec.msgpack.decode(bytes(row[-1]), type=list[Extent])]) for row in rows]


def revise(database: Database, copies: list[int], rows: Sequence[Row]) -> int:
    """Make `rows` the only matches of `copies`, and count the new ones. One that was known keeps its round and time."""
    old = {row[:2]: row for row in rows_of(database, copies)}
    [(round_,)], now = database.run("counter", name="round"), int(database.now()) * 10**6
    stamps = {pair: {"round": row.round, "found": row.found} for pair, row in old.items()}
    new = {row[:2]: row._replace(**stamps.get(row[:2], {"round": round_ + 1, "found": now})) for row in rows}
    if changed := {pair[0] for pair in old.keys() | new.keys() if old.get(pair) != new.get(pair)}:
        database.run("take_numbers", name="round", count=1)
        database.run("delete_matches", numbers=sorted(changed))
        encoded = [(*row[:-1], msgspec.msgpack.encode(row.passages)) for row in new.values() if row.copy in changed]
        insert_rows(database, "matches", Row._fields, encoded)
        documents.propagate(database, "change", numbers=sorted(changed))
    return len(new.keys() - old.keys())
