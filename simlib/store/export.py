"""Reads the stored documents out as rows that `ingest` takes back."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from simlib.document import DocumentVersion
from simlib.progress import Progress
from simlib.store import documents, texts
from simlib.store.database import Database
from simlib.store.selection import resolve_collection

ROWS_PER_READ = 256  # in memory at a time


def export_rows(database: Database, collection: str | None, progress: Progress) -> Iterator[dict[str, Any]]:
    """Yield every version as a row, in the order stored. No transaction stays open between rows.

    A text that came back after another is given last, so that reading the rows makes it current again.
    """
    with database.reading():
        counts = documents.count_by_collection(database)
    name = None if collection is None else resolve_collection(counts, collection)
    total, done, numbers = sum(counts.values()) if name is None else counts[name], 0, [0]
    late: list[dict[str, Any]] = []
    while True:
        with database.reading():
            numbers = documents.numbers_after(database, name, numbers[-1], ROWS_PER_READ)
            found = list(texts.read_texts(database, documents.get_documents(database, numbers)))
            returned = {number for (number,) in database.run("returned_versions", numbers=numbers)}
        if not numbers:
            yield from sorted(late, key=itemgetter("version"))
            return
        late += (_row(stored, text) for stored, text in found if stored.number in returned)
        yield from (_row(stored, text) for stored, text in found if stored.number not in returned)
        done += len(numbers)
        progress("Exporting", done, max(total, done))


def _row(stored: DocumentVersion, text: bytes) -> dict[str, Any]:
    details = {name: getattr(stored, name) for name in ("id", "collection", "version", "title", "url", "published")}
    more = {"first_seen": stored.first_seen_date, "author": stored.author, "label": stored.label}
    return details | more | {"category": stored.category, "id_scope": stored.id_scope, "text": text.decode()}
