"""The judging step: finds the removals. Only linked documents are shuffled, each to the reducer of its component."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import numpy as np

from simlib.batching import batches, skip_problems
from simlib.duplicates.judge import KEPT, Judge
from simlib.duplicates.rows import decode_name, encode_name, make_removal
from simlib.language.folding import unpack_folding
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.records import ORDINAL_BITS, Record
from simlib.mapreduce.units import parse_unit, read_unit
from simlib.order import sort_timestamp
from simlib.store.scratch import allocator
from simlib.text.tokens import pack_texts

BATCH_BYTES = 2 << 20  # for one call of the kernel
_UNSIGNED = 1 << 63  # added to a moment, so that its digits sort as it does


def mapper(plan: JobPlan, task: Record) -> Iterator[Record]:
    """Emit each linked document of a unit under its component, ordered earliest first."""
    unit, (numbers, labels) = parse_unit(task.payload[0]), (np.frombuffer(part, "<i8") for part in task.payload[1:])
    label_of = dict(zip(numbers.tolist(), labels.tolist(), strict=True))
    documents = skip_problems(read_unit(unit, plan.reading), lambda _: None)
    for number, document in enumerate(documents, unit.first_document):
        if number in label_of:
            order = f"{sort_timestamp(document) + _UNSIGNED:016x}{number:016x}"
            yield Record(str(label_of[number]), (number, encode_name(document), document.text.encode()), order)


def reducer(plan: JobPlan, records: Iterable[Record]) -> Iterator[Record]:
    """Emit, by unit: each removed document's number, the kept one's, their similarity, and its `removed.jsonl` row."""
    judge = Judge(plan.dedup_method(), unpack_folding(plan.folding), allocator(Path(tempfile.gettempdir())))
    component, kept_names = -1, dict[int, bytes]()
    for batch in batches(records, lambda record: len(record.payload[1]) + len(record.payload[2]), BATCH_BYTES):
        numbers, names, texts = zip(*(record.payload for record in batch), strict=True)
        labels, removals = [int(record.key) for record in batch], defaultdict(list)
        kept_for, alike = judge(pack_texts(texts), np.array(numbers), np.array(labels), np.zeros(len(batch), np.bool_))
        verdicts = zip(numbers, names, labels, kept_for.tolist(), alike.tolist(), strict=True)
        for number, name, label, kept, similarity in verdicts:
            if label != component:
                component, kept_names = label, {}
            if kept == KEPT:
                kept_names[number] = name
            else:
                row = make_removal(decode_name(name), decode_name(kept_names[kept]), similarity)
                removals[number >> ORDINAL_BITS].append((number, kept, similarity, msgspec.json.encode(row)))
        yield from (Record(str(unit), found) for unit, found in removals.items())
