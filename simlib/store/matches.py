"""Stored matches, as offsets into the versions that they cite. Callers hold the transaction."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from simlib.model.matches import Review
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


def reviews_of(database: Database, copies: list[int]) -> dict[tuple[int, int], Review]:
    """By copy and source, for the matches that have a mark."""
    return {(copy, source): review for copy, source, review in database.run("reviews_of", numbers=copies)}


def mark(database: Database, copy: int, source: int, review: Review) -> bool:
    """Whether there is such a match."""
    for names in database.run("names_of_match", copy=copy, source=source):
        database.run("drop_review", copy_name=names[0], source_name=names[1])
        if review != "unreviewed":
            insert_rows(database, "reviews", ("copy_name", "source_name", "review"), [(*names, review)])
        versions = documents.versions_of(database, [names[0]])[names[0]]
        documents.propagate(database, "change", numbers=[version.number for version in versions])
        return True
    return False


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
