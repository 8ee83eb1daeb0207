"""A large ingest in two halves: workers compress and fingerprint, and one process commits what they made."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from simlib.document import Problem
from simlib.errors import SimlibError
from simlib.ingest.ingest import commit_all
from simlib.ingest.passage_index import PassageIndex
from simlib.ingest.results import IngestResult
from simlib.mapreduce import filesystem
from simlib.mapreduce.backfill_files import MANIFEST, make_manifest, read_output
from simlib.mapreduce.cluster import Cluster, ClusterRun, read_records, start_run
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.records import Record
from simlib.mapreduce.staging import list_inputs, stage_units
from simlib.progress import Progress
from simlib.readers.options import ReadOptions


def backfill(
    cluster: Cluster,
    index: PassageIndex,
    paths: Sequence[str],
    options: ReadOptions,
    *,
    out: str | None = None,
    replace: bool = False,
    on_problem: Callable[[Problem], None],
    progress: Progress,
    log: Callable[[str], None],
) -> IngestResult:
    """Leave the store as `ingest` would. With `out`, the workers' output is kept there for `load`."""
    with start_run(cluster, log) as run:
        if out and filesystem.list_names(out):
            raise SimlibError(f"{out} is not empty; choose another --out, or run `simlib load` on it")
        folder = out.rstrip("/") if out and filesystem.is_remote(out) else f"{run.scratch}/results"
        sizes = _fingerprint(run, index, paths, options, folder)
        if out and not filesystem.is_remote(out):
            Path(out).mkdir(parents=True, exist_ok=True)
            parts = [(Path(out, filesystem.part_name(number)), size) for number, size in enumerate(sizes)]
            filesystem.split_streams(filesystem.open_parts(folder), parts)
            folder = out
        (run.outbox / MANIFEST).write_bytes(msgspec.json.encode(make_manifest(index, sizes)) + b"\n")
        filesystem.send(run.outbox, folder)
        return load(index, folder, replace, on_problem, progress)


def load(
    index: PassageIndex, folder: str, replace: bool, on_problem: Callable[[Problem], None], progress: Progress
) -> IngestResult:
    """Commit a backfill's output, a batch to a transaction. Running it again changes nothing."""
    return commit_all(index, read_output(folder, index), replace, on_problem, progress)


def _fingerprint(
    run: ClusterRun, index: PassageIndex, paths: Sequence[str], options: ReadOptions, folder: str
) -> list[int]:
    """Have the parts written into `folder`, and return their sizes."""
    units = stage_units(list_inputs(paths, options), options, run)
    filesystem.make_folder(folder)
    terms, hot = index.language.table.astype("<i8").tobytes(), index.known_hot().astype("<u8").tobytes()
    plan = JobPlan(options, index.packed_folding, folder, terms=terms, hot=hot, now=time.time_ns() // 1000)
    output = run.job("backfill", plan, ([Record("unit", unit)] for unit in units), reduces=0)
    return [size for _, size in sorted(record.payload for record in read_records(output))]
