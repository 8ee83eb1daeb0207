"""Removing documents, with all their versions."""

import sys
from collections.abc import Collection, Sequence
from os.path import abspath

from simlib.batching import batches
from simlib.model import Id, Progress, SimlibError
from simlib.pipeline.semantic import neighbours
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.merging import purge_deleted

NUMBERS_PER_STATEMENT = 50_000


def delete(database: Database, ids: Sequence[Id], collection: str | None, progress: Progress) -> int:
    """All or nothing: one unknown or ambiguous id leaves the others in place."""
    if not ids and collection is None:
        raise SimlibError("name the ids to delete, or a whole collection")
    with database.erasing(), database.writing():
        names: Collection[str] = documents.collections(database)
        if collection is not None:
            names = [known_collection(names, collection)]
        if ids:
            numbers = sorted({number for id in ids for number in _numbers_of(database, names, id)})
        else:
            numbers = documents.numbers_after(database, next(iter(names)), 0, sys.maxsize)
        removed = 0
        for part in batches(numbers, lambda _: 1, NUMBERS_PER_STATEMENT):
            database.run("record_deletions", numbers=part)
            removed += documents.remove(database, part)
            progress("Deleting", removed, len(numbers))
    neighbours.forget(database, numbers)
    purge_deleted(database, numbers, progress)
    return removed


def known_collection(names: Collection[str], name: str) -> str:
    """A file of rows may be named as it was ingested, by a relative path."""
    for candidate in (name, abspath(name)):  # noqa: PTH100 - ids keep symbolic links
        if candidate in names:
            return candidate
    raise SimlibError(f"there is no collection {name!r}; `simlib status` lists them")


def _numbers_of(database: Database, collections: Collection[str], id: Id) -> list[int]:
    for candidate in (id, abspath(str(id))):  # noqa: PTH100
        keys = {documents.name_key(collection, candidate): collection for collection in collections}
        found = documents.versions_of(database, list(keys))
        if len(found) > 1:
            holders = ", ".join(sorted(keys[key] for key in found))
            raise SimlibError(f"id {id!r} is ambiguous; choose with --collection among {holders}")
        if found:
            return [version.number for versions in found.values() for version in versions]
    raise SimlibError(f"no document has the id {id!r}; nothing was deleted")
