"""What a request brings, as documents. Nothing in it is ever taken for a path on the server."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as with_options
from pathlib import Path

from msgspec.structs import replace

from simlib.model import Document, Id, Problem
from simlib.model.serving import RefusalError
from simlib.pipeline.reach import Reach
from simlib.read.formats import ROW_FORMATS, format_of
from simlib.read.inputs import read
from simlib.read.limits import MAX_TEXT_BYTES, TEXT_TOO_LARGE, exceeds_limit
from simlib.read.options import ReadOptions
from simlib.read.rows import from_mappings

UPLOADS = "uploads"
"""The collection of uploaded files that are a document each, unless the user names another."""


@dataclass(frozen=True)
class Upload:
    name: str
    """As the user gave it."""
    path: Path
    """Where the server put it."""


@dataclass(frozen=True)
class Received:
    """A text, a URL or uploads, or rows."""

    text: str | None = None
    url: str | None = None
    uploads: Sequence[Upload] = ()
    rows: Sequence[dict[str, object]] = ()
    details: dict[str, Id | None] = field(default_factory=dict)
    """Of the text: the other columns of its row."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    private_hosts: Sequence[str] = ()


def saved_name(number: int, name: str) -> str:
    """A name for the server's copy of an upload, which shares only its format with the user's."""
    kind = format_of(name)
    return f"{number}.{kind}" if re.fullmatch("[a-z0-9]{1,12}", kind) else str(number)


def documents_of(received: Received) -> Iterator[Document | Problem]:
    text, url = received.text or "", (received.url or "").strip()
    count = sum(map(bool, (text.strip(), url, received.uploads, received.rows)))
    if not count:
        raise RefusalError(422, "nothing_given", "give a text, a file or a URL")
    if count > 1:
        raise RefusalError(422, "several_given", "give only one of a text, files and a URL")
    if exceeds_limit(text):
        raise RefusalError(413, "text_too_large", TEXT_TOO_LARGE, megabytes=MAX_TEXT_BYTES >> 20)
    if url:
        return _fetched(url, received)
    if received.uploads:
        return (item for upload in received.uploads for item in _uploaded(upload, received.reading))
    if received.rows:
        return from_mappings(received.rows, received.reading)
    options = ReadOptions(collection=received.reading.collection, date_order=received.reading.date_order)
    items = list(from_mappings([{**received.details, "text": text}], options))
    if isinstance(items[0], Problem):  # All that can be wrong with it by now is its date.
        raise RefusalError(422, "bad_date", f"published: {items[0].cause}", given=str(received.details["published"]))
    return iter(items)


def unreadable(problem: Problem) -> RefusalError:
    return RefusalError(422, "unreadable", str(problem), file=problem.file, cause=problem.cause)


def _fetched(url: str, received: Received) -> Iterator[Document | Problem]:
    for item in Reach(private_hosts=received.private_hosts).fetch(url):
        if isinstance(item, Problem) and item.lost:
            code = "private_url" if item.cause.endswith("a private address") else "url_unreadable"
            raise RefusalError(422, code, str(item), url=url, cause=item.cause)
        yield replace(item, collection=received.reading.collection or item.collection)


def _uploaded(upload: Upload, options: ReadOptions) -> Iterator[Document | Problem]:
    has_rows = format_of(f".{options.input_format}" if options.input_format else upload.path.name) in ROW_FORMATS
    collection = options.collection or (upload.name if has_rows else UPLOADS)
    for item in read([upload.path], with_options(options, collection=collection)):
        yield replace(item, file=upload.name, id=item.id if has_rows else upload.name)
