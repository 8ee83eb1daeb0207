"""Removing near-duplicates on a cluster, in three jobs: sketch, judge, write.

Between them the driver handles numbers, never the corpus: 16 bytes a linked document, and 24 a removal.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from simlib.document import Problem
from simlib.duplicates.classifier_options import choose_category
from simlib.duplicates.method import Method
from simlib.duplicates.output import SET_ASIDE, encode_set_aside
from simlib.duplicates.results import Summary
from simlib.duplicates.rows import RowName, decode_name
from simlib.duplicates.summary import summarise
from simlib.fingerprint.simhash import NO_FEATURES
from simlib.jit import Array
from simlib.language.folding import local_folding, packed_folding
from simlib.mapreduce import filesystem
from simlib.mapreduce.cluster import Cluster, ClusterRun, read_records, start_run
from simlib.mapreduce.components import Components
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.publishing import stage_results
from simlib.mapreduce.records import ORDINAL_BITS, Record
from simlib.mapreduce.staging import list_inputs, stage_units
from simlib.mapreduce.steps import sketch, write
from simlib.mapreduce.units import Unit
from simlib.progress import no_progress
from simlib.readers.options import ReadOptions
from simlib.report.duplicates import write_summary

_VERDICT = np.dtype([("removed", np.int64), ("kept", np.int64), ("similarity", np.float64)])


class _SketchResult(NamedTuple):
    counts: dict[int, int]
    """Of documents, by unit."""
    broken: int
    repeated: Array
    linked: Array
    labels: Array
    """For each of `linked`, its component."""


def dedup_on_cluster(
    cluster: Cluster,
    paths: Sequence[str],
    out: str,
    method: Method,
    options: ReadOptions,
    *,
    category: str | None = None,
    output_format: str = "jsonl",
    overwrite: bool = False,
    on_problem: Callable[[Problem], None],
    log: Callable[[str], None],
) -> Summary:
    """Write to `out` what the local runner would. It and each path may be local or on HDFS."""
    only = choose_category(category, None, no_progress)
    features = method.features.astype("<i8").tobytes() if method.features is not NO_FEATURES else b""
    settings = (method.name, method.threshold), features, (only.name, only.classifier.to_bytes()) if only else None
    with start_run(cluster, log) as run:
        sources = list_inputs(paths, options)
        with stage_results(run, out, paths, output_format, overwrite) as (folder, results):
            units = stage_units(sources, options, run)
            partitions = run.partitions(max(sum(part.size or 0 for part in parts) for parts in (sources, units)))
            plan = JobPlan(options, packed_folding(), results, partitions, *settings)
            sketched = _sketch(run, plan, units)
            judged = _judge(run, plan, units, sketched.linked, sketched.labels)

            def write_and_fetch(shown: Array) -> list[tuple[RowName, str]]:
                documents, problems = _write(run, plan, units, sketched, judged, shown)
                _report_problems(problems, folder / SET_ASIDE, on_problem)
                return documents

            counts = sum(sketched.counts.values()), sketched.broken
            summary, pairs = summarise(method, counts, _read_verdicts(judged), write_and_fetch, local_folding())
            write_summary(folder, summary, pairs)
    return summary


def _sketch(run: ClusterRun, plan: JobPlan, units: list[Unit]) -> _SketchResult:
    counts, repeated, linked = list[list[int]](), bytearray(), Components()
    collect: dict[str, Callable[[Any], None]]
    collect = {sketch.COUNTS: counts.extend, sketch.REPEATED: repeated.extend, sketch.LINKS: linked.add}
    for record in read_records(run.job("sketch", plan, ([Record("unit", unit)] for unit in units), plan.partitions)):
        collect[record.key](record.payload)
    by_unit, broken = {unit: read for unit, read, _ in counts}, sum(lost for _, _, lost in counts)
    return _SketchResult(by_unit, broken, np.sort(np.frombuffer(repeated, "<i8")), *linked.merge())


def _judge(run: ClusterRun, plan: JobPlan, units: list[Unit], numbers: Array, labels: Array) -> list[str]:
    """Run the job that judges. Return the place of its output in a list, which is empty if nothing is linked."""
    if not len(numbers):
        return []
    tasks = (
        [Record("unit", (unit, numbers[own].astype("<i8").tobytes(), labels[own].astype("<i8").tobytes()))]
        for unit in units
        if (own := _unit_slice(unit, numbers)).start < own.stop
    )
    return [run.job("judge", plan, tasks, plan.partitions)]


def _read_verdicts(judged: list[str]) -> tuple[Array, Array, Array]:
    rows = (tuple(row[:3]) for output in judged for record in read_records(output) for row in record.payload)
    verdicts = np.fromiter(rows, _VERDICT)
    verdicts = verdicts[np.argsort(verdicts["removed"])]
    return verdicts["removed"], verdicts["kept"], verdicts["similarity"]


def _write(
    run: ClusterRun, plan: JobPlan, units: list[Unit], sketched: _SketchResult, judged: list[str], shown: Array
) -> tuple[list[tuple[RowName, str]], Iterator[Problem]]:
    """Have the parts written. Return the `shown` documents, and the problems in the order read."""

    def task(unit: Unit) -> Record:
        repeated, wanted = (numbers[_unit_slice(unit, numbers)].tolist() for numbers in (sketched.repeated, shown))
        return Record(str(unit.number), (unit, sketched.counts[unit.number], repeated, wanted), write.TASK)

    reducers = min(len(units), plan.partitions)
    records = list(read_records(run.job("write", plan, [map(task, units)], reducers, judged)))
    documents = sorted(record.payload for record in records if record.key == write.SHOWN)
    told = any(record.payload for record in records if record.key == write.HAS_PROBLEMS)
    lines = filesystem.read_lines(f"{plan.results}/{write.PROBLEMS}") if told else iter(())
    problems = map(msgspec.json.Decoder(Problem).decode, lines)
    return [(decode_name(name), text) for _, name, text in documents], problems


def _report_problems(problems: Iterator[Problem], aside: Path, on_problem: Callable[[Problem], None]) -> None:
    with aside.open("wb") as file:
        for problem in problems:
            on_problem(problem)
            if problem.lost:
                file.write(encode_set_aside(problem))


def _unit_slice(unit: Unit, numbers: Array) -> slice:
    """Return where a unit's documents are among sorted numbers."""
    return slice(*numbers.searchsorted([unit.first_document, unit.first_document + (1 << ORDINAL_BITS)]).tolist())
