"""Reads the documents in a request. Nothing in it is ever taken for a path on the server."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as with_options
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from simlib.document import Document, Id, Problem
from simlib.errors import SimlibError
from simlib.identity import content_id
from simlib.readers.formats import ROW_FORMATS, format_of
from simlib.readers.limits import MAX_TEXT_BYTES, TEXT_TOO_LARGE, exceeds_limit
from simlib.readers.options import ReadOptions
from simlib.readers.paths import read
from simlib.readers.rows import read_mappings
from simlib.web.access_policy import AccessPolicy

if TYPE_CHECKING:
    from starlette.datastructures import UploadFile

HASH_DIGITS = 12  # that tell uploads of one name apart
UPLOADS = "uploads"
"""The collection of uploaded files that are a document each, unless the user names another."""


@dataclass(frozen=True)
class Upload:
    name: str
    """As the user gave it."""
    path: Path
    """Where the server put it."""


@dataclass(frozen=True)
class RequestInput:
    """One of a text, a URL, files and rows. A blank text or URL, and a form's empty file field, count as none."""

    text: str | None = None
    url: str | None = None
    files: Sequence["UploadFile"] = ()
    """The files as they arrive. `Jobs` saves them and gives the worker `uploads` in their place."""
    uploads: Sequence[Upload] = ()
    rows: Sequence[dict[str, Any]] = ()
    details: dict[str, Id | None] = field(default_factory=dict)
    """The id, title and other columns of the text or the one file."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    private_hosts: Sequence[str] = ()
    stable_ids: bool = False
    """Whether rows with one id are one document, whichever upload they are in."""


def make_upload_name(number: int, name: str) -> str:
    """Return a name for the server's copy of an upload, which shares only its format with the user's."""
    kind = format_of(name)
    return f"{number}.{kind}" if re.fullmatch("[a-z0-9]{1,12}", kind) else str(number)


def read_documents(received: RequestInput, as_stored: bool = True) -> Iterator[Document | Problem]:
    """Yield a request's documents. Without `as_stored`, an upload's id is its bare file name, as in a report."""
    text, url = received.text or "", (received.url or "").strip()
    count = sum(map(bool, (text.strip(), url, received.uploads, received.rows)))
    if not count:
        raise SimlibError("give a text, a file or a URL", "nothing_given")
    if count > 1:
        raise SimlibError("give only one of a text, files and a URL", "several_given")
    if exceeds_limit(text):
        raise SimlibError(TEXT_TOO_LARGE.text, "text_too_large", megabytes=MAX_TEXT_BYTES >> 20)
    if url:
        return _fetch(url, received)
    if received.uploads:
        names = Counter(upload.name for upload in received.uploads)
        return (item for u in received.uploads for item in _read_upload(u, received, names[u.name] > 1, as_stored))
    if received.rows:
        return read_mappings(received.rows, received.reading)
    return iter([_make_document(text, received)])


def add_label(document: Document, label: str) -> Document:
    """Return an uploaded file's document, ready to be stored. Its name is a label: many people have an essay.docx."""
    d = replace(document, title=document.title or label)
    return replace(d, id=f"{label}#{content_id(d.text, d.url, d.title, d.author, d.published)[:HASH_DIGITS]}")


def _make_document(text: str, received: RequestInput) -> Document:
    options = ReadOptions(collection=received.reading.collection, date_order=received.reading.date_order)
    item = next(read_mappings([{**received.details, "text": text}], options))
    if isinstance(item, Problem):  # All that can be wrong with it by now is a date.
        given = received.details["published"] or received.details.get("first_seen")
        raise SimlibError(f"published: {item.cause}", "bad_date", given=str(given))
    return item


def unreadable_error(problem: Problem) -> SimlibError:
    return SimlibError(str(problem), "unreadable", file=problem.file, cause=problem.message)


def _fetch(url: str, received: RequestInput) -> Iterator[Document | Problem]:
    for item in AccessPolicy(private_hosts=received.private_hosts).fetch(url):
        if isinstance(item, Problem) and item.lost:
            code = "private_url" if item.message.has("private_address") else "url_unreadable"
            raise SimlibError(str(item), code, url=url, cause=item.message)
        yield replace(item, collection=received.reading.collection or item.collection)


def _read_upload(
    upload: Upload, received: RequestInput, has_namesake: bool, as_stored: bool
) -> Iterator[Document | Problem]:
    """Yield an upload's one document, or its rows, whose ids belong to the file unless they are said to be stable."""
    options = received.reading
    has_rows = format_of(f".{options.input_format}" if options.input_format else upload.path.name) in ROW_FORMATS
    scope = upload.name.lstrip("/") if has_rows and not received.stable_ids else None
    if scope and (has_namesake or not options.collection):  # Nothing says that this is the data.csv of last time.
        with upload.path.open("rb") as file:
            scope += f"#{file_digest(file, 'sha256').hexdigest()[:HASH_DIGITS]}"
    collection = options.collection or (upload.name if has_rows else UPLOADS)
    for item in read([upload.path], with_options(options, collection=collection)):
        if isinstance(item, Problem):
            yield replace(item, file=upload.name, id=item.id if has_rows else upload.name)
        elif has_rows:
            yield replace(item, file=upload.name, id_scope=item.id_scope or (scope if item.has_own_id else None))
        else:
            details = _details(received)
            document = replace(item, **{"id": upload.name, "file": upload.name, "is_file": False} | details)
            yield add_label(document, upload.name) if as_stored and "id" not in details else document


def _details(received: RequestInput) -> dict[str, Any]:
    """Return the fields that were filled in beside a lone file."""
    given = {name for name, value in received.details.items() if value not in (None, "") and len(received.uploads) == 1}
    described = _make_document("", received)
    return {name: getattr(described, name) for name in given}
