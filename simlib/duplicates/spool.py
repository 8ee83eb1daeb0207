"""Finds duplicates on one machine: documents are spooled to disk, linked by their sketches, and judged by component."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simlib.batching import batches, count_characters, map_in_order
from simlib.document import Document, DocumentVersion
from simlib.duplicates.judge import KEPT, Judge
from simlib.duplicates.links import connect, find_components, find_links
from simlib.duplicates.method import Method
from simlib.duplicates.rows import RowName, decode_name, decode_text, encode_name, encode_row
from simlib.duplicates.sketches import Sketches, sketch
from simlib.jit import CORES, Array
from simlib.order import sort_timestamp
from simlib.progress import Progress
from simlib.readers.options import ReadOptions
from simlib.store.scratch import Column, Lines, allocator
from simlib.text.tokens import Texts, pack_texts

if TYPE_CHECKING:
    from simlib.classify.category_index import Category

CHUNK_CHARACTERS = 2 << 20  # for one core at a time
SHARE_BYTES = 2 << 20  # of rows, for one core to judge at a time
# One more than the cores, since a thread waits for the GIL between kernels. The reading thread can't feed many.
THREADS = min(CORES + 1, 6) if CORES > 1 else 1
IN_FLIGHT = 2 * THREADS
SORTING_BYTES = 512 << 20  # for all the tables being sorted at once
PROTECTED = -(1 << 62)  # added to a moment, it puts it before any date


class Verdicts(NamedTuple):
    """The removed documents in the order read, by their numbers in the spool."""

    removed: Array
    kept: Array
    similarities: Array


def id_hash(document: Document | DocumentVersion) -> int:
    """Hash a document's collection, id and scope. The hash holds within one process only."""
    return hash((document.collection, str(document.id), document.id_scope))


class SpooledDocuments(ExitStack):
    """Documents and their sketches in scratch files, to be judged together. Use it in a `with` statement."""

    def __init__(
        self,
        folder: Path,
        method: Method,
        folding: Array,
        options: ReadOptions,
        category: "Category | None" = None,
        rows_name: str | None = None,
    ) -> None:
        """Open the scratch files.

        Documents outside a `category` are compared with none. With a `rows_name`, that file of rows stays.
        """
        super().__init__()
        self._category = category
        self.method, self.folding, self._options, self._allocate = method, folding, options, allocator(folder)
        self.rows, self._names = (self.enter_context(closing(Lines(folder, name))) for name in (rows_name, None))

        def column(dtype: type, width: int | None = None) -> Column:
            return self.enter_context(closing(Column(folder, dtype, width)))

        self._moments, self.ids = column(np.int64), column(np.int64)  # each document's date and `id_hash`
        self.owners, self._tags = column(np.int64), column(np.uint64, method.tag_words)
        self._keys = [column(np.uint32) for _ in range(method.tables)]
        self._pool = ThreadPoolExecutor(THREADS)
        self.callback(self._pool.shutdown, cancel_futures=True)

    def __len__(self) -> int:
        return self._moments.size

    def add(self, documents: Iterable[Document], protected: bool = False) -> None:
        """Spool and sketch documents. A `protected` document comes before all others, and is never removed."""
        chunks = batches(documents, count_characters, CHUNK_CHARACTERS)
        recorded = (self._record(chunk, protected) for chunk in chunks)
        for owners, keys, tags in map_in_order(self._pool, self._sketch, recorded, IN_FLIGHT):
            self.owners.append(owners)
            self._tags.append(tags)
            for column, values in zip(self._keys, keys.T, strict=True):
                column.append(values)

    def keys(self) -> Iterator[Array]:
        """Yield each table's keys, one for each of `owners`."""
        return (column.mapped() for column in self._keys)

    def names(self, numbers: Array) -> list[RowName]:
        return list(map(decode_name, self._names.read(self._names.bounds(), numbers)))

    def fetch(self, numbers: Array) -> Iterator[tuple[RowName, str]]:
        texts = (decode_text(line, self._options) for line in self.rows.read(self.rows.bounds(), numbers))
        return zip(self.names(numbers), texts, strict=True)

    def namesakes(self) -> Iterator[Array]:
        """Return the numbers of documents that may share a collection and id."""
        ids = self.ids.mapped()
        ordered = np.sort(ids)
        repeated = np.flatnonzero(np.isin(ids, ordered[1:][ordered[1:] == ordered[:-1]]))
        repeated = repeated[np.argsort(ids[repeated], kind="stable")]
        starts = np.flatnonzero(np.diff(ids[repeated])) + 1
        return (repeated[start:end] for start, end in pairwise([0, *starts, len(repeated)]) if end)

    def judge(self, progress: Progress) -> Verdicts:
        numbers, labels = find_components(self._link(progress))
        order = np.lexsort((self._moments.mapped()[numbers], labels))
        numbers, labels, bounds = numbers[order], labels[order], self.rows.bounds()
        # Each share is whole components, so that a giant one is a share of its own.
        sizes = np.cumsum(bounds[numbers + 1] - bounds[numbers])
        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        starts = starts[np.flatnonzero(np.diff(sizes[starts] // SHARE_BYTES, prepend=-1))]
        shares = ((numbers[start:end], labels[start:end]) for start, end in pairwise([*starts, len(numbers)]))
        kept, similarities, done = np.empty(len(numbers), np.int64), np.empty(len(numbers)), 0
        for kept_for, alike in map_in_order(self._pool, self._judge_share, shares, IN_FLIGHT):
            kept[done : done + len(alike)], similarities[done : done + len(alike)] = kept_for, alike
            done += len(alike)
            progress("Comparing", done, len(numbers))
        removed = np.flatnonzero(kept != KEPT)
        removed = removed[np.argsort(numbers[removed])]
        return Verdicts(numbers[removed], kept[removed], similarities[removed])

    def _record(self, chunk: list[Document], protected: bool) -> tuple[int, list[bytes], int, Texts]:
        """Do all the work on a chunk that needs the GIL, which the reading thread holds anyway."""
        first, rows = len(self), [encode_row(document, self._options) for document in chunk]
        names = list(map(encode_name, chunk))
        self._names.write(names, self._names.reserve(names))
        self._moments.append(np.array(list(map(sort_timestamp, chunk))) + PROTECTED * protected)
        self.ids.append(list(map(id_hash, chunk)))
        return first, rows, self.rows.reserve(rows), pack_texts([document.text.encode() for document in chunk])

    def _sketch(self, chunk: tuple[int, list[bytes], int, Texts]) -> Sketches:
        first, rows, place, texts = chunk
        self.rows.write(rows, place)
        sketches = sketch(texts, self.method, self.folding)
        if self._category:
            sketches = sketches.among(self._category.holds(texts))
        return sketches._replace(owners=sketches.owners + first)

    def _link(self, progress: Progress) -> Array:
        parents, tags, owners = np.arange(len(self)), self._tags.mapped(), self.owners.mapped()
        at_once = min(SORTING_BYTES // (32 * len(owners) + 1), IN_FLIGHT)
        link = partial(find_links, tags=tags, owners=owners, distance=self.method.distance)
        for table, pairs in enumerate(map_in_order(self._pool, link, self.keys(), at_once), 1):
            connect(parents, pairs)
            progress("Linking", table, self.method.tables)
        return parents

    def _judge_share(self, share: tuple[Array, Array]) -> tuple[Array, Array]:
        (numbers, labels), bounds = share, self.rows.bounds()
        judge = Judge(self.method, self.folding, self._allocate)
        protected = self._moments.mapped()[numbers] < PROTECTED // 2
        verdicts, done = [], 0
        for lines in batches(self.rows.read(bounds, numbers), len, 2 * SHARE_BYTES):
            texts = pack_texts([decode_text(line, self._options).encode() for line in lines])
            part = slice(done, done + len(lines))
            verdicts.append(judge(texts, numbers[part], labels[part], protected[part]))
            done += len(lines)
        kept_for, similarities = zip(*verdicts, strict=True)
        return np.concatenate(kept_for), np.concatenate(similarities)
