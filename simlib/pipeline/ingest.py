"""Adding documents to the corpus, a batch to a transaction.

This thread reads and writes. The other cores compress and fingerprint, and need no GIL for it.
"""

import time
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np

from simlib.batching import batches, in_order, without_problems
from simlib.kernel import CORES, Array
from simlib.model import Document, Ingested, Problem, Progress, repeated_id
from simlib.pipeline.passages import CHUNK_BYTES, PassageIndex
from simlib.pipeline.preparing import Batch, Prepared, prepare, seal, weight
from simlib.store import documents, texts
from simlib.store.documents import Entry, Version
from simlib.store.merging import purge_deleted
from simlib.store.texts import Block

NAMES_PER_READ = 10_000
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
) -> Ingested:
    index.catch_up(progress)
    result = Ingested()
    run = _Run(index, replace, result, on_problem or result.problems.append)
    with ThreadPoolExecutor(CORES) as pool:
        encoded = ((document, document.text.encode()) for document in without_problems(items, run.unread))
        chunks = (run.start(chunk, pool) for chunk in batches(encoded, weight, CHUNK_BYTES))
        groups = ((group, index.known_hot()) for group in batches(chunks, lambda chunk: chunk.size, index.batch_bytes))
        for batch in in_order(pool, lambda given: run.seal(*given), groups, 2):
            run.commit(batch, progress)
            del batch  # which would otherwise stay in memory while another is prepared
    if replace:
        run.drop_older_versions(progress)
    return result


def commit_all(
    index: PassageIndex,
    items: Iterable[Batch | Problem],
    replace: bool,
    on_problem: Callable[[Problem], None],
    progress: Progress,
) -> Ingested:
    """The second half of `ingest`, for batches that were sealed elsewhere with the index's scheme and folding."""
    index.catch_up(progress)
    run, done = _Run(index, replace, Ingested(), on_problem), 0
    for batch in without_problems(items, run.unread):
        for entry in batch.entries:
            if not entry.published:
                entry.moment = run.started
        run.commit(batch, progress)
        progress("Loading", done := done + len(batch.entries), None)
    if replace:
        run.drop_older_versions(progress)
    return run.result


@dataclass
class _Run:
    index: PassageIndex
    replace: bool
    result: Ingested
    tell: Callable[[Problem], None]
    started: int = field(default_factory=lambda: time.time_ns() // 1000)
    met: bytearray = field(default_factory=bytearray)
    """A byte for each stored version: whether this run's input holds it."""
    contested: "array[int]" = field(default_factory=lambda: array("q"))
    """The names that have more than one version."""

    def unread(self, problem: Problem) -> None:
        self.result.unread += 1
        self.tell(problem)

    def start(self, chunk: list[tuple[Document, bytes]], pool: ThreadPoolExecutor) -> _Chunk:
        database, size = self.index.database, sum(map(weight, chunk))
        entries = [documents.entry_of(document, text, self.started) for document, text in chunk]
        with database.reading():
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
            unchanged = self._settle_versions(batch.entries)
            new = [entry for entry in batch.fresh if entry.number >= 0]
            if twins := {number for number, entry in enumerate(batch.fresh, first) if entry.number < 0}:
                blocks = list(texts.without(blocks, twins))
            documents.add(database, new, self.started)
            texts.save(database, blocks)
            self.index.add(batch.postings, np.array([entry.number for entry in batch.fresh], np.int64)[batch.order])
            if self.replace:
                documents.update_details(database, unchanged)
        added = sum(entry.version == 1 for entry in new)
        self.result.added += added
        self.result.new_versions += len(new) - added
        self.result.unchanged += len(batch.entries) - len(new)
        self.index.merge(progress)

    def _settle_versions(self, entries: list[Entry]) -> dict[int, Entry]:
        """Give each entry its version; or, if its text is stored, take its number away. Return those first met so."""
        keys = [entry.name_key for entry in entries]
        known, counts = documents.versions_of(self.index.database, keys), Counter(keys)
        unchanged = {}
        for entry in (entry for entry in entries if entry.name_key in known or counts[entry.name_key] > 1):
            versions = known[entry.name_key]
            same, repeated = _same_text(entry, versions), any(map(self._has_met, versions))
            if same:
                entry.number = -1
                if self._has_met(same):
                    continue
                self.met[same.number], unchanged[same.number] = True, entry
            elif entry.number < 0:  # deleted since it was read
                continue
            else:
                entry.version = versions[-1].version + 1 if versions else 1
                versions.append(Version(entry.number, entry.version, entry.digest))
            if len(versions) > 1:
                self.contested.append(entry.name_key)
            if repeated:
                self.result.repeated_ids += 1
                self.tell(repeated_id(entry.id, entry.collection, entry.file, entry.line))
        return unchanged

    def _has_met(self, version: Version) -> bool:
        return version.number < len(self.met) and bool(self.met[version.number])

    def drop_older_versions(self, progress: Progress) -> None:
        """Last of all, so that an id which the input repeats loses none of its texts."""
        database = self.index.database
        for at in range(0, len(self.contested), NAMES_PER_READ):
            with database.erasing(), database.writing():
                known = documents.versions_of(database, self.contested[at : at + NAMES_PER_READ].tolist())
                older = [
                    version.number
                    for versions in known.values()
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
