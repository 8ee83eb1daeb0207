"""The results of `search`."""

from typing import Literal

from msgspec import Struct

from simlib.document import DocumentRef

LIMIT = 10  # hits, unless the user asks for more


class Highlight(Struct, frozen=True):
    """An excerpt as it is written in the document. It is plain text, never markup."""

    text: str
    marks: list[tuple[int, int]]
    """The start and end of each match in `text`, in code points."""


class Hit(DocumentRef, frozen=True):
    category: str | None
    score: float
    """The engine's own measure of relevance, which only orders the hits of one query."""
    highlights: list[Highlight]
    """Empty if only the title matches."""


class SearchResults(Struct, frozen=True):
    total: int
    """How many documents match, of which `hits` are the best."""
    hits: list[Hit]
    waiting: int
    """Documents that the engine would not take just now, so that they were not searched as they stand."""


SearchMethod = Literal["engine", "ids", "titles", "passages", "keywords"]


class SearchResponse(Struct, frozen=True):
    total: int
    """How many documents were found, of which `hits` are the best."""
    hits: list[Hit]
    ways: list[SearchMethod]
    """Only the engine finds every document that holds the words."""
    waiting: int = 0
    """Documents that the engine would not take just now."""
    engine_error: str | None = None
    """Why the engine was not used, though there is one."""
