"""Reading drop folders: only the files that are new or have changed since the last run."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import NamedTuple

from simlib.batching import batches, characters
from simlib.model import Document, Ingested, Problem, SimlibError, no_progress, place
from simlib.model.crawling import Source
from simlib.model.frontier import key_of
from simlib.pipeline.ingest import ingest
from simlib.pipeline.passages import PassageIndex
from simlib.read.folders import files_under
from simlib.read.inputs import printable_path, read
from simlib.read.options import ReadOptions
from simlib.store import documents, set_aside
from simlib.store.database import Database

STAGE = "folders"
FILES_PER_PART, BYTES_PER_PART = 2000, 256 << 20  # a minute's work or so, for one task or one commit
MOST_PARTS = 16  # each of which lists the whole folder again
PROBLEMS_PER_FILE = 100  # that are kept; a file of broken rows may have millions
_KEYS_PER_READ, _CHARACTERS_PER_READ = 10_000, 1 << 20


class _File(NamedTuple):
    key: int
    state: int
    path: Path
    size: int


def parts_of(database: Database, source: Source) -> int:
    """How many tasks its new files are worth. A folder that is gone is worth one, which reports it."""
    with suppress(SimlibError):
        files = _changed(database, source)
        return min(ceil(sum(map(_cost, files)) / BYTES_PER_PART), len(files), MOST_PARTS)
    return 1


def read_part(index: PassageIndex, source: Source, part: int, parts: int) -> Iterator[Ingested]:
    """A file counts as read only once its documents are committed. What can't be read is set aside."""
    files = [file for file in _changed(index.database, source) if file.key % parts == part]
    _forget_removed(index.database)
    return (_read(index, source, group) for group in batches(files, _cost, BYTES_PER_PART))


def _forget_removed(database: Database) -> None:
    """Taking a bad file away is one way to mend it."""
    with database.reading():
        named = database.run("set_aside_origins", stage=STAGE)
    if gone := [origin for origin, name in named if not os.path.lexists(re.sub(r", line \d+$", "", name))]:
        with database.writing():
            set_aside.clear(database, gone)


def _cost(file: _File) -> int:
    return file.size + BYTES_PER_PART // FILES_PER_PART


def _changed(database: Database, source: Source) -> list[_File]:
    if not (root := Path(source.path or "")).is_dir():
        raise SimlibError(f"the folder of the source {source.name!r}, {root}, is missing")
    changed = []
    for files in batches((_file(source, path) for path, _ in files_under(root)), lambda _: 1, _KEYS_PER_READ):
        with database.reading():
            known = dict(database.run("dropped_files", numbers=[file.key for file in files]))
        changed += [file for file in files if known.get(file.key) != file.state]
    return changed


def _file(source: Source, path: Path) -> _File:
    key = key_of(source.collection, bytes(path).hex())
    with suppress(OSError):
        stat = path.stat()
        return _File(key, key_of(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns), path, stat.st_size)
    return _File(key, 0, path, 0)


def _read(index: PassageIndex, source: Source, files: list[_File]) -> Ingested:
    database, options = index.database, ReadOptions(collection=source.collection)
    problems: dict[int, list[Problem]] = {file.key: [] for file in files}
    key_by_name: dict[str | None, int] = {}

    def items() -> Iterator[Document | Problem]:
        for file in files:
            for item in _items_in(file.path, options):
                key_by_name[item.file] = file.key
                yield item

    def note(problem: Problem) -> None:
        if len(own := problems[key_by_name[problem.file]]) < PROBLEMS_PER_FILE:
            own.append(problem)

    done = ingest(index, _less_deleted(database, items()), False, note, no_progress)
    with database.writing():
        set_aside.clear(database, list(problems))
        for key, own in problems.items():
            for problem in own:
                set_aside.put(database, STAGE, place(problem.file, problem.line), problem.cause, origin=key)
        database.put("dropped_files", ("number", "state"), [file[:2] for file in files])
    return done


def _items_in(path: Path, options: ReadOptions) -> Iterator[Document | Problem]:
    try:
        yield from read([path], options)
    except Exception as error:  # One file, gone since it was listed or breaking its parser, must not block the rest.
        yield Problem(printable_path(str(path)), None, str(error) or repr(error))


def _less_deleted(database: Database, items: Iterable[Document | Problem]) -> Iterator[Document | Problem]:
    for batch in batches(items, characters, _CHARACTERS_PER_READ):
        keys = [documents.name_key(i.collection, i.id) if isinstance(i, Document) else 0 for i in batch]
        with database.reading():
            deleted = documents.deleted_names(database, keys)
        yield from (item for item, key in zip(batch, keys, strict=True) if key not in deleted)
