"""HDFS, through the `hadoop fs` command. Each call starts a JVM, so each takes as many paths as it can."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE
from typing import IO, NamedTuple

from simlib.errors import SimlibError

TIMEOUT_S = 45  # for a call that moves no data; Hadoop's own retries go on for a quarter of an hour
DRIVER_BIN = "SIMLIB_DRIVER_HADOOP_BIN"  # where a task looks last: YARN gives it few variables of its own
_LISTED = re.compile(r"([-d])\S{9,10} +\S+ .*? (\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.+)")


class HdfsEntry(NamedTuple):
    path: str
    size: int | None
    """None for a folder."""


def find_program(name: str) -> str:
    homes = [f"{home}/bin" for variable in ("HADOOP_HOME", "HADOOP_COMMON_HOME") if (home := os.environ.get(variable))]
    folders = filter(None, [*homes, os.environ.get("PATH"), os.environ.get(DRIVER_BIN)])
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise SimlibError(f"the `{name}` command was not found; put Hadoop's bin folder on PATH, or set HADOOP_HOME")


def escape_glob(path: str) -> str:
    """Escape a path. Hadoop takes every path that it reads as a pattern."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def call(name: str, *arguments: str, doing: str, timeout: float | None = TIMEOUT_S) -> str:
    """Run one of Hadoop's commands, and return what it prints."""
    command = [find_program(name), *arguments]
    try:
        done = subprocess.run(command, stdin=DEVNULL, capture_output=True, env=_environ(), timeout=timeout)
    except subprocess.TimeoutExpired:
        raise SimlibError(f"can't {doing}: no answer in {timeout} seconds; is the cluster running?") from None
    if done.returncode:
        raise _make_error(doing, done.stderr)
    return done.stdout.decode(errors="replace")


def list_files(path: str, recursive: bool = False) -> list[HdfsEntry] | None:
    """Return what a folder holds, or a file itself. None if there is no such path."""
    flags, timeout = (["-R"], None) if recursive else ([], TIMEOUT_S)
    try:
        output = call("hadoop", "fs", "-ls", *flags, escape_glob(path), doing=f"list {path}", timeout=timeout)
    except SimlibError as error:
        if str(error).endswith("No such file or directory"):  # Hadoop exits with 1 for every fault.
            return None
        raise
    rows = filter(None, map(_LISTED.fullmatch, output.split("\n")))
    return [HdfsEntry(row[3], int(row[2]) if row[1] == "-" else None) for row in rows]


@contextmanager
def open_files(patterns: list[str]) -> Iterator[IO[bytes]]:
    """Open the matching files as one stream, end to end. The caller reads to the end."""
    command = [find_program("hadoop"), "fs", "-cat", *patterns]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=errors, env=_environ()) as cat,
    ):
        assert cat.stdout
        try:
            yield cat.stdout
        except BaseException:
            cat.kill()
            raise
        if cat.wait():
            errors.seek(0)
            raise _make_error("read from HDFS", errors.read())


def _environ() -> dict[str, str]:
    """Return an environment in UTF-8. In other locales, Java turns the Chinese in file names into question marks."""
    return os.environ | {"LC_ALL": "C.UTF-8"}


def _make_error(doing: str, errors: bytes) -> SimlibError:
    lines = [line for line in errors.decode(errors="replace").splitlines() if line and not line[0].isspace()]
    cause = lines[-1].partition("; For more details")[0] if lines else "Hadoop gave no reason"
    return SimlibError(f"can't {doing}: {cause}")
