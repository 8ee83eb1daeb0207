"""The types that every stage shares. Each job's answers have a module here; their fields are the commands' JSON."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import Struct

Id = str | int | float

Progress = Callable[[str, float, float | None], None]
"""Told the name of a step, how much of it is done, and how much there is in all, if that is known."""

FILES = "files"
"""The collection of documents that are a file each, unless the user names another."""
DEFAULT = "default"
"""The collection of documents from standard input or from Python, unless the user names another."""

DAY_S = 86_400
DAY_US = DAY_S * 10**6  # Stored times are in microseconds.
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def no_progress(step: str, done: float, total: float | None) -> None:
    """The `Progress` of a caller who doesn't watch."""


class SimlibError(Exception):
    """A wrong call, or a service that can't be reached. The message is written for the user."""


class Document(Struct, frozen=True, gc=False):
    """One text, known by its collection and id."""

    id: Id
    text: str
    collection: str = DEFAULT
    title: str | None = None
    url: str | None = None
    published: str | None = None
    """ISO 8601: a date, or a time in UTC."""
    label: str | None = None
    missing: str | None = None
    """What part of the file is not in `text`, such as scanned pages, and why."""
    file: str | None = None
    line: int | None = None
    row: bytes | dict[str, Any] | None = None
    """The whole row that it came from: a JSON object in UTF-8, or the cells by column."""
    author: str | None = None


class Stored(Struct, frozen=True, gc=False):
    """One version of a document in the corpus, without its text. Times are microseconds since 1970."""

    number: int
    id: Id
    collection: str
    version: int
    first_seen: int | None
    """None for a document that is only compared with."""
    moment: int
    """When it was published, or else first seen: what "earliest" goes by."""
    title: str | None
    url: str | None
    published: str | None
    label: str | None
    missing: str | None
    block: int = 0
    """Where the store keeps its text."""
    category: str | None = None
    """What the classifier made of it, whereas `label` came with it."""
    author: str | None = None

    @property
    def first_seen_date(self) -> str | None:
        return None if self.first_seen is None else date_of(self.first_seen // 10**6 * 10**6)


class Cited(Struct, frozen=True):
    """A stored document, as an answer names it."""

    id: Id
    collection: str
    version: int
    """1 for the first text stored under this id, and so on."""
    title: str | None
    url: str | None
    published: str | None


def date_of(moment: int) -> str:
    return (_EPOCH + moment * _TICK).isoformat()


def order_is_uncertain(documents: Sequence[Stored]) -> bool:
    """Whether their dates are missing, or disagree with the order in which they were first seen."""
    seen = [first_seen for _, first_seen in sorted((each.moment, each.first_seen or 0) for each in documents)]
    return len(documents) > 1 and (any(each.published is None for each in documents) or seen != sorted(seen))


def moment_of(date: str) -> int:
    """An ISO 8601 date or time, in UTC unless it says otherwise, as microseconds since 1970."""
    time = datetime.fromisoformat(date)
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) // _TICK


class Problem(Struct, frozen=True):
    """Input that could not be read in full."""

    file: str
    line: int | None
    cause: str
    lost: bool = True
    """Whether no document came of it. If false, the document follows, less the part that `cause` names."""
    id: Id | None = None
    collection: str | None = None
    raw: bytes | None = None
    """A broken row as it stood in the file."""
    unread: bool = True
    """False for a mere warning, about input that was read in full."""

    def __str__(self) -> str:
        return f"{place(self.file, self.line)}: {self.cause}"


def repeated_id(id: Id, collection: str, file: str | None, line: int | None) -> Problem:
    cause = f"id {id!r} came earlier in the input with another text; neither replaces the other"
    return Problem(file or "rows", line, cause, lost=False, id=id, collection=collection, unread=False)


def place(file: str, line: int | None) -> str:
    return file if line is None else f"{file}, line {line}"


class Ingested(Struct):
    """What an ingest did, in documents."""

    added: int = 0
    new_versions: int = 0
    """Other texts under ids that were known."""
    unchanged: int = 0
    replaced: int = 0
    """Older versions that were dropped, on request."""
    repeated_ids: int = 0
    """Rows whose id an earlier row of the same input had, with another text. Both are stored."""
    unread: int = 0
    """Files and rows that could not be read in full."""
    problems: list[Problem] = []
    """The causes of `unread` and `repeated_ids`, unless a callback took them."""


class CorpusStatus(Struct, frozen=True):
    database: str
    documents: int
    """Each version counts."""
    pending: int
    """Documents that are stored but not yet indexed."""
    later_stages: dict[str, int]
    """Documents that wait for each of the stages that come after `ingest`, such as keywords."""
    collections: dict[str, int]
    categories: dict[str, int]
    segments: int
    postings: int
    size: int
    """Bytes on disk."""
    scheme: str
