"""Moves the results of `dedup` from the workers into the output folder, with `kept` last."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from simlib.duplicates.conversion import convert_rows
from simlib.duplicates.output import REMOVED, UNFINISHED, check_overwrite, stage_output
from simlib.errors import SimlibError
from simlib.mapreduce import filesystem, hdfs
from simlib.mapreduce.cluster import ClusterRun, removed_afterwards
from simlib.mapreduce.steps.write import FOLDERS, KEPT


@contextmanager
def stage_results(
    run: ClusterRun, out: str, inputs: Sequence[str], output_format: str, overwrite: bool
) -> Iterator[tuple[Path, str]]:
    """Yield a folder for what the driver writes, and one for the workers' parts.

    Both are published if nothing goes wrong.
    """
    if filesystem.is_remote(out):
        if output_format != "jsonl":
            raise SimlibError(f"--format {output_format} needs a local --out; on HDFS the kept rows are JSON Lines")
        yield from _stage_on_hdfs(run, out.rstrip("/"), inputs, overwrite)
        return
    with stage_output(Path(out), inputs, overwrite) as folder:
        for name in FOLDERS:
            (run.outbox / "results" / name).mkdir(parents=True)
        yield folder, (results := f"{run.scratch}/results")
        for name in (REMOVED, KEPT):
            filesystem.join_parts(f"{results}/{name}", folder / name)
        if output_format != "jsonl":
            convert_rows(folder / KEPT, folder / f"kept.{output_format}")
            (folder / KEPT).unlink()


def _stage_on_hdfs(run: ClusterRun, out: str, inputs: Sequence[str], overwrite: bool) -> Iterator[tuple[Path, str]]:
    for name in inputs:
        if f"{out}/".startswith(f"{name.rstrip('/')}/"):
            raise SimlibError(f"{out} is inside {name}, so a later run would read it as input; choose another --out")
    check_overwrite(out, present := filesystem.list_names(out), overwrite)
    filesystem.remove(*(f"{out}/{name}" for name in present if name.startswith(UNFINISHED)))
    results = f"{out}/{UNFINISHED}{os.urandom(8).hex()}"
    filesystem.make_folder(results)
    with removed_afterwards(results, run.log), tempfile.TemporaryDirectory() as folder:
        yield Path(folder), results
        others = [REMOVED, *(path.name for path in Path(folder).iterdir())]
        filesystem.send(Path(folder), results)
        earlier = check_overwrite(out, filesystem.list_names(out), overwrite)
        filesystem.remove(*(f"{out}/{name}" for name in earlier))
        for names in (others, [KEPT]):
            sources = [hdfs.escape_glob(f"{results}/{name}") for name in names]
            hdfs.call("hadoop", "fs", "-mv", *sources, hdfs.escape_glob(out), doing=f"move the results into {out}")
