"""Divides the input paths into units, in the reader's order.

Local files are copied to where the workers can read them.
"""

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
from simlib.mapreduce.cluster import ClusterRun
from simlib.mapreduce.filesystem import is_remote, part_name, send
from simlib.mapreduce.units import BLOCK_BYTES, Piece, Unit, encode_shards
from simlib.readers.folders import IGNORED_PREFIXES, walk_files
from simlib.readers.formats import ROW_FORMATS, format_of, is_clutter
from simlib.readers.options import ReadOptions
from simlib.readers.paths import printable_path, read

UNIT_BYTES = 128 << 20  # an HDFS block; a task's start-up is then a small part of its time
MAX_UNIT_FILES = 500  # on HDFS, where their names must fit one command line
STAGING_BYTES = 1 << 30  # on the driver's disk at a time
LISTINGS_AT_ONCE = 4  # each is a JVM


class InputFile(NamedTuple):
    name: str
    size: int | None
    """None for what can't be copied, such as a pipe."""


def list_inputs(paths: Sequence[str], options: ReadOptions) -> list[InputFile]:
    """List the files under the paths. A wrong path or option raises SimlibError."""
    read([path for path in paths if not is_remote(path)], options)
    with ThreadPoolExecutor(LISTINGS_AT_ONCE) as pool:
        found = pool.map(lambda path: list(_list_remote(path) if is_remote(path) else _list_local(path)), paths)
        return [source for sources in found for source in sources]


def stage_units(sources: Sequence[InputFile], options: ReadOptions, run: ClusterRun) -> list[Unit]:
    """Divide the sources into one or more units. What is left in the run's outbox is sent with its first job."""
    total, workers = sum(source.size or 0 for source in sources), run.cluster.workers
    rounds = -(-total // (workers * UNIT_BYTES))
    limit = total // (workers * rounds) + 1 if total and all(size is not None for _, size in sources) else UNIT_BYTES
    units, waiting, folder = list[Unit](), 0, run.outbox / "input"
    for remote, group in groupby(sources, lambda source: is_remote(source.name)):
        if remote:
            for files in batches(group, lambda source: max(source.size or 0, limit // MAX_UNIT_FILES), limit):
                pieces = [Piece(size or 0, name, name) for name, size in files]
                units.append(Unit(len(units), [name for name, _ in files], pieces))
            continue
        for contents in batches(_contents(group, options, limit), itemgetter(0), limit):
            folder.mkdir(exist_ok=True)
            with (folder / part_name(len(units))).open("wb") as file:
                pieces = [_append(content, file) for _, content in contents]
            units.append(Unit(len(units), [f"{run.scratch}/{folder.name}/{part_name(len(units))}"], pieces))
            waiting += units[-1].size
            if waiting >= STAGING_BYTES:
                send(run.outbox, run.scratch)
                waiting = 0
    return units or [Unit(0, [], [])]


def _contents(sources: Iterator[InputFile], options: ReadOptions, limit: int) -> Iterator[tuple[int, str | bytes]]:
    """Yield (size, content): the name of a file to copy, or a frame of one that is read here in order to be split."""
    for name, size in sources:
        kind = format_of(f".{options.input_format}" if options.input_format else Path(name).name)
        if size is None or (size > max(limit, BLOCK_BYTES) and kind in ROW_FORMATS):
            yield from encode_shards(read([name], options), options)
        else:
            yield size, name


def _append(content: str | bytes, file: IO[bytes]) -> Piece:
    if isinstance(content, bytes):
        return Piece(file.write(content))
    start = file.tell()
    with Path(content).open("rb") as source:
        shutil.copyfileobj(source, file)
    names = content, os.path.abspath(content)  # noqa: PTH100 - resolve() follows links.
    return Piece(file.tell() - start, *map(printable_path, names))


def _list_local(name: str) -> Iterator[InputFile]:
    files = [name]
    if name != STDIN and Path(name).is_dir():
        inside = ["./-" if str(path) == STDIN else str(path) for path, _ in walk_files(Path(name))]
        # The reader reports a link to nothing only as part of its folder; named alone, it is a wrong call.
        files = inside if all(map(os.path.exists, inside)) else files
    for file in files:
        copyable = file != STDIN and os.access(file, os.R_OK) and Path(file).is_file()
        yield InputFile(file, Path(file).stat().st_size if copyable else None)


def _list_remote(name: str) -> Iterator[InputFile]:
    found = hdfs.list_files(name, recursive=True)
    if found is None:
        raise SimlibError(f"{name} does not exist")
    depth = len(PurePosixPath(name).parts)
    for path, size in sorted(found, key=lambda listed: listed.path.split("/")):
        below = PurePosixPath(path).parts[depth:]
        is_hidden = any(part.startswith(IGNORED_PREFIXES) for part in below)
        if size is not None and not is_hidden and not (below and is_clutter(PurePosixPath(path))):
            yield InputFile(path, size)
