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

from simlib.batching import batches, map_in_order, skip_problems
from simlib.document import Document, Problem, repeated_id
from simlib.ingest.batches import Batch, PreparedTexts, batch_weight, build_batch, prepare
from simlib.ingest.passage_index import CHUNK_BYTES, PassageIndex
from simlib.ingest.results import IngestResult
from simlib.jit import CORES, Array
from simlib.progress import Progress
from simlib.store import details, documents, legacy, texts
from simlib.store.counters import take_numbers
from simlib.store.documents import Entry, Version
from simlib.store.merging import purge_deleted
from simlib.store.texts import Block

NAMES_PER_READ = 10_000
MAX_UPDATES = 100_000  # held in memory until the input ends
LONG_CHUNK_BYTES = 4 * CHUNK_BYTES  # A chunk this large has a very long text. Those go one at a time, to bound memory.


class _Chunk(NamedTuple):
    entries: list[Entry]
    fresh: list[Entry]
    size: int
    prepared: Future[PreparedTexts]


def ingest(
    index: PassageIndex,
    items: Iterable[Document | Problem],
    replace: bool,
    on_problem: Callable[[Problem], None] | None,
    progress: Progress,
) -> IngestResult:
    """Store and index documents. With `replace`, drop the versions of their ids that the input does not hold."""
    index.catch_up(progress)
    result = IngestResult()
    run = _Run(index, replace, result, on_problem or result.problems.append)
    with ThreadPoolExecutor(CORES) as pool:
        encoded = ((document, document.text.encode()) for document in skip_problems(items, run.report))
        chunks = (run.start(chunk, pool) for chunk in batches(encoded, batch_weight, CHUNK_BYTES))
        groups = ((group, index.known_hot()) for group in batches(chunks, lambda chunk: chunk.size, index.batch_bytes))
        for batch in map_in_order(pool, lambda given: run.build_batch(*given), groups, 2):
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
    """Store batches that were built elsewhere with the index's scheme and folding: the second half of `ingest`."""
    index.catch_up(progress)
    run, done = _Run(index, replace, IngestResult(), on_problem), 0
    for batch in skip_problems(items, run.report):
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
    """The state of one ingest."""

    index: PassageIndex
    replace: bool
    result: IngestResult
    on_problem: Callable[[Problem], None]
    started: int = field(default_factory=lambda: time.time_ns() // 1000)
    seen: bytearray = field(default_factory=bytearray)
    """A byte for each stored version: whether this run's input holds it."""
    latest: dict[int, int] = field(default_factory=dict)
    """For each name that has several versions, the one that came last in the input."""
    updates: dict[int, Entry] = field(default_factory=dict)
    """New details, by number. They are stored at the end, so that a repeated row's last details win in every run."""

    def report(self, problem: Problem) -> None:
        self.result.unread += problem.unread
        self.on_problem(problem)

    def start(self, chunk: list[tuple[Document, bytes]], pool: ThreadPoolExecutor) -> _Chunk:
        """Find which of a chunk's texts the store lacks, and have the pool compress and fingerprint those."""
        database, size = self.index.database, sum(map(batch_weight, chunk))
        entries = [documents.make_entry(document, text, self.started) for document, text in chunk]
        with database.reading():
            legacy.adopt_stored_names(database, entries)
            known = documents.get_versions(database, [entry.name_key for entry in entries])
        is_fresh = [
            entry.name_key not in known or not _find_same_text(entry, known[entry.name_key]) for entry in entries
        ]
        prepared = pool.submit(prepare, [text for _, text in compress(chunk, is_fresh)], self.index.language)
        if size > LONG_CHUNK_BYTES:
            prepared.result()
        return _Chunk(entries, list(compress(entries, is_fresh)), size, prepared)

    def build_batch(self, chunks: list[_Chunk], hot: Array) -> Batch:
        entries, fresh = list(chain(*(c.entries for c in chunks))), list(chain(*(c.fresh for c in chunks)))
        parts = [chunk.prepared.result() for chunk in chunks]
        return build_batch(entries, fresh, parts, hot, self.index.cap, self.index.folding)

    def commit(self, batch: Batch, progress: Progress) -> None:
        """Store a batch. What is new is decided under the lock, since another ingest may have stored it meanwhile."""
        database = self.index.database
        with database.writing():
            first = take_numbers(database, "document", len(batch.fresh))
            self.seen += bytes(first - len(self.seen)) + b"\1" * len(batch.fresh)
            blocks = _assign_numbers(batch, first)
            known = self._settle_versions(batch.entries)
            new = [entry for entry in batch.fresh if entry.number >= 0]
            if twins := {number for number, entry in enumerate(batch.fresh, first) if entry.number < 0}:
                blocks = list(texts.remove_texts(blocks, twins))
            documents.add(database, new, self.started)
            texts.save(database, blocks)
            self.index.add(batch.postings, np.array([entry.number for entry in batch.fresh], np.int64)[batch.order])
            for number, old in details.get_details(database, list(known)).items():
                self.updates.pop(number, None)
                if details.merge_details(old, known[number], self.replace) != old:
                    self.updates[number] = known[number]
        added = sum(entry.version == 1 for entry in new)
        self.result.added += added
        self.result.new_versions += len(new) - added
        self.result.unchanged += len(batch.entries) - len(new)
        if len(self.updates) > MAX_UPDATES:
            self._update_details()
        self.index.merge(progress)

    def _settle_versions(self, entries: list[Entry]) -> dict[int, Entry]:
        """Give each entry its version; or, if its text is stored, take its number away. Return those, by number."""
        keys = [entry.name_key for entry in entries]
        known, counts = documents.get_versions(self.index.database, keys), Counter(keys)
        stored = {}
        for entry in (entry for entry in entries if entry.name_key in known or counts[entry.name_key] > 1):
            versions = known[entry.name_key]
            same, repeated = _find_same_text(entry, versions), any(map(self._was_seen, versions))
            if same:
                entry.number, stored[same.number] = -1, entry
                repeated &= not self._was_seen(same)
                self.seen[same.number] = True
            elif entry.number < 0:  # deleted since it was read
                continue
            else:
                entry.version = versions[-1].version + 1 if versions else 1
                versions.append(Version(entry.number, entry.version, entry.digest))
            if len(versions) > 1:
                self.latest[entry.name_key] = same.number if same else entry.number
            if repeated:
                self.result.repeated_ids += 1
                self.on_problem(repeated_id(entry.id, entry.collection, entry.file, entry.line))
        return stored

    def _was_seen(self, version: Version) -> bool:
        return version.number < len(self.seen) and bool(self.seen[version.number])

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
            for name, versions in documents.get_versions(database, names).items():
                number = self.latest[name]
                is_outdone = versions[-1].number >= len(self.seen)  # Another ingest has added a version meanwhile.
                if number in [version.number for version in versions[:-1]] and not is_outdone:
                    database.run("set_version", number=number, version=versions[-1].version + 1)
                    documents.propagate_change(database, [number])
                    self.result.new_versions += 1
                    self.result.unchanged -= number not in self.updates  # `_update_details` counts the others.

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
                for versions in documents.get_versions(database, names).values()
                if any(map(self._was_seen, versions))
                for version in versions
                if not self._was_seen(version)
            ]
            self.result.replaced += documents.remove(database, older)
        purge_deleted(database, older, progress)


def _assign_numbers(batch: Batch, first: int) -> list[Block]:
    """Number the fresh entries and their blocks."""
    blocks, entries = [], enumerate(batch.fresh, first)
    for count, frame in batch.frames:
        blocks.append(Block(first, frame))
        for number, entry in islice(entries, count):
            entry.number, entry.block = number, first
        first += count
    return blocks


def _find_same_text(entry: Entry, versions: list[Version]) -> Version | None:
    for version in versions:  # A generator would make reading known rows again measurably slower.
        if version.digest == entry.digest:
            return version
    return None
