"""The results of `dedup`."""

from typing import Any

from msgspec import Struct

from simlib.document import HasIdScope, Id, Problem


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
    """The counts of one `dedup`. For the corpus, `kept` and `removed` are what a clean-up would leave and take."""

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


class Member(HasIdScope, frozen=True):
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
