"""The types that every stage shares. Their fields are the JSON that the commands write."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from msgspec import Struct

Id = str | int | float
Status = Literal["checked", "partial", "unchecked"]
PassageKind = Literal["verbatim", "edited", "paraphrased", "translated"]
FlagKind = Literal["hidden-characters", "look-alike-letters"]
ExclusionKind = Literal["quotation", "references", "template", "boilerplate", "small-match", "source"]

Progress = Callable[[str, float, float | None], None]
"""Told the name of a step, how much of it is done, and how much there is in all, if that is known."""

FILES = "files"
"""The collection of documents that are a file each, unless the user names another."""
DEFAULT = "default"
"""The collection of documents from standard input or from Python, unless the user names another."""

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

    @property
    def first_seen_date(self) -> str | None:
        return None if self.first_seen is None else date_of(self.first_seen // 10**6 * 10**6)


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


class Flag(Struct, frozen=True):
    """Characters of the kind that is used to hide a copy."""

    kind: FlagKind
    start: int
    end: int


class Exclusion(Struct, frozen=True):
    """Text that the user chose to leave out of the score."""

    kind: ExclusionKind
    start: int
    end: int


class Passage(Struct, frozen=True):
    """A stretch of the document and its counterpart in a source. Offsets count code points; ends are exclusive."""

    kind: PassageKind
    start: int
    end: int
    text: str
    source_start: int
    source_end: int
    source_text: str
    boilerplate: bool
    """Whether it is set wording, which many otherwise different documents hold."""


class Source(Struct, frozen=True, omit_defaults=True):
    id: Id
    collection: str
    version: int
    """1 for the first text stored under this id, and so on."""
    title: str | None
    url: str | None
    published: str | None
    first_seen: str | None
    score: float
    """The share of the document's tokens that lie in this source's passages. Sources may overlap."""
    passages: list[Passage]
    """In the document's order. They do not overlap there, but may in the source."""
    text: str | None = None
    """The whole source, where it was asked for."""


class CopiedWhole(Struct, frozen=True):
    """How many of the document's units stand word for word in one source."""

    article: bool = False
    paragraphs: int = 0
    of_paragraphs: int = 0
    sentences: int = 0
    of_sentences: int = 0


class Report(Struct, frozen=True, kw_only=True):
    """What one document shares with the corpus, or with one other document."""

    id: Id
    collection: str | None
    title: str | None = None
    status: Status
    reason: str | None = None
    """Why it is partial or unchecked."""
    text: str = ""
    score: float | None = None
    """The share of `tokens` that lie inside passages; None when unchecked."""
    tokens: int = 0
    """How many tokens were scored: all but those left out."""
    scope: Literal["corpus", "comparison"] = "corpus"
    """What was searched: the stored corpus, or only the documents given to `compare`. Never the web."""
    searched: int = 0
    copied_whole: CopiedWhole = CopiedWhole()
    order_uncertain: bool = False
    """Whether the sources' dates are missing, or disagree with the order in which they were first seen."""
    flags: list[Flag] = []
    excluded: list[Exclusion] = []
    sources: list[Source] = []
    """Best first; among equals, the earliest."""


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


class Removal(Struct, frozen=True):
    """A document that `dedup` removed, and the one kept for it. Files and lines tell apart rows that share an id."""

    id: Id
    collection: str
    kept_id: Id
    kept_collection: str
    similarity: float
    file: str | None = None
    line: int | None = None
    kept_file: str | None = None
    kept_line: int | None = None


class LargeGroup(Struct, frozen=True):
    kept_id: Id
    kept_collection: str
    size: int
    """With the kept document."""
    excerpt: str


class Band(Struct, frozen=True):
    """How many similarities lie from `low` up to `high`. The last band holds those that are exactly 1."""

    low: float
    high: float
    count: int


class Summary(Struct, frozen=True):
    """Of one `dedup`. Where it groups the corpus, `kept` and `removed` are what a clean-up would leave and take."""

    method: str
    threshold: float
    read: int
    kept: int
    removed: int
    set_aside: int
    groups: int
    largest: list[LargeGroup]
    spread: list[Band]


class DuplicatePair(Struct, frozen=True):
    """The two texts of a removal, each cut into stretches that are by turns shared and its own."""

    removal: Removal
    removed: list[str]
    kept: list[str]


class Deduplicated(Struct, frozen=True):
    kept: list[Any]
    """The rows that stay, as they were given."""
    removed: list[Removal]
    problems: list[Problem]


class Member(Struct, frozen=True):
    id: Id
    collection: str
    version: int
    published: str | None
    similarity: float
    """To the earliest of its group."""


class Group(Struct, frozen=True):
    """Stored documents that are near-duplicates of their earliest."""

    group: int
    """Stays the same as members come and go."""
    earliest_id: Id
    earliest_collection: str
    order_uncertain: bool
    members: list[Member]
    """Earliest first."""


class CorpusStatus(Struct, frozen=True):
    database: str
    documents: int
    """Each version counts."""
    pending: int
    """Documents that are stored but not yet indexed."""
    collections: dict[str, int]
    segments: int
    postings: int
    size: int
    """Bytes on disk."""
    scheme: str
