"""The index of passages: the scheme that its keys are made by, and catching up on documents that it lacks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from simlib.batching import batches
from simlib.fingerprint.keys import SCHEME
from simlib.fingerprint.postings import Keyed, keyed, postings_of
from simlib.kernel import CORES, Array
from simlib.model import Progress, SimlibError
from simlib.pipeline.folding import packed_folding, unpacked
from simlib.store import documents, texts
from simlib.store.database import Database
from simlib.store.merging import drop_segments, merge_piled_up
from simlib.store.segments import add_segment, hot_keys, segments_of
from simlib.text.tokens import joined

PASSAGES = "passages"
CAP = 16  # holders of one key that a check reads from a segment, unless none of them will do
CHUNK_BYTES = 1 << 20  # of text, for one core at a time
BATCH_BYTES = 32 << 20  # of text, for one transaction and one segment
DOCUMENT_BYTES = 600  # what a document is taken to weigh besides its text, which bounds a batch of tiny ones


@dataclass
class PassageIndex:
    database: Database
    folding: Array
    """The table that the index was begun with, so that an upgrade of Unicode or OpenCC can't split it."""
    cap: int = CAP
    batch_bytes: int = BATCH_BYTES
    _hot: tuple[list[int], Array] = field(default=([], np.empty(0, np.uint64)), repr=False)

    @classmethod
    def open(cls, database: Database) -> "PassageIndex":
        """An index made by another scheme is dropped, and all documents become pending."""
        with database.reading():
            found = database.run("index_scheme", name=PASSAGES)
        if not found or found[0][0] != SCHEME:
            folding = packed_folding()
            with database.writing("merging"):
                database.lock("documents")
                if database.run("index_scheme_id", name=PASSAGES) != [(SCHEME,)]:
                    drop_segments(database, segments_of(database, PASSAGES))
                    database.run("make_all_pending", stage=PASSAGES)
                    database.run("set_index_scheme", name=PASSAGES, scheme=SCHEME, folding=folding)
                found = database.run("index_scheme", name=PASSAGES)
        return cls(database, unpacked(bytes(found[0][1])))

    def confirm_scheme(self) -> None:
        """Call in each transaction that uses keys."""
        if self.database.run("index_scheme_id", name=PASSAGES) != [(SCHEME,)]:
            raise SimlibError("another version of simlib has rebuilt this corpus's index; use one version throughout")

    def pending(self) -> int:
        return int(self.database.run("count_pending", stage=PASSAGES)[0][0])

    def known_hot(self) -> Array:
        with self.database.reading():
            segments = segments_of(self.database, PASSAGES)
            if (numbers := [segment.number for segment in segments]) != self._hot[0]:
                self._hot = numbers, hot_keys(self.database, segments)
        return self._hot[1]

    def postings(self, parts: Sequence[Keyed], moments: Sequence[int], hot: Array) -> tuple[Array, Array]:
        """Sorted postings, and for each of their places the text that has it. The earliest text comes first."""
        order = np.argsort(np.array(moments, np.int64), kind="stable")
        return postings_of(parts, np.argsort(order), hot, self.cap, self.folding), order

    def add(self, postings: Array, numbers: Array) -> None:
        self.confirm_scheme()
        add_segment(self.database, PASSAGES, postings, numbers, self.cap)

    def catch_up(self, progress: Progress) -> None:
        """Index what is pending. Several processes may do so at once, and each document is indexed by one."""
        with self.database.reading():
            total, done = self.pending(), 0
        while total and (batch := self._next_pending()):
            numbers, moments, encoded = zip(*batch, strict=True)
            with ThreadPoolExecutor(CORES) as pool:
                parts = pool.map(lambda chunk: keyed(joined(chunk), self.folding), batches(encoded, len, CHUNK_BYTES))
                postings, order = self.postings(list(parts), moments, self.known_hot())
            with self.database.writing():
                ours = [row[0] for row in self.database.run("finish_pending", stage=PASSAGES, numbers=list(numbers))]
                self.add(postings, np.where(np.isin(numbers, ours), numbers, -1)[order])
            done += len(batch)
            progress("Indexing", done, max(total, done))
            merge_piled_up(self.database, PASSAGES, progress)

    def _next_pending(self) -> list[tuple[int, int, bytes]]:
        with self.database.reading():
            rows = self.database.run("first_pending", stage=PASSAGES, limit=self.batch_bytes // DOCUMENT_BYTES + 1)
            stored = documents.stored(self.database, [row[0] for row in rows])
            blocks = texts.blocks_of(self.database, stored.values())
            found = texts.unpacked(next(batches(blocks, lambda block: block.size, self.batch_bytes), []))
        return [(number, stored[number].moment, text) for number, text in found.items() if number in stored]
