"""Adding documents to the corpus, a batch to a transaction.

This thread reads and writes. The other cores compress and fingerprint, and need no GIL for it.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np

from simlib.batching import batches, in_order, without_problems
from simlib.document import Document, Problem, repeated_id
from simlib.ingest.batches import Batch, Prepared, prepare, seal, weight
from simlib.ingest.passage_index import CHUNK_BYTES, PassageIndex
from simlib.ingest.results import IngestResult
from simlib.jit import CORES, Array
from simlib.progress import Progress
from simlib.store import details, documents, legacy, texts
from simlib.store.documents import Entry, Version
from simlib.store.merging import purge_deleted
from simlib.store.texts import Block

NAMES_PER_READ = 10_000
MOST_UPDATES = 100_000  # held in memory until the input ends
LONG_CHUNK = 4 * CHUNK_BYTES  # It holds a very long text. Those are taken one at a time, to bound memory.


class _Chunk(NamedTuple):
    entries: list[Entry]
    fresh: list[Entry]
    size: int
    prepared: Future[Prepared]


def ingest(
    index: PassageIndex,
    items: Iterable[Document | Problem],
    replace: bool,
    on_problem: Callable[[Problem], None] | None,
    progress: Progress,
) -> IngestResult:
    index.catch_up(progress)
    result = IngestResult()
    run = _Run(index, replace, result, on_problem or result.problems.append)
    with ThreadPoolExecutor(CORES) as pool:
        encoded = ((document, document.text.encode()) for document in without_problems(items, run.unread))
        chunks = (run.start(chunk, pool) for chunk in batches(encoded, weight, CHUNK_BYTES))
        groups = ((group, index.known_hot()) for group in batches(chunks, lambda chunk: chunk.size, index.batch_bytes))
        for batch in in_order(pool, lambda given: run.seal(*given), groups, 2):
            run.commit(batch, progress)
            del batch  # which would otherwise stay in memory while another is prepared
    return run.finish(progress)


def commit_all(
    index: PassageIndex,
    items: Iterable[Batch | Problem],
    replace: bool,
    on_problem: Callable[[Problem], None],
    progress: Progress,
) -> IngestResult:
    """The second half of `ingest`, for batches that were sealed elsewhere with the index's scheme and folding."""
    index.catch_up(progress)
    run, done = _Run(index, replace, IngestResult(), on_problem), 0
    for batch in without_problems(items, run.unread):
        for entry in batch.entries:
            if not entry.published and entry.first_seen is None:
                entry.moment = run.started
        with index.database.reading():
            legacy.adopt_stored_names(index.database, batch.entries)
        run.commit(batch, progress)
        progress("Loading", done := done + len(batch.entries), None)
    return run.finish(progress)


@dataclass
class _Run:
    index: PassageIndex
    replace: bool
    result: IngestResult
    tell: Callable[[Problem], None]
    started: int = field(default_factory=lambda: time.time_ns() // 1000)
    met: bytearray = field(default_factory=bytearray)
    """A byte for each stored version: whether this run's input holds it."""
    latest: dict[int, int] = field(default_factory=dict)
    """For each name that has several versions, the one that came last in the input."""
    updates: dict[int, Entry] = field(default_factory=dict)
    """New details, by number. They wait for the end, so that the last of a repeated row's holds, in every run."""

    def unread(self, problem: Problem) -> None:
        self.result.unread += problem.unread
        self.tell(problem)

    def start(self, chunk: list[tuple[Document, bytes]], pool: ThreadPoolExecutor) -> _Chunk:
        database, size = self.index.database, sum(map(weight, chunk))
        entries = [documents.entry_of(document, text, self.started) for document, text in chunk]
        with database.reading():
            legacy.adopt_stored_names(database, entries)
            known = documents.versions_of(database, [entry.name_key for entry in entries])
        is_fresh = [entry.name_key not in known or not _same_text(entry, known[entry.name_key]) for entry in entries]
        prepared = pool.submit(prepare, [text for _, text in compress(chunk, is_fresh)], self.index.language)
        if size > LONG_CHUNK:
            prepared.result()
        return _Chunk(entries, list(compress(entries, is_fresh)), size, prepared)

    def seal(self, chunks: list[_Chunk], hot: Array) -> Batch:
        entries, fresh = list(chain(*(c.entries for c in chunks))), list(chain(*(c.fresh for c in chunks)))
        parts = [chunk.prepared.result() for chunk in chunks]
        return seal(entries, fresh, parts, hot, self.index.cap, self.index.folding)

    def commit(self, batch: Batch, progress: Progress) -> None:
        """Decide under the lock what is new: another ingest may have stored the same documents meanwhile."""
        database = self.index.database
        with database.writing():
            first = documents.take_numbers(database, len(batch.fresh))
            self.met += bytes(first - len(self.met)) + b"\1" * len(batch.fresh)
            blocks = _numbered(batch, first)
            known = self._settle_versions(batch.entries)
            new = [entry for entry in batch.fresh if entry.number >= 0]
            if twins := {number for number, entry in enumerate(batch.fresh, first) if entry.number < 0}:
                blocks = list(texts.without(blocks, twins))
            documents.add(database, new, self.started)
            texts.save(database, blocks)
            self.index.add(batch.postings, np.array([entry.number for entry in batch.fresh], np.int64)[batch.order])
            for number, old in details.details_of(database, list(known)).items():
                self.updates.pop(number, None)
                if details.corrected(old, known[number], self.replace) != old:
                    self.updates[number] = known[number]
        added = sum(entry.version == 1 for entry in new)
        self.result.added += added
        self.result.new_versions += len(new) - added
        self.result.unchanged += len(batch.entries) - len(new)
        if len(self.updates) > MOST_UPDATES:
            self._update_details()
        self.index.merge(progress)

    def _settle_versions(self, entries: list[Entry]) -> dict[int, Entry]:
        """Give each entry its version; or, if its text is stored, take its number away. Return those, by number."""
        keys = [entry.name_key for entry in entries]
        known, counts = documents.versions_of(self.index.database, keys), Counter(keys)
        stored = {}
        for entry in (entry for entry in entries if entry.name_key in known or counts[entry.name_key] > 1):
            versions = known[entry.name_key]
            same, repeated = _same_text(entry, versions), any(map(self._has_met, versions))
            if same:
                entry.number, stored[same.number] = -1, entry
                repeated &= not self._has_met(same)
                self.met[same.number] = True
            elif entry.number < 0:  # deleted since it was read
                continue
            else:
                entry.version = versions[-1].version + 1 if versions else 1
                versions.append(Version(entry.number, entry.version, entry.digest))
            if len(versions) > 1:
                self.latest[entry.name_key] = same.number if same else entry.number
            if repeated:
                self.result.repeated_ids += 1
                self.tell(repeated_id(entry.id, entry.collection, entry.file, entry.line))
        return stored

    def _has_met(self, version: Version) -> bool:
        return version.number < len(self.met) and bool(self.met[version.number])

    def finish(self, progress: Progress) -> IngestResult:
        """Do what depends on the whole input, so that an id which it repeats loses none of its texts."""
        for names in batches(self.latest, lambda _: 1, NAMES_PER_READ):
            self._make_current(names)
            if self.replace:
                self._drop_older_versions(names, progress)
        if self.updates:
            self._update_details()
            self.index.merge(progress)
        return self.result

    def _make_current(self, names: list[int]) -> None:
        """Give a text that has come back, after another, the next version."""
        database = self.index.database
        with database.writing():
            for name, versions in documents.versions_of(database, names).items():
                number = self.latest[name]
                is_outdone = versions[-1].number >= len(self.met)  # by another ingest, meanwhile
                if number in [version.number for version in versions[:-1]] and not is_outdone:
                    database.run("set_version", number=number, version=versions[-1].version + 1)
                    documents.propagate_change(database, [number])
                    self.result.new_versions += 1
                    self.result.unchanged -= number not in self.updates  # One that is will be taken off below.

    def _update_details(self) -> None:
        database = self.index.database
        with database.writing("merging"):
            database.lock("documents")
            updated = details.update(database, self.updates, self.replace)
        self.result.updated += updated
        self.result.unchanged -= updated
        self.updates.clear()

    def _drop_older_versions(self, names: list[int], progress: Progress) -> None:
        database = self.index.database
        with database.erasing(), database.writing():
            older = [
                version.number
                for versions in documents.versions_of(database, names).values()
                if any(map(self._has_met, versions))
                for version in versions
                if not self._has_met(version)
            ]
            self.result.replaced += documents.remove(database, older)
        purge_deleted(database, older, progress)


def _numbered(batch: Batch, first: int) -> list[Block]:
    """Number the fresh entries and their blocks."""
    blocks, entries = [], enumerate(batch.fresh, first)
    for count, frame in batch.frames:
        blocks.append(Block(first, frame))
        for number, entry in islice(entries, count):
            entry.number, entry.block = number, first
        first += count
    return blocks


def _same_text(entry: Entry, versions: list[Version]) -> Version | None:
    return next((version for version in versions if version.digest == entry.digest), None)
