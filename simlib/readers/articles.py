"""Reads saved web pages in order, on every core when there are many."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from simlib.document import STDIN, Document, Problem
from simlib.errors import SimlibError
from simlib.processes import end_with_parent
from simlib.progress import Progress
from simlib.readers.folders import walk_files
from simlib.readers.formats import ADVICE, FORMATS, format_of
from simlib.readers.options import ReadOptions
from simlib.readers.paths import read

# Pages are saved under any suffix, such as .php or none, so only those of other formats are refused.
NOT_PAGES = frozenset((*FORMATS, *ADVICE)) - {"html", "txt"}
MANY_FILES = 256  # fewer take about a second on one core
TASK_FILES = 16
WINDOW_FILES = 1024  # read ahead of a slow consumer

Result = TypeVar("Result")


def read_articles(paths: Sequence[str], encoding: str | None, progress: Progress) -> Iterator[Document | Problem]:
    """Yield the article of each saved page in `paths`.

    A wrong path or encoding raises SimlibError before any page is read.
    """
    options = ReadOptions(encoding=encoding, input_format="html")
    read(paths, options)
    yield from read_each(list_files(paths), partial(read_page_file, options=options), progress)


def read_each(
    files: list[str | Problem], reader: Callable[[str | Problem], list[Result]], progress: Progress, spread: bool = True
) -> Iterator[Result]:
    """Yield what `reader` returns for each file, in order.

    With `spread`, many files go to other processes, and `reader` with them.
    """
    is_many = spread and len(files) >= MANY_FILES and STDIN not in files
    for done, items in enumerate(_read_many(files, reader) if is_many else map(reader, files), 1):
        yield from items
        progress("Reading", done, len(files))


def list_files(paths: Sequence[str]) -> list[str | Problem]:
    """Return the paths, with each folder replaced by its files, or by a problem for any that can't be reached."""
    return [
        Problem(str(file), None, f"can't be read ({error.strerror})") if error else str(file)
        for path in paths
        for file, error in (walk_files(Path(path)) if path != STDIN and Path(path).is_dir() else [(path, None)])
    ]


def read_page_file(file: str | Problem, options: ReadOptions) -> list[Document | Problem]:
    """Read one saved page, and refuse a file whose suffix names another format."""
    if isinstance(file, Problem):
        return [file]
    if (kind := format_of(Path(file).name)) in NOT_PAGES:
        return [Problem(file, None, f"is a .{kind} file, not a web page")]
    try:
        return list(read([file], options))
    except SimlibError as error:  # It is a link to nothing, or went after the folder was listed.
        return [Problem(file, None, str(error))]


def _read_many(files: list[str | Problem], reader: Callable[[str | Problem], list[Result]]) -> Iterator[list[Result]]:
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(initializer=end_with_parent) as pool:
        for start in range(0, len(files), WINDOW_FILES):
            yield from pool.map(reader, files[start : start + WINDOW_FILES], chunksize=TASK_FILES)
