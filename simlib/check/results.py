"""The results of `check` and `compare`."""

from typing import Any, Literal

from msgspec import Struct

from simlib.align.kinds import PassageKind
from simlib.document import DocumentRef, Id
from simlib.errors import Message
from simlib.text.flags import Flag

Status = Literal["checked", "partial", "unchecked"]
MethodStatus = Literal["used", "partial", "failed"]
ExclusionKind = Literal["quotation", "references", "template", "boilerplate", "small-match", "source"]


def reason_fields(why: Message | None) -> dict[str, Any]:
    """Return the two fields in which a report, a method or a `Related` gives its reason."""
    return {"reason": why.text if why else None, "why": why}


class Extent(Struct, frozen=True):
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


class Source(DocumentRef, frozen=True, omit_defaults=True):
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


class MethodResult(Struct, frozen=True):
    """One way of searching that was tried for a report."""

    name: str
    status: MethodStatus
    covered: int
    """How many documents it searched. Fewer than the report's `searched` while its index is being built."""
    reason: str | None = None
    """Why it is partial or failed."""
    why: Message | None = None
    """`reason` with its code and fields."""


class Report(Struct, frozen=True, kw_only=True):
    """What one document shares with the corpus, or with one other document."""

    id: Id
    collection: str | None
    title: str | None = None
    status: Status
    reason: str | None = None
    """Why it is partial or unchecked."""
    why: Message | None = None
    """`reason` with its code and fields."""
    text: str = ""
    score: float | None = None
    """The share of `tokens` that lie inside passages; None when unchecked."""
    shares: dict[PassageKind, float] = {}
    """The score by kind, for those that occur. A token in passages of several kinds counts for the closest."""
    tokens: int = 0
    """How many tokens were scored: all but those left out."""
    scope: Literal["corpus", "comparison"] = "corpus"
    """What was searched: the stored corpus, or only the documents given to `compare`. Never the web."""
    searched: int = 0
    methods: list[MethodResult] = []
    """Only the methods that are on are listed."""
    copied_whole: CopiedWhole = CopiedWhole()
    order_uncertain: bool = False
    """Whether the sources' dates are missing or too close, or disagree with the order in which they were first seen."""
    flags: list[Flag] = []
    excluded: list[Exclusion] = []
    common_wording: list[Extent] = []
    """The text that many otherwise different documents hold."""
    sources: list[Source] = []
    """Best first; among equals, the earliest."""
