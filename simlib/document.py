"""Documents and problems: the types that pass through every stage."""

from typing import Any

from msgspec import Struct

from simlib.errors import BAD_INPUT, Message, coded
from simlib.timestamps import to_iso

Id = str | int | float


FILES = "files"
"""The collection of documents that are a file each, unless the user names another."""
DEFAULT = "default"
"""The collection of documents from standard input or from Python, unless the user names another."""

STDIN = "-"
"""The name of standard input, in place of a file's."""


class Document(Struct, frozen=True, gc=False):
    """One text, known by its collection and id."""

    id: Id
    text: str
    collection: str = DEFAULT
    title: str | None = None
    url: str | None = None
    published: str | None = None
    """ISO 8601: a date, a time in UTC, or a time that ends in `NO_ZONE`."""
    label: str | None = None
    missing: str | None = None
    """What part of the file is not in `text`, such as scanned pages, and why."""
    file: str | None = None
    line: int | None = None
    row: bytes | dict[str, Any] | None = None
    """The whole row that it came from: a JSON object in UTF-8, or the cells by column."""
    author: str | None = None
    first_seen: str | None = None
    """ISO 8601. By default, the time at which it is stored."""
    id_scope: str | None = None
    """The file within which its id is unique, if that is not the whole collection."""
    has_own_id: bool = True
    """False where the id is a hash of its content."""
    is_file: bool = False
    """Whether the id is the path of the file that it was read from."""
    why_missing: Message | None = None
    """`missing` with its code and fields."""

    @property
    def gap(self) -> Message | None:
        """Return what is missing as a message, even if the caller gave only a sentence."""
        return self.why_missing or (Message(BAD_INPUT, self.missing) if self.missing else None)


def partly_read(text: str, title: str | None, missing: Message | None) -> Document:
    """Return a file's document, with what is missing from it, if anything is."""
    return Document("", text, title=title, missing=missing.text if missing else None, why_missing=missing)


class DocumentVersion(Struct, frozen=True, gc=False):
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
    id_scope: str | None = None
    is_file: int | None = None
    has_guessed_zone: int | None = None
    """Whether release 0.1.0 stored its time, and so may have guessed the zone."""
    why_missing: Message | None = None
    """`missing` with its code and fields. None where release 0.1.0 stored the document."""

    @property
    def first_seen_date(self) -> str | None:
        return None if self.first_seen is None else to_iso(self.first_seen // 10**6 * 10**6)


class HasIdScope(Struct, frozen=True, kw_only=True):
    """An answer that gives a document's id."""

    id_scope: str | None = None
    """The file within which its id is unique, if that is not the whole collection."""


class DocumentRef(HasIdScope, frozen=True):
    """A stored document, as an answer names it."""

    id: Id
    collection: str
    version: int
    """1 for the first text stored under this id, and so on."""
    title: str | None
    url: str | None
    published: str | None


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
    why: Message | None = None
    """`cause` with its code and fields. None for a rare fault, whose code is `BAD_INPUT`."""

    @classmethod
    def of(cls, file: str, line: int | None, cause: Message | str, **details: Any) -> "Problem":
        """Make a problem that keeps the code of its cause."""
        why = cause if isinstance(cause, Message) and cause.code != BAD_INPUT else None
        return cls(file, line, str(cause), why=why, **details)

    @property
    def message(self) -> Message:
        return self.why or Message(BAD_INPUT, self.cause)

    @property
    def located(self) -> Message:
        return coded("at", place=format_location(self.file, self.line), cause=self.message)

    def __str__(self) -> str:
        return self.located.text


def repeated_id(id: Id, collection: str, file: str | None, line: int | None) -> Problem:
    """Make the warning for an id that the input has already used for another text."""
    cause = f"id {id!r} came earlier in the input with another text; neither replaces the other"
    return Problem(file or "rows", line, cause, lost=False, id=id, collection=collection, unread=False)


def format_location(file: str, line: int | None) -> str:
    """Return a file's name, with the line if there is one."""
    return file if line is None else f"{file}, line {line}"
