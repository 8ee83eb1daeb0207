"""Adding documents to the corpus, a batch to a transaction.

This thread reads and writes. The other cores compress and fingerprint, and need no GIL for it.
"""

import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simlib.batching import batches
from simlib.fingerprint.postings import Keyed, keyed
from simlib.kernel import CORES, Array
from simlib.model import Document, Ingested, Problem, Progress
from simlib.pipeline.index import CHUNK_BYTES, DOCUMENT_BYTES, PASSAGES, PassageIndex
from simlib.store import documents, texts
from simlib.store.documents import Entry, Version
from simlib.store.merging import merge_piled_up, purge_deleted
from simlib.text.tokens import joined

NAMES_PER_READ = 10_000


class _Chunk(NamedTuple):
    entries: list[Entry]
    fresh: list[bool]
    """For each entry, whether the store lacked its text when it was read. Only those are prepared."""
    size: int
    prepared: Future[tuple[list[bytes], Keyed]]


class _Batch(NamedTuple):
    entries: list[tuple[Entry, bool]]
    frames: list[bytes]
    postings: Array
    order: Array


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
        chunks = (run.start(chunk, pool) for chunk in batches(run.readable(items), _size, CHUNK_BYTES))
        waiting = None
        for group in batches(chunks, lambda chunk: chunk.size, index.batch_bytes):
            sealing = pool.submit(run.seal, group, index.known_hot())
            if waiting:
                run.commit(waiting.result(), progress)
            waiting = sealing
        if waiting:
            run.commit(waiting.result(), progress)
    if replace:
        run.drop_older_versions(progress)
    return result


def _size(item: tuple[Document, bytes]) -> int:
    return len(item[1]) + DOCUMENT_BYTES


@dataclass
class _Run:
    index: PassageIndex
    replace: bool
    result: Ingested
    tell: Callable[[Problem], None]
    started: int = field(default_factory=lambda: time.time_ns() // 1000)
    met: bytearray = field(default_factory=bytearray)
    """A bit for each stored version: whether this run's input holds it."""
    contested: "array[int]" = field(default_factory=lambda: array("q"))
    """The names that have more than one version."""

    def readable(self, items: Iterable[Document | Problem]) -> Iterator[tuple[Document, bytes]]:
        for item in items:
            if isinstance(item, Document):
                yield item, item.text.encode()
            else:
                self.result.unread += 1
                self.tell(item)

    def start(self, chunk: list[tuple[Document, bytes]], pool: ThreadPoolExecutor) -> _Chunk:
        database = self.index.database
        entries = [documents.entry_of(*item) for item in chunk]
        with database.reading():
            known = documents.versions_of(database, [entry.name_key for entry in entries])
        fresh = [entry.name_key not in known or not _same_text(entry, known[entry.name_key]) for entry in entries]
        encoded = [text for (_, text), is_fresh in zip(chunk, fresh, strict=True) if is_fresh]
        return _Chunk(entries, fresh, sum(map(_size, chunk)), pool.submit(self._prepare, encoded))

    def _prepare(self, encoded: list[bytes]) -> tuple[list[bytes], Keyed]:
        return texts.compressed(encoded), keyed(joined(encoded), self.index.folding)

    def seal(self, chunks: list[_Chunk], hot: Array) -> _Batch:
        entries = [pair for chunk in chunks for pair in zip(chunk.entries, chunk.fresh, strict=True)]
        frames, parts = zip(*(chunk.prepared.result() for chunk in chunks), strict=True)
        moments = [self.started if entry.published is None else entry.published for entry, fresh in entries if fresh]
        return _Batch(entries, [frame for part in frames for frame in part], *self.index.postings(parts, moments, hot))

    def commit(self, batch: _Batch, progress: Progress) -> None:
        """Decide under the lock what is new: another ingest may have stored the same documents meanwhile."""
        database, frames = self.index.database, iter(batch.frames)
        new: list[tuple[Entry, Version, bytes]] = []
        numbers, unchanged = [], {}
        with database.writing():
            known = documents.versions_of(database, [entry.name_key for entry, _ in batch.entries])
            first = documents.next_number(database)
            self.met.extend(bytes(max((first + len(batch.frames)) // 8 + 1 - len(self.met), 0)))
            for entry, fresh in batch.entries:
                versions, frame = known[entry.name_key], next(frames) if fresh else None
                version = _same_text(entry, versions) if versions else None
                if frame is not None and not version:
                    version = Version(first + len(new), versions[-1].version + 1 if versions else 1, entry.digest)
                    new.append((entry, version, frame))
                    numbers.append(version.number)
                    versions.append(version)
                elif fresh:
                    numbers.append(-1)
                if version:  # else deleted since it was read
                    unchanged[version.number] = entry
                    self._meet(entry, version, versions)
            documents.add(database, new, self.started)
            self.index.add(batch.postings, np.array(numbers, np.int64)[batch.order])
            if self.replace:
                documents.update_details(database, {at: entry for at, entry in unchanged.items() if at < first})
        added = sum(version.version == 1 for _, version, _ in new)
        self.result.added += added
        self.result.new_versions += len(new) - added
        self.result.unchanged += len(batch.entries) - len(new)
        merge_piled_up(database, PASSAGES, progress)

    def _meet(self, entry: Entry, version: Version, versions: list[Version]) -> None:
        if len(versions) > 1 and not self._has_met(version):
            self.contested.append(entry.name_key)
            if any(map(self._has_met, versions)):
                self.result.repeated_ids += 1
                document = entry.document
                cause = f"id {document.id!r} came earlier in the input with another text; both are kept, as versions"
                self.tell(
                    Problem(document.file or "rows", document.line, cause, False, document.id, document.collection)
                )
        self.met[version.number >> 3] |= 1 << (version.number & 7)

    def _has_met(self, version: Version) -> bool:
        at = version.number >> 3
        return at < len(self.met) and bool(self.met[at] >> (version.number & 7) & 1)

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
            purge_deleted(database, PASSAGES, older, progress)


def _same_text(entry: Entry, versions: list[Version]) -> Version | None:
    return next((version for version in versions if version.digest == entry.digest), None)
