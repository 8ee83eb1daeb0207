"""What the daily run finds and keeps."""

from typing import Literal

from msgspec import Struct

from simlib.check.results import Passage
from simlib.document import HasIdScope, Id

Review = Literal["unreviewed", "confirmed", "dismissed"]
ReviewFilter = Literal["open", "all", "unreviewed", "confirmed", "dismissed"]
"""Which matches to list. The open ones are all but the dismissed."""


class MatchedDocument(HasIdScope, frozen=True):
    """The very version of a document that a match cites."""

    number: int
    """Tells this version from all others in the store."""
    id: Id
    collection: str
    version: int
    title: str | None
    url: str | None
    site: str | None
    published: str | None
    first_seen: str | None
    category: str | None


class Match(Struct, frozen=True):
    """The passages of `copy` that `source` had first. If the order is uncertain, a watched document is `source`."""

    copy: MatchedDocument
    source: MatchedDocument
    found: str
    score: float
    """The share of the copy's tokens in these passages."""
    words: int
    """In these passages. Two Han characters count as one."""
    order_uncertain: bool
    """Whether their dates are missing or too close, or disagree with the order in which texts were first seen."""
    passages: list[Passage]
    review: Review = "unreviewed"
    """A person's mark. It holds for the two documents, and follows the passages to an earlier source."""


class Watch(Struct, frozen=True):
    collection: str
    webhook: str | None
    """Only its host, since the rest is often a secret."""
    min_words: int


class DigestEntry(Struct, frozen=True):
    """A match in short."""

    copy: MatchedDocument
    source: MatchedDocument
    score: float
    words: int
    order_uncertain: bool
    excerpt: str


class Digest(Struct, frozen=True):
    """What one run found of a watched collection."""

    id: int
    collection: str
    made: str
    count: int
    matches: list[DigestEntry]
    """The longest first. There may be fewer than `count`."""
