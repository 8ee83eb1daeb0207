"""File operations that work alike for a local path and for a URI that Hadoop knows."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from simlib.mapreduce import hdfs

COPY_BYTES = 1 << 20


def is_remote(place: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]+://", place))


def part_name(number: int, suffix: str = "") -> str:
    """Return a part's file name. Names sort as their numbers do."""
    return f"part-{number:07}{suffix}"


def make_folder(place: str, private: bool = False) -> None:
    if is_remote(place):
        umask = ["-D", "fs.permissions.umask-mode=077"] if private else []
        hdfs.call("hadoop", "fs", *umask, "-mkdir", "-p", hdfs.escape_glob(place), doing=f"make {place}")
    else:
        Path(place).mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)


def list_names(folder: str) -> list[str]:
    if is_remote(folder):
        return [found.path.rpartition("/")[2] for found in hdfs.list_files(folder) or []]
    return [path.name for path in Path(folder).iterdir()] if Path(folder).exists() else []


def remove(*places: str) -> None:
    if remote := [hdfs.escape_glob(place) for place in places if is_remote(place)]:
        hdfs.call("hadoop", "fs", "-rm", "-r", "-f", "-skipTrash", *remote, doing=f"remove {places[0]}")
    for place in (place for place in places if not is_remote(place)):
        with suppress(FileNotFoundError):
            shutil.rmtree(place)


def send(source: Path, folder: str) -> None:
    """Move all that a local folder holds into another that exists, merging folders of the same name."""
    inside = sorted(source.iterdir())
    if not is_remote(folder):
        for path in sorted(source.rglob("*")):
            target = Path(folder, path.relative_to(source))
            target.mkdir(exist_ok=True) if path.is_dir() else shutil.move(path, target)
    elif inside:
        sources = [path.absolute().as_uri() for path in inside]
        destination = hdfs.escape_glob(folder)
        hdfs.call("hadoop", "fs", "-put", "-f", *sources, destination, doing=f"write to {folder}", timeout=None)
    for path in inside:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def open_streams(files: Sequence[str]) -> Iterator[IO[bytes]]:
    """Yield streams that hold the files end to end, and never split one. The files are all local, or all remote."""
    if files and is_remote(files[0]):
        with hdfs.open_files(list(map(hdfs.escape_glob, files))) as stream:
            yield stream
        return
    for file in files:
        with Path(file).open("rb") as stream:
            yield stream


def open_parts(folder: str) -> Iterator[IO[bytes]]:
    """Yield streams of the parts in a folder, as `open_streams` does."""
    if is_remote(folder):
        with hdfs.open_files([f"{hdfs.escape_glob(folder)}/part-*"]) as stream:
            yield stream
    else:
        yield from open_streams(sorted(map(str, Path(folder).glob("part-*"))))


def read_lines(folder: str) -> Iterator[bytes]:
    for stream in open_parts(folder):
        yield from stream


def join_parts(folder: str, destination: Path) -> None:
    with destination.open("wb") as file:
        for stream in open_parts(folder):
            shutil.copyfileobj(stream, file)


def split_streams(sources: Iterable[IO[bytes]], files: Iterable[tuple[Path, int]]) -> bool:
    """Cut what the sources hold into files of the given sizes. Return whether it was just enough."""
    blocks = (block for source in sources for block in iter(partial(source.read, COPY_BYTES), b""))
    block = memoryview(b"")
    for path, size in files:
        with path.open("wb") as file:
            while lacking := size - file.tell():
                if not (block := block or memoryview(next(blocks, b""))):
                    return False
                file.write(block[:lacking])
                block = block[lacking:]
    return not block and not any(blocks)
