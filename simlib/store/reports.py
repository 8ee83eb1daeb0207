"""Reports that are kept under a name, until they expire or a document that they quote is deleted."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import zstandard

from simlib.model import DAY_S, Document, SimlibError, date_of
from simlib.model.frontier import key_of
from simlib.model.reports import Report
from simlib.store import documents
from simlib.store.database import Database, insert_rows

LONGEST_TITLE = 200


class Kept(NamedTuple):
    name: str
    title: str
    verdict: str
    made: str


def keep(
    database: Database, name: str, title: str, verdict: str, reports: Sequence[Report], request: bytes | None = None
) -> None:
    """In place of any others of this name. The reports hold their sources' whole texts.

    The server keeps its `request` too. Such reports are private to whoever has the name, and are in no list.
    """
    number, content = key_of(name), zstandard.compress(msgspec.msgpack.encode(reports))
    sources = [Document(s.id, s.text or "", s.collection) for report in reports for s in report.sources]
    drafts = [Document(report.id, report.text, report.collection or "") for report in reports]
    with database.writing():
        quoted = _numbers_of(database, sources)
        if None in quoted:
            raise SimlibError("a source was deleted during the check; check again")
        _drop(database, [number])
        row = number, name, documents.storable(title[:LONGEST_TITLE]), verdict, int(database.now() * 10**6), content
        insert_rows(
            database, "reports", ("number", "name", "title", "verdict", "made", "content", "request"), [(*row, request)]
        )
        stored = (quoted | _numbers_of(database, drafts)) - {None}
        insert_rows(database, "quoted", ("report", "document"), [(number, document) for document in stored])


def kept(database: Database, name: str) -> list[Report] | None:
    with database.reading():
        for _, content in database.blobs("kept_report", number=key_of(name)):
            return msgspec.msgpack.decode(zstandard.decompress(content), type=list[Report])
    return None


def request_of(database: Database, name: str) -> bytes | None:
    with database.reading():
        return next((request for _, request in database.blobs("kept_request", number=key_of(name))), None)


def drop(database: Database, name: str) -> None:
    with database.erasing(), database.writing():
        _drop(database, [key_of(name)])


def newest(database: Database, limit: int) -> list[Kept]:
    with database.reading():
        rows = database.run("newest_reports", limit=limit)
    return [Kept(name, title, verdict, date_of(made)) for name, title, verdict, made in rows]


def expire(database: Database, days: int, only_requested: bool = False) -> int:
    """Drop those that are older, and return how many."""
    query = "requested_reports_before" if only_requested else "reports_before"
    with database.reading():
        numbers = [row[0] for row in database.run(query, made=int((database.now() - days * DAY_S) * 10**6))]
    if numbers:
        with database.erasing(), database.writing():
            _drop(database, numbers)
    return len(numbers)


def _drop(database: Database, numbers: list[int]) -> None:
    database.run("delete_reports", numbers=numbers)
    database.run("delete_quoted", numbers=numbers)


def _numbers_of(database: Database, texts: Sequence[Document]) -> set[int | None]:
    """Of the versions that have these very texts, with None if one has none."""
    entries = [documents.entry_of(document, document.text.encode(), 0) for document in texts]
    versions = documents.versions_of(database, [entry.name_key for entry in entries])
    return {next((v.number for v in versions[entry.name_key] if v.digest == entry.digest), None) for entry in entries}
