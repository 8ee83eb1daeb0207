"""Reading drop folders: only the files that are new or have changed since the last run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from simlib.batching import batches, count_characters
from simlib.crawl import source_table
from simlib.crawl.plan import SavedSource
from simlib.document import Document, Problem, format_location
from simlib.errors import SimlibError
from simlib.identity import content_id
from simlib.ingest.ingest import ingest
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import no_progress
from simlib.readers.folders import require_inside, walk_files
from simlib.readers.options import ReadOptions
from simlib.readers.paths import printable_path, read
from simlib.store import documents, set_aside
from simlib.store.database import Database
from simlib.store.keys import hash_key

STAGE = "folders"
FILES_PER_PART, BYTES_PER_PART = 2000, 256 << 20  # a minute's work or so, for one task or one commit
MAX_PARTS = 16  # each of which lists the whole folder again
MAX_PROBLEMS_PER_FILE = 100  # that are kept; a file of broken rows may have millions
_MAYBE_DELETED = (
    "an older simlib deleted a document with its id, and kept no record of the text; `simlib ingest` stores it"
)
_KEYS_PER_READ, _CHARACTERS_PER_READ = 10_000, 1 << 20
_walk_files = partial(walk_files, pass_over=None, confined=True)


class _File(NamedTuple):
    key: int
    state: int
    path: Path
    size: int


def count_parts(database: Database, source: SavedSource) -> int:
    """Return how many tasks a folder's changed files need. A missing folder needs one, to report it."""
    with suppress(SimlibError):
        files = _find_changed(database, source)
        return min(ceil(sum(map(_cost, files)) / BYTES_PER_PART), len(files), MAX_PARTS)
    return 1


def read_part(index: PassageIndex, source: SavedSource, part: int, parts: int) -> Iterator[dict[str, int]]:
    """Ingest one part of a folder's changed files, and yield counts. What can't be read is set aside.

    A file counts as read only once its documents are committed.
    """
    files = [file for file in _find_changed(index.database, source) if file.key % parts == part]
    _forget_removed(index.database)
    return (_FolderReader(index, source).read(group) for group in batches(files, _cost, BYTES_PER_PART))


def _forget_removed(database: Database) -> None:
    """Forget the problems of files that are gone, since removing a bad file is one way to fix it."""
    with database.reading():
        gone = {origin for origin, _ in database.run("set_aside_origins", stage=STAGE)}
    saved = source_table.list_sources(database)
    present = (_key(each, path) for each in saved if each.path for path, _ in _walk_files(Path(each.path)))
    while gone and (key := next(present, None)) is not None:
        gone.discard(key)
    if gone:
        with database.writing():
            set_aside.clear(database, list(gone))


def _cost(file: _File) -> int:
    return file.size + BYTES_PER_PART // FILES_PER_PART


def _find_changed(database: Database, source: SavedSource) -> list[_File]:
    if not (root := Path(source.path or "")).is_dir():
        raise SimlibError(f"the folder of the source {source.name!r}, {root}, is missing")
    changed = []
    listed = (_stat_file(source, *found) for found in _walk_files(root))
    for files in batches(listed, lambda _: 1, _KEYS_PER_READ):
        with database.reading():
            known = dict(database.run("dropped_files", numbers=[file.key for file in files]))
        changed += [file for file in files if known.get(file.key) != file.state]
    return changed


def _key(source: SavedSource, path: Path) -> int:
    return hash_key(source.collection, bytes(path).hex())


def _stat_file(source: SavedSource, path: Path, error: OSError | None) -> _File:
    key = _key(source, path)
    with suppress(OSError):
        if not error:
            stat = path.stat()
            return _File(key, hash_key(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns), path, stat.st_size)
    return _File(key, 0, path, 0)


@dataclass
class _FolderReader:
    """One group of files on its way into the corpus."""

    index: PassageIndex
    source: SavedSource
    deleted: int = 0
    """How many texts were left out because a user had deleted them."""

    def read(self, files: list[_File]) -> dict[str, int]:
        database = self.index.database
        problems: dict[int, list[Problem]] = {file.key: [] for file in files}
        key_by_name: dict[str | None, int] = {}
        with database.reading():
            legacy = {key for (key,) in database.run("legacy_files", numbers=list(problems))}

        def items() -> Iterator[tuple[Document | Problem, bool]]:
            for file in files:
                for item in self._read_file(file.path):
                    key_by_name[item.file] = file.key
                    yield item, file.key in legacy

        def note(problem: Problem) -> None:
            if len(own := problems[key_by_name[problem.file]]) < MAX_PROBLEMS_PER_FILE:
                own.append(problem)

        parts = batches(items(), lambda row: count_characters(row[0]), _CHARACTERS_PER_READ)
        wanted = (item for part in parts for item in self._skip_deleted(part))
        done = ingest(self.index, wanted, False, note, no_progress)
        with database.writing():
            set_aside.clear(database, list(problems))
            for key, own in problems.items():
                for problem in own:
                    place = format_location(problem.file, problem.line)
                    set_aside.put(database, STAGE, place, problem.cause, origin=key)
            database.put("dropped_files", ("number", "state"), [file[:2] for file in files])
        counts = {"stored": done.added + done.new_versions, "updated": done.updated, "unchanged": done.unchanged}
        return counts | {"deleted": self.deleted, "unread": done.unread}

    def _read_file(self, path: Path) -> Iterator[Document | Problem]:
        name = printable_path(str(path))
        try:
            require_inside(path, Path(self.source.path or ""))
            for item in read([path], ReadOptions(collection=self.source.collection)):
                is_row = isinstance(item, Document) and item.has_own_id and not item.is_file
                yield replace(item, id_scope=name) if is_row and not self.source.stable_ids else item
        except Exception as error:  # A file that has gone, or that breaks its parser, must not block the rest.
            yield Problem(name, None, getattr(error, "strerror", None) or str(error) or repr(error))

    def _skip_deleted(self, items: list[tuple[Document | Problem, bool]]) -> Iterator[Document | Problem]:
        """Leave out the texts that a user deleted. Each item comes with whether release 0.1.0 read its file."""
        keys = [_name_keys(item, is_legacy) if isinstance(item, Document) else [] for item, is_legacy in items]
        with self.index.database.reading():
            deleted = documents.deleted_texts(self.index.database, [key for own in keys for key in own])
        for (item, is_legacy), own in zip(items, keys, strict=True):
            if not deleted or not isinstance(item, Document):
                yield item
            elif any((key, documents.text_digest(item.text.encode())) in deleted for key in own):
                self.deleted += 1
            elif is_legacy and any((key, None) in deleted for key in own):
                yield Problem(item.file or "", item.line, _MAYBE_DELETED)
            else:
                yield item


def _name_keys(document: Document, is_legacy: bool) -> list[int]:
    keys = [documents.name_key(document.collection, document.id, document.id_scope)]
    if is_legacy:
        legacy_id = document.id if document.has_own_id else content_id(document.text)
        keys.append(documents.name_key(document.collection, legacy_id))
    return keys
