"""The API's response types, besides reports, matches and groups."""

from msgspec import Struct

from simlib.check.results import Report
from simlib.document import HasIdScope, Id
from simlib.duplicates.results import Group
from simlib.errors import Message
from simlib.matches.results import Match


class CheckResponse(Struct, frozen=True):
    name: str | None
    """Under which the reports are kept, if they are. Whoever knows it can read them."""
    reports: list[Report]


class UnreadInput(Struct, frozen=True):
    """A file or row that could not be read in full."""

    file: str
    line: int | None
    cause: str
    why: Message | None = None
    """`cause` with its code and fields."""


class AddResponse(Struct, frozen=True):
    """What an ingest did, in documents."""

    added: int
    new_versions: int
    updated: int
    unchanged: int
    replaced: int
    repeated_ids: int
    unread: int
    problems: list[UnreadInput]
    """The first hundred."""


class DocumentInfo(HasIdScope, frozen=True):
    """One version of a stored document."""

    number: int
    id: Id
    collection: str
    version: int
    title: str | None
    url: str | None
    published: str | None
    first_seen: str | None
    author: str | None
    category: str | None
    text: str
    """In a list, only its opening."""


class DocumentPage(Struct, frozen=True):
    items: list[DocumentInfo]
    next: str | None
    """Give it as `after` for the next page. Null on the last."""


class GroupPage(Struct, frozen=True):
    items: list[Group]
    next: str | None


class MatchPage(Struct, frozen=True):
    items: list[Match]
    next: str | None
