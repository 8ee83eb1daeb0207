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
from simlib.store.counters import read_counter, take_numbers
from simlib.store.database import Database, insert_rows
from simlib.store.work_queue import make_pending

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
    """Return the matches of these copies, each copy's best first."""
    return decode_rows(database.run("matches_of", numbers=copies))


def decode_rows(rows: Iterable[Sequence[Any]]) -> list[MatchRow]:
    return [MatchRow._make([*row[:-1], msgspec.msgpack.decode(bytes(row[-1]), type=list[Extent])]) for row in rows]


def watched_collections(database: Database) -> frozenset[str]:
    return frozenset(row[1] for row in database.run("watches"))


def get_reviews(database: Database, copies: list[int]) -> dict[Pair, Review]:
    """Return the marks on the matches of these copies, by copy and source."""
    return {(copy, source): review for copy, source, review in database.run("reviews_of", numbers=copies)}


def mark(database: Database, copy: int, source: int, review: Review) -> bool:
    """Mark the two documents of a match, in all their versions. Return whether there is such a match."""
    for names in map(list, database.run("names_of_match", copy=copy, source=source)):
        rows = database.run("matches_between", names=names)
        database.run("drop_reviews", names=names)
        if review == "unreviewed":
            make_pending(database, "matches", [number for number, _, is_superseded in rows if is_superseded])
        else:
            extent = max(words for _, words, _ in rows), documents.newest_number(database)
            both_ways = [(*pair, review, *extent) for pair in (names, names[::-1])]
            insert_rows(database, "reviews", ("copy_name", "source_name", "review", "words", "newest"), both_ways)
        documents.propagate(database, "change", numbers=sorted({row[0] for row in rows}))
        return True
    return False


def revise(database: Database, copies: list[int], rows: Sequence[MatchRow]) -> int:
    """Make `rows` the matches of `copies`, and count the new ones. One that was known keeps its round and time.

    No mark goes out of sight: it passes to the new source of its passages, or else its match stays.
    """
    old = {row[:2]: row for row in get_rows(database, copies)}
    next_round, now = read_counter(database, "round") + 1, int(database.now()) * 10**6
    new: dict[Pair, MatchRow] = {}
    for row in rows:
        known = old.get(row[:2])
        stamp = known[2:4] if known and row.words < known.words + GROWTH else (next_round, now)
        new[row[:2]] = row._replace(round=stamp[0], found=stamp[1])
    if not (changed := {pair[0] for pair in old.keys() | new.keys() if old.get(pair) != new.get(pair)}):
        return 0
    added, marks = {pair: new[pair] for pair in new.keys() - old.keys()}, get_reviews(database, list(changed))
    take_numbers(database, "round", 1)
    database.run("delete_matches", numbers=list(changed))
    turned = database.run("matched_pairs", numbers=sorted({source for _, source in added}))
    turned = [pair for pair in turned if pair[::-1] in added]  # Any mark on one shows on the match the other way.
    for copy, source in turned:
        database.run("delete_match", copy=copy, source=source)
    _insert(database, [row for row in new.values() if row.copy in changed])
    heirs = defaultdict(list)
    for row in added.values():
        heirs[row.copy].append(row)
    passed_on = {pair for pair in sorted(marks) if _pass_on(database, old[pair], marks[pair], heirs[pair[0]])}
    orphans = (pair for pair in marks.keys() - passed_on if pair not in new and pair[::-1] not in new)
    _insert(database, [old[pair]._replace(is_superseded=1) for pair in orphans])
    documents.propagate(database, "change", numbers=sorted(changed.union(copy for copy, _ in turned)))
    return len(added)


def _insert(database: Database, rows: Sequence[MatchRow]) -> None:
    insert_rows(database, "matches", MatchRow._fields, [(*r[:-1], msgspec.msgpack.encode(r.passages)) for r in rows])


def _pass_on(database: Database, row: MatchRow, review: Review, added: list[MatchRow]) -> bool:
    """Give a match's mark to the copy's new matches that take over its passages. Return whether one now shows it."""
    is_shown = False
    for heir in added:
        stored = documents.get_documents(database, [row.copy, row.source, heir.source])
        parties = stored[row.copy], stored[row.source], stored[heir.source]
        if 2 * _shared(row, heir) >= _shared(heir, heir) and not _is_news(*parties, watched_collections(database)):
            if not database.run("reviews_between", copy=heir.copy, source=heir.source):
                mark(database, heir.copy, heir.source, review)
            is_shown |= get_reviews(database, [heir.copy]).get(heir[:2]) == review
    return is_shown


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
