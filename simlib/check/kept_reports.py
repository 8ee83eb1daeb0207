"""Keeps batches of reports under a name. A report goes when it expires or a document that it holds is deleted."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec
import zstandard

from simlib.check.results import Report
from simlib.document import Document
from simlib.errors import SimlibError
from simlib.store import documents, sql
from simlib.store.database import Database, insert_rows
from simlib.store.keys import hash_key
from simlib.timestamps import DAY_S, to_iso

MAX_TITLE_LENGTH = 200


class BatchInfo(NamedTuple):
    name: str
    title: str
    verdict: str
    made: str


class KeptReport(msgspec.Struct):
    report: Report
    draft: Document | None
    """What was checked, less its text, which the report has. Only the server keeps it."""


class Batch(NamedTuple):
    items: list[KeptReport | None]
    """In the order checked, with None where a report was removed."""
    options: dict[str, Any] | None
    """The options of the check, if the server made it."""


class _Request(msgspec.Struct, omit_defaults=True):
    options: dict[str, Any]
    drafts: list[Document | None] = []
    """Only a batch that is not split yet has them here."""


def keep(
    database: Database,
    name: str,
    title: str,
    verdict: str,
    reports: Sequence[Report],
    drafts: Sequence[Document | None] = (),
    options: dict[str, Any] | None = None,
) -> None:
    """Store a batch in place of any other of this name. The reports hold their sources' whole texts.

    The server keeps `drafts` and `options` too. Such a batch is private to whoever has the name, and is in no list.
    """
    title = documents.replace_nul(title[:MAX_TITLE_LENGTH]) or ""
    with database.writing():
        if any(None in _source_numbers(database, report) for report in reports):
            raise SimlibError("a source was deleted during the check; check again")
        _save(database, (name, title, verdict, int(database.now() * 10**6)), reports, drafts, options)


def load(database: Database, name: str) -> Batch | None:
    """Return the batch of this name, unless it has expired or lost all its reports."""
    number = hash_key(name)
    with database.reading():
        if not (sizes := database.run("batch_size", number=number)):
            return None
        contents = dict(database.blobs("reports_in_batch", batch=number))
        requests = database.blobs("kept_request", number=number)
    packed = (contents.get(hash_key(number, position)) for position in range(sizes[0][0]))
    items = [msgspec.msgpack.decode(zstandard.decompress(each), type=KeptReport) if each else None for each in packed]
    return Batch(items, msgspec.msgpack.decode(requests[0][1], type=_Request).options if requests else None)


def load_reports(database: Database, name: str) -> list[Report | None] | None:
    """Return a batch's reports, with None where one was removed."""
    batch = load(database, name)
    return [item.report if item else None for item in batch.items] if batch else None


def drop(database: Database, name: str) -> None:
    """Erase the batch of this name."""
    with database.erasing(), database.writing():
        _drop(database, [hash_key(name)])


def list_newest(database: Database, limit: int) -> list[BatchInfo]:
    """Return the latest batches that are not private."""
    with database.reading():
        rows = database.run("newest_reports", limit=limit)
    return [BatchInfo(name, title, verdict, to_iso(made)) for name, title, verdict, made in rows]


def expire(database: Database, days: int, only_requested: bool = False) -> int:
    """Drop the batches that are older than `days`, and return how many."""
    query = "requested_reports_before" if only_requested else "reports_before"
    with database.reading():
        numbers = [row[0] for row in database.run(query, made=int((database.now() - days * DAY_S) * 10**6))]
    if numbers:
        with database.erasing(), database.writing():
            _drop(database, numbers)
    return len(numbers)


def split_batches(database: Database) -> None:
    """Give a row to each report of the batches that simlib 0.1.0 kept whole. SQL alone can't unpack them."""
    with database.reading():
        unsplit = database.run("unsplit_batches")
    for (number,) in unsplit:
        with database.erasing(), database.writing():
            for *heading, content, packed in database.run("unsplit_batch", number=number):
                reports = msgspec.msgpack.decode(zstandard.decompress(content), type=list[Report])
                request = msgspec.msgpack.decode(packed, type=_Request) if packed else None
                _save(database, heading, reports, *((request.drafts, request.options) if request else ((), None)))


def _save(
    database: Database,
    heading: Sequence[Any],
    reports: Sequence[Report],
    drafts: Sequence[Document | None],
    options: dict[str, Any] | None,
) -> None:
    """Write a batch's rows. `heading` is its name, title, verdict and time."""
    batch, request = hash_key(heading[0]), None if options is None else msgspec.msgpack.encode(_Request(options))
    _drop(database, [batch])
    columns = "number", "name", "title", "verdict", "made", "content", "request", "size"
    insert_rows(database, "reports", columns, [(batch, *heading, b"", request, len(reports))])
    for position, (report, draft) in enumerate(zip_longest(reports, drafts)):
        number = hash_key(batch, position)
        content = zstandard.compress(msgspec.msgpack.encode(KeptReport(report, draft)))
        insert_rows(database, "batch_reports", ("number", "batch", "content"), [(number, batch, content)])
        sources = _source_numbers(database, report) - {None}
        insert_rows(database, "quoted", ("report", "document"), [(number, source) for source in sources])
        insert_rows(database, "draft_digests", ("report", "digest"), [(number, each) for each in _digests(report.text)])


def _drop(database: Database, numbers: list[int]) -> None:
    for query in sql.query_names("drop_batches_"):
        database.run(query, numbers=numbers)


def _source_numbers(database: Database, report: Report) -> set[int | None]:
    """Return the numbers of the stored versions that a report quotes, with None if one is gone."""
    keys = [documents.name_key(source.collection, source.id, source.id_scope) for source in report.sources]
    wanted = zip(keys, (documents.text_digest((source.text or "").encode()) for source in report.sources), strict=True)
    versions = documents.get_versions(database, keys)
    return {next((each.number for each in versions[key] if each.digest == digest), None) for key, digest in wanted}


def _digests(text: str) -> set[bytes]:
    """Return a draft's digest with each kind of line end: a browser sends CRLF, and an editor adds a last newline."""
    lines = text.replace("\r\n", "\n").strip().split("\n")
    forms = {text, *(end.join(lines) + last for end in ("\n", "\r\n") for last in ("", end))}
    return {documents.text_digest(form.encode()) for form in forms if form.strip()}
