"""The sketching step: links possible duplicates, finds the documents that repeat an id, and counts each unit's."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import groupby
from operator import attrgetter

import numpy as np

from simlib.batching import batches, count_characters, skip_problems
from simlib.classify.category_index import Category
from simlib.classify.classifier import Classifier
from simlib.document import Document
from simlib.duplicates.links import connect, find_components, find_links
from simlib.duplicates.method import Method
from simlib.duplicates.sketches import Sketches, sketch
from simlib.jit import Array
from simlib.language.folding import unpack_folding
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.records import Record
from simlib.mapreduce.units import parse_unit, read_unit
from simlib.store.documents import name_key
from simlib.text.tokens import pack_texts

BATCH_CHARACTERS = 8 << 20  # so that a partition's share of a batch is still worth a line
COUNTS, NAMES, SKETCHES = "counts", "names", "sketches"
"""What mappers emit. A key is one of these, and a partition."""
LINKS, REPEATED = "links", "repeated"
"""What reducers emit, besides `COUNTS`."""


def mapper(plan: JobPlan, task: Record) -> Iterator[Record]:
    """Emit a unit's sketches and names by partition, and its counts."""
    unit, method, folding = parse_unit(task.payload), plan.dedup_method(), unpack_folding(plan.folding)
    first, lost = unit.first_document, list[bool]()
    category = plan.category and Category(Classifier.from_bytes(plan.category[1]), plan.category[0])
    documents = skip_problems(read_unit(unit, plan.reading), lambda problem: lost.append(problem.lost))
    for batch in batches(documents, count_characters, BATCH_CHARACTERS):
        texts = [document.text.encode() for document in batch]
        sketches = sketch(buffer := pack_texts(texts), method, folding)
        if category:
            sketches = sketches.among(category.holds(buffer))
        yield from _partition(sketches._replace(owners=sketches.owners + first), plan.partitions)
        yield from _partition_names(batch, texts, first, plan.partitions)
        first += len(batch)
    yield Record(f"{COUNTS}:0", (unit.number, first - unit.first_document, sum(lost)))


def reducer(plan: JobPlan, records: Iterable[Record]) -> Iterator[Record]:
    """Emit the links of each partition of sketches, and the repeated ids of each partition of names."""
    for key, group in groupby(records, attrgetter("key")):
        kind, payloads = key.partition(":")[0], [record.payload for record in group]
        if kind == SKETCHES:
            yield Record(LINKS, _link(payloads, plan.dedup_method()).tobytes())
        elif kind == NAMES:
            yield Record(REPEATED, _find_repeated(np.frombuffer(b"".join(payloads), "<i8").reshape(-1, 3)).tobytes())
        else:
            yield Record(COUNTS, payloads)


def _partition(sketches: Sketches, partitions: int) -> Iterator[Record]:
    """Divide sketches among the partitions.

    A partition is several whole tables, which share one copy of the tags; or else a slice of one table's keys.
    """
    owners, keys, tags = sketches
    groups = min(partitions, keys.shape[1])
    slices = partitions // groups
    for group in range(groups):
        slice_of = (keys[:, group] >> 1) % slices  # The lowest bit only tells the kind of item.
        for part in np.unique(slice_of).tolist():
            rows = slice_of == part
            columns = owners[rows].astype("<i8"), keys[rows, group::groups].astype("<u4"), tags[rows].astype("<u8")
            yield Record(f"{SKETCHES}:{group * slices + part}", [column.tobytes() for column in columns])


def _link(payloads: list[list[bytes]], method: Method) -> Array:
    """Return the fewest links that give the same components: each linked document beside the first of its component."""
    owners, keys, tags = (b"".join(column) for column in zip(*payloads, strict=True))
    payloads.clear()
    numbers, nodes = np.unique(np.frombuffer(owners, "<i8"), return_inverse=True)
    parents, tag_rows = np.arange(len(numbers)), np.frombuffer(tags, "<u8").reshape(len(nodes), -1)
    for table in np.frombuffer(keys, "<u4").reshape(len(nodes), -1).T:
        connect(parents, find_links(table, tag_rows, nodes, method.distance))
    linked, roots = find_components(parents)
    return np.asarray(numbers[np.column_stack([linked, roots])[linked != roots]])


def _partition_names(batch: list[Document], texts: list[bytes], first: int, partitions: int) -> Iterator[Record]:
    names = np.array([name_key(document.collection, document.id, document.id_scope) for document in batch])
    digests = np.frombuffer(b"".join(sha256(text).digest()[:8] for text in texts), "<i8")
    rows, partition_of = np.column_stack([names, digests, first + np.arange(len(batch))]), names % partitions
    for partition in np.unique(partition_of).tolist():
        yield Record(f"{NAMES}:{partition}", rows[partition_of == partition].astype("<i8").tobytes())


def _find_repeated(rows: Array) -> Array:
    """Return the documents that are the first with their text, but not with their name.

    `rows` are of name, text and number.
    """
    rows = rows[np.argsort(rows[:, 2])]
    new_names, new_texts = (np.unique(rows[:, :width], axis=0, return_index=True)[1] for width in (1, 2))
    return np.asarray(rows[np.setdiff1d(new_texts, new_names), 2])
