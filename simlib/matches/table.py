"""Stored matches, as offsets into the versions that they cite, and people's marks on them.

Callers hold the transaction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from simlib.align.kinds import PassageKind
from simlib.document import DocumentVersion
from simlib.matches.results import Review
from simlib.store import documents
from simlib.store.database import Database, insert_rows

GROWTH = 12  # words that a known match must gain to be news again

Pair = tuple[int, int]


class Extent(NamedTuple):
    """A passage, in code points."""

    kind: PassageKind
    start: int
    end: int
    source_start: int
    source_end: int


class MatchRow(NamedTuple):
    copy: int
    source: int
    round: int
    found: int
    score: float
    words: int
    is_disputed: int
    is_superseded: int
    """Whether it is kept only for its mark."""
    passages: list[Extent]


def get_rows(database: Database, copies: list[int]) -> list[MatchRow]:
    """Each copy's best first."""
    return decode_rows(database.run("matches_of", numbers=copies))


def decode_rows(rows: Iterable[Sequence[Any]]) -> list[MatchRow]:
    return [MatchRow._make([*row[:-1], msgspec.msgpack.decode(bytes(row[-1]), type=list[Extent])]) for row in rows]


def watched_collections(database: Database) -> frozenset[str]:
    return frozenset(row[1] for row in database.run("watches"))


def get_reviews(database: Database, copies: list[int]) -> dict[Pair, Review]:
    """By copy and source, for the matches that have a mark."""
    return {(copy, source): review for copy, source, review in database.run("reviews_of", numbers=copies)}


def mark(database: Database, copy: int, source: int, review: Review) -> bool:
    """Mark the two documents of a match, in all their versions. Return whether there is such a match."""
    for copy_name, source_name in database.run("names_of_match", copy=copy, source=source):
        names = [copy_name, source_name]
        rows = database.run("matches_between", names=names)
        database.run("drop_reviews", names=names)
        if review == "unreviewed":
            database.run(
                "make_pending", stage="matches", numbers=[at for at, _, is_superseded in rows if is_superseded]
            )
        else:
            words = max(words for _, words, _ in rows)
            both_ways = [(*names, review, words), (*names[::-1], review, words)]
            insert_rows(database, "reviews", ("copy_name", "source_name", "review", "words"), both_ways)
        documents.propagate(database, "change", numbers=sorted({row[0] for row in rows}))
        return True
    return False


def revise(database: Database, copies: list[int], rows: Sequence[MatchRow]) -> int:
    """Make `rows` the matches of `copies`, and count the new ones. One that was known keeps its round and time.

    No mark goes out of sight: it passes to the new source of its passages, or else its match stays.
    """
    old = {row[:2]: row for row in get_rows(database, copies)}
    [(round_,)], now = database.run("counter", name="round"), int(database.now()) * 10**6
    new: dict[Pair, MatchRow] = {}
    for row in rows:
        known = old.get(row[:2])
        if known and row.words < known.words + GROWTH:
            new[row[:2]] = row._replace(round=known.round, found=known.found)
        else:
            new[row[:2]] = row._replace(round=round_ + 1, found=now)
    added, marks = new.keys() - old.keys(), get_reviews(database, copies) if old else {}
    inherited, passed_on = _inherit(
        database, {pair: (old[pair], marks[pair]) for pair in marks}, [new[p] for p in added]
    )
    for pair in marks.keys() - new.keys() - passed_on:
        if pair[::-1] not in new:
            new[pair] = old[pair]._replace(is_superseded=1)
    if changed := {pair[0] for pair in old.keys() | new.keys() if old.get(pair) != new.get(pair)}:
        database.run("take_numbers", name="round", count=1)
        database.run("delete_matches", numbers=sorted(changed))
        for pair in database.run("matched_pairs", numbers=sorted({source for _, source in added})):
            if pair[::-1] in added:  # The order has turned, and any mark now shows there.
                database.run("delete_match", copy=pair[0], source=pair[1])
                documents.propagate(database, "change", numbers=[pair[0]])
        encoded = [(*row[:-1], msgspec.msgpack.encode(row.passages)) for row in new.values() if row.copy in changed]
        insert_rows(database, "matches", MatchRow._fields, encoded)
        documents.propagate(database, "change", numbers=sorted(changed))
    for (copy, source), review in inherited.items():
        mark(database, copy, source, review)
    return len(added)


def _inherit(
    database: Database, marked: dict[Pair, tuple[MatchRow, Review]], added: list[MatchRow]
) -> tuple[dict[Pair, Review], set[Pair]]:
    """Return the marks that new matches take over from those that had their passages, and which those were."""
    inherited: dict[Pair, Review] = {}
    passed_on: set[Pair] = set()
    by_copy, watched = defaultdict(list), watched_collections(database)
    for row in added if marked else ():
        by_copy[row.copy].append(row)
    for pair, (row, review) in sorted(marked.items()):
        for heir in by_copy[row.copy]:
            stored = documents.get_documents(database, [*pair, heir.source])
            parties = stored[row.copy], stored[row.source], stored[heir.source]
            is_heir = 2 * _shared(row, heir) >= _shared(heir, heir) and not _is_news(*parties, watched)
            if is_heir and inherited.setdefault(heir[:2], review) == review:
                passed_on.add(pair)
    return inherited, passed_on


def _is_news(
    copy: DocumentVersion, old_source: DocumentVersion, source: DocumentVersion, watched: Collection[str]
) -> bool:
    """Return whether a watch has yet to hear of the new match, so that no mark may hide it."""
    if copy.collection == source.collection:
        return False
    return copy.collection in watched or (source.collection in watched and source.collection != old_source.collection)


def _shared(a: MatchRow, b: MatchRow) -> int:
    """Count the copy's characters that lie in passages of both."""
    return sum(max(min(p.end, q.end) - max(p.start, q.start), 0) for p in a.passages for q in b.passages)
