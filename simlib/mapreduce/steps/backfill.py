"""The backfill step: writes each unit as a part that holds batches of compressed texts and sorted postings."""

import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from simlib.batching import batches, skip_problems
from simlib.ingest.batches import batch_weight, build_batch, prepare
from simlib.ingest.passage_index import CAP, CHUNK_BYTES
from simlib.mapreduce.backfill_files import encode_batch, encode_problem
from simlib.mapreduce.filesystem import part_name, send
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.records import Record
from simlib.mapreduce.units import parse_unit, read_unit
from simlib.store.documents import make_entry
from simlib.store.index import BATCH_BYTES


def mapper(plan: JobPlan, task: Record) -> Iterator[Record]:
    """Write a unit's part, and emit the unit's number and the part's size."""
    unit, language, hot = parse_unit(task.payload), plan.language(), np.frombuffer(plan.hot, "<u8").copy()
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, part_name(unit.number)).open("wb") as file:
            readable = skip_problems(read_unit(unit, plan.reading), lambda each: file.write(encode_problem(each)))
            chunks = batches(((document, document.text.encode()) for document in readable), batch_weight, CHUNK_BYTES)
            for group in batches(chunks, lambda chunk: sum(map(batch_weight, chunk)), BATCH_BYTES):
                entries = [make_entry(document, text, plan.now) for document, text in chain(*group)]
                parts = [prepare([text for _, text in chunk], language) for chunk in group]
                file.write(encode_batch(build_batch(entries, entries, parts, hot, CAP, language.folding)))
            size = file.tell()
        send(Path(folder), plan.results)
    yield Record("part", (unit.number, size))
