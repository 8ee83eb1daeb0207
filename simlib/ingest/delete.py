"""Removing documents, with all their versions."""

from collections.abc import Sequence

from simlib.batching import batches
from simlib.document import Id
from simlib.progress import Progress
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.merging import purge_deleted
from simlib.store.selection import select_documents

NUMBERS_PER_STATEMENT = 50_000


def delete(
    database: Database, ids: Sequence[Id], collection: str | None, id_scope: str | None, progress: Progress
) -> list[int]:
    """Delete documents, and return their versions' numbers. One unknown or ambiguous id leaves the others in place."""
    with database.erasing(), database.writing():
        numbers, removed = select_documents(database, ids, collection, id_scope), 0
        for part in batches(numbers, lambda _: 1, NUMBERS_PER_STATEMENT):
            database.run("record_deletions", numbers=part)
            database.run("record_deleted_texts", numbers=part)
            removed += documents.remove(database, part)
            progress("Deleting", removed, len(numbers))
    purge_deleted(database, numbers, progress)
    return numbers
