"""Making separate documents of texts that were stored as versions of one."""

from collections.abc import Sequence

from simlib.batching import batches
from simlib.document import Id
from simlib.ingest.delete import NUMBERS_PER_STATEMENT
from simlib.matches import table
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.documents import name_key
from simlib.store.selection import select_documents


def split(database: Database, ids: Sequence[Id], collection: str | None, id_scope: str | None) -> int:
    """Make each older version a document of its own, and return how many there were.

    It keeps its id, its dates and its marks, and gets an id scope. The current version keeps the name.
    """
    with database.writing():
        parts = batches(select_documents(database, ids, collection, id_scope), lambda _: 1, NUMBERS_PER_STATEMENT)
        older = [number for part in parts for (number,) in database.run("older_versions", numbers=part)]
        marks, stored = database.run("marks_involving", numbers=older), documents.get_documents(database, older)
        current = sorted({number for (number,) in database.run("all_versions", numbers=older)} - set(older))
        for each in stored.values():
            scope = f"split {each.number}"
            keys = {"name_key": name_key(each.collection, each.id, scope), "id_key": name_key(each.collection, each.id)}
            database.run("set_id_scope", number=each.number, id_scope=scope, **keys)
        for number in (*older, *current):
            database.run("set_version", number=number, version=1)
        for copy, source, review in marks:
            table.mark(database, copy, source, review)
        documents.match_again(database, older + current)
        documents.propagate_change(database, older + current)
    return len(older)
