"""Paths → units, in the reader's order. Local files are copied to where the workers can read them."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from simlib.batching import batches
from simlib.document import STDIN
from simlib.errors import SimlibError
from simlib.mapreduce import hdfs
from simlib.mapreduce.cluster import Run
from simlib.mapreduce.places import is_remote, part_name, send
from simlib.mapreduce.units import BLOCK_BYTES, Piece, Unit, shard_frames
from simlib.readers.folders import PASSED_OVER, files_under
from simlib.readers.formats import ROW_FORMATS, format_of, is_clutter
from simlib.readers.options import ReadOptions
from simlib.readers.paths import printable_path, read

UNIT_BYTES = 128 << 20  # an HDFS block; a task's start-up is then a small part of its time
FILES_PER_UNIT = 500  # on HDFS, where their names must fit one command line
STAGING_BYTES = 1 << 30  # on the driver's disk at a time
LISTINGS_AT_ONCE = 4  # each is a JVM


class Source(NamedTuple):
    name: str
    size: int | None
    """None for what can't be copied, such as a pipe."""


def sources_in(paths: Sequence[str], options: ReadOptions) -> list[Source]:
    """A wrong path or option raises SimlibError."""
    read([path for path in paths if not is_remote(path)], options)
    with ThreadPoolExecutor(LISTINGS_AT_ONCE) as pool:
        found = pool.map(lambda path: list(_remote(path) if is_remote(path) else _local(path)), paths)
        return [source for sources in found for source in sources]


def staged(sources: Sequence[Source], options: ReadOptions, run: Run) -> list[Unit]:
    """At least one. What is left in the run's outbox goes with its first job."""
    total, workers = sum(source.size or 0 for source in sources), run.cluster.workers
    rounds = -(-total // (workers * UNIT_BYTES))
    limit = total // (workers * rounds) + 1 if total and all(size is not None for _, size in sources) else UNIT_BYTES
    units, waiting, folder = list[Unit](), 0, run.outbox / "input"
    for remote, group in groupby(sources, lambda source: is_remote(source.name)):
        if remote:
            for files in batches(group, lambda source: max(source.size or 0, limit // FILES_PER_UNIT), limit):
                pieces = [Piece(size or 0, name, name) for name, size in files]
                units.append(Unit(len(units), [name for name, _ in files], pieces))
            continue
        for contents in batches(_contents(group, options, limit), itemgetter(0), limit):
            folder.mkdir(exist_ok=True)
            with (folder / part_name(len(units))).open("wb") as file:
                pieces = [_appended(content, file) for _, content in contents]
            units.append(Unit(len(units), [f"{run.scratch}/{folder.name}/{part_name(len(units))}"], pieces))
            waiting += units[-1].size
            if waiting >= STAGING_BYTES:
                send(run.outbox, run.scratch)
                waiting = 0
    return units or [Unit(0, [], [])]


def _contents(sources: Iterator[Source], options: ReadOptions, limit: int) -> Iterator[tuple[int, str | bytes]]:
    """Names of files to copy, and frames of those that are read here in order to be cut; each after its size."""
    for name, size in sources:
        kind = format_of(f".{options.input_format}" if options.input_format else Path(name).name)
        if size is None or (size > max(limit, BLOCK_BYTES) and kind in ROW_FORMATS):
            yield from shard_frames(read([name], options), options)
        else:
            yield size, name


def _appended(content: str | bytes, file: IO[bytes]) -> Piece:
    if isinstance(content, bytes):
        return Piece(file.write(content))
    start = file.tell()
    with Path(content).open("rb") as source:
        shutil.copyfileobj(source, file)
    names = content, os.path.abspath(content)  # noqa: PTH100 - resolve() follows links.
    return Piece(file.tell() - start, *map(printable_path, names))


def _local(name: str) -> Iterator[Source]:
    files = [name]
    if name != STDIN and Path(name).is_dir():
        inside = ["./-" if str(path) == STDIN else str(path) for path, _ in files_under(Path(name))]
        # The reader reports a link to nothing only as part of its folder; named alone, it is a wrong call.
        files = inside if all(map(os.path.exists, inside)) else files
    for file in files:
        copyable = file != STDIN and os.access(file, os.R_OK) and Path(file).is_file()
        yield Source(file, Path(file).stat().st_size if copyable else None)


def _remote(name: str) -> Iterator[Source]:
    found = hdfs.listing(name, recursive=True)
    if found is None:
        raise SimlibError(f"{name} does not exist")
    depth = len(PurePosixPath(name).parts)
    for path, size in sorted(found, key=lambda listed: listed.path.split("/")):
        below = PurePosixPath(path).parts[depth:]
        passed_over = any(part.startswith(PASSED_OVER) for part in below) or (below and is_clutter(PurePosixPath(path)))
        if size is not None and not passed_over:
            yield Source(path, size)
