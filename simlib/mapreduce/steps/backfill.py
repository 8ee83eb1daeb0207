"""Units → parts that hold batches of compressed texts and sorted postings, ready to commit."""

import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from simlib.batching import batches, without_problems
from simlib.ingest.batches import prepare, seal, weight
from simlib.ingest.passage_index import CAP, CHUNK_BYTES
from simlib.mapreduce.backfill_files import batch_frame, problem_frame
from simlib.mapreduce.places import part_name, send
from simlib.mapreduce.plan import Plan
from simlib.mapreduce.records import Record
from simlib.mapreduce.units import items_in, unit_of
from simlib.store.documents import entry_of
from simlib.store.index import BATCH_BYTES


def mapper(plan: Plan, task: Record) -> Iterator[Record]:
    """Emits the unit's number and the size of its part."""
    unit, language, hot = unit_of(task.payload), plan.language(), np.frombuffer(plan.hot, "<u8").copy()
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, part_name(unit.number)).open("wb") as file:
            readable = without_problems(items_in(unit, plan.reading), lambda each: file.write(problem_frame(each)))
            chunks = batches(((document, document.text.encode()) for document in readable), weight, CHUNK_BYTES)
            for group in batches(chunks, lambda chunk: sum(map(weight, chunk)), BATCH_BYTES):
                entries = [entry_of(document, text, plan.now) for document, text in chain(*group)]
                parts = [prepare([text for _, text in chunk], language) for chunk in group]
                file.write(batch_frame(seal(entries, entries, parts, hot, CAP, language.folding)))
            size = file.tell()
        send(Path(folder), plan.results)
    yield Record("part", (unit.number, size))
