"""The writing step: writes each unit's part of every result, and emits the few documents that the summary shows."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from simlib.document import Problem, repeated_id
from simlib.duplicates.output import REMOVED
from simlib.duplicates.rows import encode_name, encode_row
from simlib.mapreduce.filesystem import part_name, send
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.records import Record
from simlib.mapreduce.units import parse_unit, read_unit

KEPT, PROBLEMS = "kept.jsonl", "problems.jsonl"
FOLDERS = KEPT, REMOVED, PROBLEMS
TASK = "+"
"""The order of a unit's own record, which sorts before its removals."""
SHOWN, HAS_PROBLEMS = "shown", "told"
"""What reducers emit: documents, and whether a unit has problems."""


def mapper(plan: JobPlan, record: Record) -> Iterator[Record]:
    yield record


def reducer(plan: JobPlan, records: Iterable[Record]) -> Iterator[Record]:
    """Write the parts of each unit, given its task and its removals."""
    for _, group in groupby(records, attrgetter("key")):
        task, *judged = (record.payload for record in group)
        removals = {number: row for found in judged for number, _, _, row in found}
        with tempfile.TemporaryDirectory() as folder:
            yield from _write(plan, task, removals, Path(folder))
            send(Path(folder), plan.results)


def _write(plan: JobPlan, task: list[Any], removals: dict[int, bytes], folder: Path) -> Iterator[Record]:
    unit, count, repeated, shown = parse_unit(task[0]), task[1], set(task[2]), set(task[3])
    number = unit.first_document
    for name in FOLDERS:
        (folder / name).mkdir()
    with ExitStack() as files:
        part = part_name(unit.number, ".jsonl")
        kept, removed, problems = (files.enter_context((folder / name / part).open("wb")) for name in FOLDERS)
        for item in read_unit(unit, plan.reading):
            if isinstance(item, Problem):
                problems.write(msgspec.json.encode(item) + b"\n")
                continue
            if number in removals:
                removed.write(removals[number] + b"\n")
            else:
                kept.write(encode_row(item, plan.reading) + b"\n")
            if number in repeated:
                problems.write(msgspec.json.encode(repeated_id(item.id, item.collection, item.file, item.line)) + b"\n")
            if number in shown:
                yield Record(SHOWN, (number, encode_name(item), item.text))
            number += 1
        has_problems = problems.tell() > 0
    if number - unit.first_document != count:
        raise unit.changed()
    yield Record(HAS_PROBLEMS, has_problems)
