"""Recognising the rows that release 0.1.0 stored, so that reading them again does not store them twice.

It knew a row with no id by its text alone, and it let the files of a drop folder share their ids.
"""

from collections.abc import Sequence

from simlib.store import details, documents
from simlib.store.counters import read_counter
from simlib.store.database import Database
from simlib.store.documents import Entry, name_key


def adopt_stored_names(database: Database, entries: Sequence[Entry]) -> None:
    """Rename each entry that equals one of that release's documents in its text and in all its details."""
    renamed = [entry for entry in entries if entry.id_scope or not entry.has_own_id]
    if not renamed or not (last := read_counter(database, "legacy_document")):
        return
    keys = [name_key(entry.collection, entry.id if entry.has_own_id else entry.digest.hex()) for entry in renamed]
    found = {
        (key, bytes(digest)): at for key, at, digest in database.run("legacy_documents", name_keys=keys, last=last)
    }
    numbers = list(found.values())
    stored, known = documents.get_documents(database, numbers), details.get_details(database, numbers)
    for entry, key in zip(renamed, keys, strict=True):
        number = found.get((key, entry.digest))
        if number and details.merge_details(known[number], entry, erase=True) == known[number]:
            entry.id, entry.id_scope = stored[number].id, stored[number].id_scope
            entry.name_key = name_key(entry.collection, entry.id, entry.id_scope)
