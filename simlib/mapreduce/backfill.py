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
from simlib.mapreduce import places
from simlib.mapreduce.backfill_files import MANIFEST, contents_of, manifest_for
from simlib.mapreduce.cluster import Cluster, Run, records_in, running
from simlib.mapreduce.plan import Plan
from simlib.mapreduce.records import Record
from simlib.mapreduce.staging import sources_in, staged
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
    with running(cluster, log) as run:
        if out and places.names_in(out):
            raise SimlibError(f"{out} is not empty; choose another --out, or run `simlib load` on it")
        folder = out.rstrip("/") if out and places.is_remote(out) else f"{run.scratch}/results"
        sizes = _fingerprint(run, index, paths, options, folder)
        if out and not places.is_remote(out):
            _fetch(folder, sizes, Path(out))
            folder = out
        (run.outbox / MANIFEST).write_bytes(msgspec.json.encode(manifest_for(index, sizes)) + b"\n")
        places.send(run.outbox, folder)
        return load(index, folder, replace, on_problem, progress)


def load(
    index: PassageIndex, folder: str, replace: bool, on_problem: Callable[[Problem], None], progress: Progress
) -> IngestResult:
    """Commit a backfill's output, a batch to a transaction. Running it again changes nothing."""
    return commit_all(index, contents_of(folder, index), replace, on_problem, progress)


def _fingerprint(run: Run, index: PassageIndex, paths: Sequence[str], options: ReadOptions, folder: str) -> list[int]:
    """Have the parts written into `folder`, and return their sizes."""
    units = staged(sources_in(paths, options), options, run)
    places.make_folder(folder)
    terms, hot = index.language.table.astype("<i8").tobytes(), index.known_hot().astype("<u8").tobytes()
    plan = Plan(options, index.packed_folding, folder, terms=terms, hot=hot, now=time.time_ns() // 1000)
    output = run.job("backfill", plan, ([Record("unit", unit)] for unit in units), reduces=0)
    return [size for _, size in sorted(record.payload for record in records_in(output))]


def _fetch(folder: str, sizes: list[int], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    places.split(places.parts(folder), [(out / places.part_name(number), size) for number, size in enumerate(sizes)])
