"""The results of `related`."""

from msgspec import Struct

from simlib.check.results import Status
from simlib.document import DocumentRef, Id
from simlib.errors import Message

LEVELS = 14
"""The keywords that an article or a paragraph has at most, and so the strictest level."""
LIMIT = 10
"""How many related documents are given, unless the user asks otherwise."""


class RelatedParagraph(Struct, frozen=True):
    """Two paragraphs with the same first keywords; or a paragraph and the whole of the other text."""

    level: int
    keywords: list[str]
    """Those first keywords."""
    start: int
    end: int
    text: str
    source_start: int
    source_end: int
    source_text: str


class Relative(DocumentRef, frozen=True):
    """A stored document on the same subject."""

    level: int
    """The highest n at which the two articles, or paragraphs of theirs, have the same first n keywords; or 0."""
    article_level: int
    """The same, for the two whole articles."""
    score: float
    """The cosine of the two articles' TF-IDF vectors, from 0 to 1."""
    keywords: list[str]
    """The weightiest words that the two share."""
    paragraphs: list[RelatedParagraph]


class Related(Struct, frozen=True, kw_only=True):
    """What the corpus has on one document's subject."""

    id: Id
    collection: str | None
    title: str | None = None
    status: Status = "unchecked"
    reason: str | None = None
    """Why it is partial or unchecked."""
    why: Message | None = None
    """`reason` with its code and fields."""
    searched: int = 0
    keywords: list[str] = []
    """The document's own, best first."""
    related: list[Relative] = []
    """Highest score first; among equals, the earliest."""
