"""Finds near-duplicates within the corpus, and between it and a new batch. Its cost follows what is new."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import msgspec
import numpy as np

from simlib.classify.tables import count_categories
from simlib.document import Document, DocumentVersion
from simlib.duplicates.classifier_options import choose_category
from simlib.duplicates.method import Method
from simlib.duplicates.output import GROUPS
from simlib.duplicates.results import DuplicatePair, Group, Member, Summary
from simlib.duplicates.rows import RowName
from simlib.duplicates.spool import SpooledDocuments, Verdicts, id_hash
from simlib.duplicates.summary import summarise
from simlib.files import scratch_folder
from simlib.fingerprint.keys import DOC_MASK, KIND_MASK, SCHEME
from simlib.fingerprint.sorting import sort_hashes
from simlib.jit import Array, unique_sorted
from simlib.order import order_is_uncertain
from simlib.progress import Progress, no_progress
from simlib.readers.options import DEFAULTS
from simlib.store import counters, documents, texts
from simlib.store.database import Database, insert_rows
from simlib.store.index import Index
from simlib.store.segments import look_up
from simlib.timestamps import to_iso

CAP = 64  # more documents under one key are copies of one another, or share only a template
SKETCH_VERSION = 1  # raise it with any change to shingles, signatures or their keys
KEYS_PER_LOOK_UP = 1 << 21
DOCUMENTS_PER_READ = 10_000
GROUPS_PER_READ = 1000
_SPREAD = np.uint64(0x9E3779B97F4A7C15)

Members = list[tuple[DocumentVersion, float]]
"""A group's documents, earliest first, each with its similarity to the earliest."""


class DuplicateIndex(Index):
    """The corpus's groups of near-duplicates.

    Opening it groups the pending documents. Another method or threshold starts over, and keeps what group ids it can.
    """

    def __init__(self, database: Database, method: Method, progress: Progress, category: str | None = None) -> None:
        """Open the index and catch up.

        A `category` narrows what is shown of the groups. They are made of all documents.
        """
        self.category = only.name if (only := choose_category(category, database, progress)) else None
        super().__init__(database, "duplicates", f"{SKETCH_VERSION}/{SCHEME}/{method.id}", CAP)
        self.method = method
        self.grouped = self.catch_up(progress)

    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        """Group a batch. It holds the lock throughout, since one batch's groups depend on the last one's."""
        with self.database.writing(), scratch_folder() as folder:
            finished = set(self.finish([stored.number for stored, _ in batch]))
            if batch := [row for row in batch if row[0].number in finished]:
                self._regroup(batch, folder)

    def add_candidates(self, spool: SpooledDocuments) -> None:
        """Add the stored documents that may be duplicates of a spool's, except those that it holds itself."""
        own = np.sort(spool.ids.mapped())
        with self.database.reading():
            found = self._texts(self._candidates(spool))
            others = (row for row in found if own.take(own.searchsorted(key := id_hash(row[0])), mode="clip") != key)
            spool.add(map(_as_document, others), protected=True)

    def groups(self) -> Iterator[Group]:
        return (make_group(*found) for found in self._members())

    def summary(self, folder: Path | None) -> tuple[Summary, list[DuplicatePair]]:
        """Return the summary, and sample pairs. With a folder, also write the groups into it."""
        rows: list[tuple[int, int, float]] = []
        with (folder / GROUPS).open("wb") if folder else tempfile.TemporaryFile() as file:
            for number, members in self._members():
                file.write(msgspec.json.encode(make_group(number, members)) + b"\n")
                rows += [(member.number, members[0][0].number, similarity) for member, similarity in members[1:]]
        removed, kept, similarities = np.array(rows).reshape(-1, 3).T
        verdicts = removed.astype(np.int64), kept.astype(np.int64), similarities
        with self.database.reading():
            count = sum(documents.count_by_collection(self.database).values())
            if self.category is not None:
                count = count_categories(self.database).get(self.category, 0)
            return summarise(self.method, (count, 0), verdicts, self._fetch, self.folding)

    def _regroup(self, batch: list[tuple[DocumentVersion, bytes]], folder: Path) -> None:
        """Judge a batch together with its candidates and all the members of their groups, as files are judged."""
        database, new = self.database, [stored.number for stored, _ in batch]
        with SpooledDocuments(folder, self.method, self.folding, DEFAULTS) as spool:
            spool.add(map(_as_document, batch))
            near = self._candidates(spool)
            order = np.argsort([stored.moment for stored, _ in batch], kind="stable")
            places = np.argsort(order).astype(np.uint64)[spool.owners.mapped()]
            postings = np.concatenate([_index_keys(keys, table) | places for table, keys in enumerate(spool.keys())])
        sort_hashes(postings)
        self.add(unique_sorted(postings), np.array(new)[order])
        old = dict(database.run("fellow_members", numbers=new + near))
        affected = documents.get_documents(database, sorted({*new, *near, *old}))
        with SpooledDocuments(folder, self.method, self.folding, DEFAULTS) as spool:
            spool.add(map(_as_document, texts.read_texts(database, affected)))
            verdicts = spool.judge(no_progress)
        database.run("delete_members", numbers=list(old))
        self._save_groups(np.array(sorted(affected)), verdicts, old)

    def _save_groups(self, numbers: Array, verdicts: Verdicts, old: dict[int, int]) -> None:
        """Store the groups. The larger groups choose first: each takes the id that most of its members had."""
        groups: dict[int, dict[int, float]] = defaultdict(dict)
        pairs = zip(numbers[verdicts.removed].tolist(), numbers[verdicts.kept].tolist(), strict=True)
        for (member, earliest), similarity in zip(pairs, verdicts.similarities.tolist(), strict=True):
            groups[earliest] |= {earliest: 1.0, member: similarity}
        unused = counters.take_numbers(self.database, "group", len(groups))
        rows: list[tuple[int, int, float]] = []
        free = set(old.values())
        for fresh, members in enumerate(sorted(groups.values(), key=len, reverse=True), unused):
            votes = Counter(old[member] for member in members if old.get(member) in free)
            number = max(sorted(votes), key=votes.__getitem__, default=fresh)
            free.discard(number)
            rows += [(member, number, similarity) for member, similarity in members.items()]
        insert_rows(self.database, "members", ("document", "group_number", "similarity"), rows)

    def _candidates(self, spool: SpooledDocuments) -> list[int]:
        """Return the stored documents that share a key with the spool, in order."""
        segments, found = self.segments(), set[int]()
        tables = list(spool.keys())
        step = KEYS_PER_LOOK_UP // len(tables)
        for at in range(0, len(tables[0]) if segments else 0, step):
            keys = np.unique([_index_keys(keys[at : at + step], table) for table, keys in enumerate(tables)])
            hits = look_up(self.database, segments, keys)
            found.update(hits.documents.tolist())
            # Where deleted documents take up a key's first places, the documents that matter may be in its overflow.
            first = hits.documents[hits.crowded[hits.keys]]
            alive = documents.get_documents(self.database, np.unique(first).tolist())
            weakened = np.unique(hits.keys[hits.crowded[hits.keys]][~np.isin(first, list(alive))])
            found.update(look_up(self.database, segments, keys[weakened], overflow=True).documents.tolist())
        return sorted(found)

    def _texts(self, numbers: list[int]) -> Iterator[tuple[DocumentVersion, bytes]]:
        for at in range(0, len(numbers), DOCUMENTS_PER_READ):
            stored = documents.get_documents(self.database, numbers[at : at + DOCUMENTS_PER_READ])
            yield from texts.read_texts(self.database, stored)

    def _fetch(self, numbers: Array) -> Iterable[tuple[RowName, str]]:
        found = {stored.number: (stored, text) for stored, text in self._texts(numbers.tolist())}
        for stored, text in (found.get(number, (None, b"")) for number in numbers.tolist()):
            id, collection = (stored.id, stored.collection) if stored else ("deleted", "")
            yield RowName(id, collection, None, None), text.decode()

    def _members(self) -> Iterator[tuple[int, Members]]:
        after = 0
        while groups := read_groups(self.database, after, GROUPS_PER_READ):
            for after, members in groups.items():
                shown = [member for member in members if self.category in (None, member[0].category)]
                if len(shown) > 1 and shown[0] is members[0]:
                    yield after, shown


def read_groups(database: Database, after: int, limit: int) -> dict[int, Members]:
    """Return the members of the next `limit` groups whose numbers are above `after`, by number and in order."""
    with database.reading():
        rows = database.run("members_of_groups_after", after=after, limit=limit)
        stored = documents.get_documents(database, [row[1] for row in rows])
    return {group: [(stored[at], alike) for _, at, alike in own] for group, own in groupby(rows, itemgetter(0))}


def _index_keys(keys: Array, table: int) -> Array:
    return np.asarray((keys.astype(np.uint64) << np.uint64(8) | np.uint64(table)) * _SPREAD & ~(KIND_MASK | DOC_MASK))


def _as_document(row: tuple[DocumentVersion, bytes]) -> Document:
    stored, text = row
    published = to_iso(stored.moment)
    return Document(stored.id, text.decode(), stored.collection, published=published, id_scope=stored.id_scope)


def make_group(number: int, members: Members) -> Group:
    earliest = members[0][0]
    listed = [
        Member(each.id, each.collection, each.version, each.published, alike, id_scope=each.id_scope)
        for each, alike in members
    ]
    return Group(number, earliest.id, earliest.collection, order_is_uncertain([each for each, _ in members]), listed)
