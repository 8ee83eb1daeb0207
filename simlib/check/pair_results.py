"""The results of `compare FOLDER`."""

from msgspec import Struct

from simlib.align.kinds import PassageKind
from simlib.check.results import MethodResult, Passage, Report
from simlib.document import Id


class Submission(Struct, frozen=True):
    name: str
    """Short, and unlike any other's in the set."""
    report: Report
    """Its text, status and score against all the others. Its sources are in the pairs instead."""


class Side(Struct, frozen=True):
    """One submission's part in a pair."""

    number: int
    """Its place among the submissions, from 0. Ids may repeat."""
    id: Id
    collection: str | None
    name: str
    score: float
    """The share of its tokens that it has in common with the other side."""
    shares: dict[PassageKind, float]
    rare_score: float
    """As `score`, less the text that many submissions hold."""
    words: int
    """How much `score` stands for. Two Han characters count as a word."""


class Pair(Struct, frozen=True, kw_only=True):
    """Two submissions that share text. Their order says nothing of who copied whom."""

    a: Side
    b: Side
    score: float
    """The larger of the two sides'."""
    rare_score: float
    """Likewise. Pairs are ranked by it."""
    words: int
    widely_shared: bool
    """Whether all that they share is held by many others too. Only each submission's closest such pair is given."""
    methods: list[MethodResult]
    passages: list[Passage]
    """With `a` as the document and `b` as the source."""


class Compared(Struct, frozen=True):
    pairs: list[Pair]
    """Each once, the most telling first."""
    submissions: list[Submission]
    """In the input's order, with those that could not be read."""
