"""The output folder. Its files are made in a hidden folder, and `kept` moves into place last."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from simlib.document import Problem
from simlib.errors import SimlibError
from simlib.files import explain_full_disk

FORMATS = ("jsonl", "parquet", "csv")
REMOVED, SET_ASIDE, GROUPS = "removed.jsonl", "set_aside.jsonl", "groups.jsonl"
SUMMARY, SUMMARY_PAGE = "summary.json", "summary.html"
RESULTS = (*(f"kept.{suffix}" for suffix in FORMATS), GROUPS, REMOVED, SET_ASIDE, SUMMARY, SUMMARY_PAGE)
"""A run is complete when one of the first four is there."""
UNFINISHED = ".unfinished-"
_MOVING = "moving"  # tells the next run that results without `kept` are a killed run's, and no one's to keep


@contextmanager
def stage_output(out: Path, inputs: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder, whose `RESULTS` are published in `out` if nothing goes wrong."""
    for name in inputs:
        if Path(name).is_dir() and out.resolve().is_relative_to(Path(name).resolve()):
            raise SimlibError(f"{out} is inside {name}, so a later run would read it as input; choose another --out")
    if any(out.glob(f"{UNFINISHED}*/{_MOVING}")) and not any((out / name).exists() for name in RESULTS[:4]):
        _remove_results(out)
    check_overwrite(out, (path.name for path in out.glob("*")), overwrite)
    with explain_full_disk(f"in {out}"):
        out.mkdir(parents=True, exist_ok=True)
        for stale in out.glob(f"{UNFINISHED}*"):
            shutil.rmtree(stale)
        folder = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=out))
        try:
            yield folder
            check_overwrite(out, (path.name for path in out.glob("*")), overwrite)
            (folder / _MOVING).touch()
            _remove_results(out)
            for name in reversed(RESULTS):
                if (folder / name).exists():
                    (folder / name).replace(out / name)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _remove_results(out: Path) -> None:
    for name in RESULTS:
        (out / name).unlink(missing_ok=True)


def check_overwrite(out: Path | str, present: Iterable[str], overwrite: bool) -> list[str]:
    """Return the results among the names `present` in `out`. Without `overwrite`, raise SimlibError if there is one."""
    found = sorted({*RESULTS} & {*present}, key=RESULTS.index)
    if found and not overwrite:
        raise SimlibError(f"{out}/{found[0]} exists; choose another --out, or pass --overwrite")
    return found


def encode_set_aside(problem: Problem) -> bytes:
    """Return a row of `SET_ASIDE`. `raw` is the broken row as it stood, with \\xNN for a byte that is not UTF-8."""
    raw = None if problem.raw is None else problem.raw.decode(errors="backslashreplace")
    row = {name: getattr(problem, name) for name in ("file", "line", "id", "collection", "cause")}
    return msgspec.json.encode(row | {"raw": raw}) + b"\n"
