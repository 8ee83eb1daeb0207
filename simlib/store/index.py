"""What every index of the corpus has: the scheme that its keys are made by, and the documents that it lacks."""

from dataclasses import dataclass

from simlib.batching import batches
from simlib.document import DocumentVersion
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.language.folding import packed_folding, unpacked
from simlib.progress import Progress
from simlib.store import documents, set_aside, texts
from simlib.store.database import Database
from simlib.store.merging import drop_segments, merge_due
from simlib.store.segments import Segment, add_segment, segments_of
from simlib.store.work_queue import EVERYTHING as EVERYTHING

BATCH_BYTES = 32 << 20  # of text, for one transaction and one segment
DOCUMENT_BYTES = 600  # what a document is taken to weigh besides its text, which bounds a batch of tiny ones
MOST_SET_ASIDE = 20  # in one run; more than that is no fault of the documents


@dataclass
class Index:
    """Opening one that another scheme made drops it, and makes all documents pending."""

    database: Database
    name: str
    scheme: str
    cap: int
    """Holders of one key that a look-up reads from a segment, unless none of them will do."""
    batch_bytes: int = BATCH_BYTES
    is_essential: bool = False
    """Whether a document that fails must stay pending, so that every report says that it was not searched."""
    set_aside: int = 0
    """How many documents this object has set aside."""

    def __post_init__(self) -> None:
        database, name = self.database, self.name
        with database.reading():
            found = database.run("index_scheme", name=name)
        if not found or found[0][0] != self.scheme:
            folding = packed_folding()
            with database.writing("merging"):
                database.lock("documents")
                if database.run("index_scheme_id", name=name) != [(self.scheme,)]:
                    drop_segments(database, segments_of(database, name))
                    database.run("make_all_pending", stage=name)
                    database.run("set_index_scheme", name=name, scheme=self.scheme, folding=folding)
                found = database.run("index_scheme", name=name)
        # The table that the index was begun with, so that an upgrade of Unicode or OpenCC can't split it.
        self.packed_folding = bytes(found[0][1])
        self.folding: Array = unpacked(self.packed_folding)

    def catch_up(self, progress: Progress, within: range = EVERYTHING) -> int:
        """Index and count what is pending. Several processes may do so at once, and each document is indexed by one."""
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
        """A batch that fails is halved until the document at fault is found."""
        try:
            self.take(batch)
        except SimlibError:
            raise
        except Exception as error:
            if self.is_essential or self.set_aside >= MOST_SET_ASIDE:
                raise
            if len(batch) > 1:
                self.take_or_set_aside(batch[: len(batch) // 2])
                self.take_or_set_aside(batch[len(batch) // 2 :])
                return
            stored, self.set_aside = batch[0][0], self.set_aside + 1
            with self.database.writing():
                if self.finish([stored.number]):
                    set_aside.put(
                        self.database, self.name, f"{stored.id} ({stored.collection})", repr(error), stored.number
                    )

    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        """Work on a batch outside any transaction; then, in one, `finish` it and store what was still pending."""
        raise NotImplementedError

    def segments(self) -> list[Segment]:
        self.confirm_scheme()
        return segments_of(self.database, self.name)

    def add(self, postings: Array, numbers: Array) -> None:
        self.confirm_scheme()
        add_segment(self.database, self.name, postings, numbers, self.cap)

    def merge(self, progress: Progress) -> None:
        merge_due(self.database, self.name, progress)

    def pending(self) -> int:
        return int(self.database.run("count_pending", stage=self.name)[0][0])

    def next_pending(self, within: range) -> list[tuple[DocumentVersion, bytes]]:
        """A batch, with its texts."""
        most = self.batch_bytes // DOCUMENT_BYTES + 1
        rows = self.database.run("first_pending", stage=self.name, first=within.start, stop=within.stop, limit=most)
        stored = documents.get_documents(self.database, [row[0] for row in rows])
        return next(batches(texts.read_texts(self.database, stored), lambda row: len(row[1]), self.batch_bytes), [])

    def finish(self, numbers: list[int]) -> list[int]:
        """Take documents off the pending list, and return those that were still on it."""
        return [row[0] for row in self.database.run("finish_pending", stage=self.name, numbers=numbers)]

    def confirm_scheme(self) -> None:
        if self.database.run("index_scheme_id", name=self.name) != [(self.scheme,)]:
            cause = "another version of simlib, or a run with other settings, has rebuilt it"
            raise SimlibError(f"can't use the index of {self.name}: {cause}")
