"""The base class of the corpus's indexes: passages, keywords, categories, embeddings, matches and duplicates."""

from abc import ABC, abstractmethod

from simlib.batching import batches
from simlib.document import DocumentVersion
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.language.folding import packed_folding, unpack_folding
from simlib.progress import Progress
from simlib.store import documents, set_aside, texts
from simlib.store.database import Database
from simlib.store.merging import drop_segments, merge_due
from simlib.store.segments import Segment, add_segment, list_segments
from simlib.store.work_queue import EVERYTHING, count_pending, first_pending, index_scheme

BATCH_BYTES = 32 << 20  # of text, for one transaction and one segment
DOCUMENT_BYTES = 600  # what a document is taken to weigh besides its text, which bounds a batch of tiny ones
MAX_SET_ASIDE = 20  # in one run; if more fail, the fault is not in the documents


class Index(ABC):
    """Something that is derived from the stored texts, and kept up to date through a queue of pending documents.

    Storing a document queues it for every index. `catch_up` works through the queue, and hands each batch to `take`,
    the one method that a subclass must write. ingest/passage_index.py is a short example.
    """

    def __init__(
        self,
        database: Database,
        name: str,
        scheme: str,
        cap: int,
        batch_bytes: int = BATCH_BYTES,
        is_essential: bool = False,
    ) -> None:
        """Open the index. If another scheme built it, that empties it and makes all documents pending.

        `scheme` identifies how its keys are made. `cap` is how many postings of a key a look-up reads from a segment
        before it turns to the overflow. If `is_essential`, a document that fails stays pending instead of being set
        aside, so that every report says that it was not searched.
        """
        self.database, self.name, self.scheme, self.cap = database, name, scheme, cap
        self.batch_bytes, self.is_essential = batch_bytes, is_essential
        self.set_aside = 0  # how many documents this object has set aside
        self.adopt_scheme()

    @abstractmethod
    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        """Index a batch of documents with their texts.

        Compute outside any transaction. Then, in one, call `finish` and store the results of the documents that it
        returns: another process may have indexed the others meanwhile.
        """

    def adopt_scheme(self) -> None:
        """Start the stored index over if another scheme built it, and load its folding table."""
        database, name = self.database, self.name
        with database.reading():
            found = database.run("index_scheme", name=name)
        if not found or found[0][0] != self.scheme:
            folding = packed_folding()
            with database.writing("merging"):
                database.lock("documents")
                if index_scheme(database, name) != self.scheme:  # Another process may have got here first.
                    drop_segments(database, list_segments(database, name))
                    database.run("make_all_pending", stage=name)
                    database.run("set_index_scheme", name=name, scheme=self.scheme, folding=folding)
                found = database.run("index_scheme", name=name)
        # An index keeps the table that it began with, so that an upgrade of Unicode or OpenCC can't split it.
        self.packed_folding = bytes(found[0][1])
        self.folding: Array = unpack_folding(self.packed_folding)

    def catch_up(self, progress: Progress, within: range = EVERYTHING) -> int:
        """Index the pending documents, and return their count. Several processes may do so at once."""
        with self.database.reading():
            total, done, unsorted = self.pending(), 0, self.database.run("unsorted_segments", index=self.name)
        if unsorted:
            self.merge(progress)
        while total:
            with self.database.reading():
                batch = self.next_pending(within)
            if not batch:
                break
            self.take_or_set_aside(batch)
            done += len(batch)
            progress(f"Indexing {self.name}", done, max(total, done))
            self.merge(progress)
        return done

    def take_or_set_aside(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        """Index a batch. If that fails, halve it until the document at fault is found, and set that one aside."""
        try:
            self.take(batch)
        except SimlibError:
            raise
        except Exception as error:
            if self.is_essential or self.set_aside >= MAX_SET_ASIDE:
                raise
            if len(batch) > 1:
                self.take_or_set_aside(batch[: len(batch) // 2])
                self.take_or_set_aside(batch[len(batch) // 2 :])
                return
            stored, self.set_aside = batch[0][0], self.set_aside + 1
            with self.database.writing():
                if self.finish([stored.number]):
                    name = f"{stored.id} ({stored.collection})"
                    set_aside.put(self.database, self.name, name, repr(error), stored.number)

    def segments(self) -> list[Segment]:
        self.confirm_scheme()
        return list_segments(self.database, self.name)

    def add(self, postings: Array, numbers: Array) -> None:
        """Store sorted postings as a new segment. Their places point into `numbers`."""
        self.confirm_scheme()
        add_segment(self.database, self.name, postings, numbers, self.cap)

    def merge(self, progress: Progress) -> None:
        merge_due(self.database, self.name, progress)

    def pending(self) -> int:
        """Return how many documents wait for this index."""
        return count_pending(self.database, self.name)

    def next_pending(self, within: range) -> list[tuple[DocumentVersion, bytes]]:
        """Return the next batch of pending documents, with their texts."""
        numbers = first_pending(self.database, self.name, self.batch_bytes // DOCUMENT_BYTES + 1, within)
        stored = documents.get_documents(self.database, numbers)
        return next(batches(texts.read_texts(self.database, stored), lambda row: len(row[1]), self.batch_bytes), [])

    def finish(self, numbers: list[int]) -> list[int]:
        """Take documents off the pending list, and return those that were still on it."""
        return [row[0] for row in self.database.run("finish_pending", stage=self.name, numbers=numbers)]

    def confirm_scheme(self) -> None:
        """Raise SimlibError if the stored index has been rebuilt by another scheme since this one was opened."""
        if index_scheme(self.database, self.name) != self.scheme:
            cause = "another version of simlib, or a run with other settings, has rebuilt it"
            raise SimlibError(f"can't use the index of {self.name}: {cause}")
