"""Which document was first, and whether that is certain."""

from collections.abc import Sequence

from simlib.document import Document, DocumentVersion
from simlib.timestamps import DAY_US, NO_ZONE, to_timestamp

_DATE = len("2024-03-31")


def age(document: DocumentVersion) -> tuple[int, int]:
    """Return the key that sorts the earliest first: by published date, or else by when it was first seen."""
    return document.moment, document.number


def certainly_precedes(a: DocumentVersion, b: DocumentVersion) -> bool:
    """Return whether `a` came before `b` beyond doubt.

    Both need a date, and the order in which they were first seen must agree, since pages can be backdated. A bare
    date may be any time of its day, and a time without a zone may be a day out.
    """
    if not a.published or not b.published or (a.first_seen or 0) > (b.first_seen or 0):
        return False
    gap = b.moment - a.moment
    if _lacks_zone(a) or _lacks_zone(b):
        return gap > DAY_US * (2 if len(a.published) == _DATE else 1)
    return gap >= (DAY_US if _DATE in (len(a.published), len(b.published)) else 1)


def order_is_uncertain(documents: Sequence[DocumentVersion]) -> bool:
    """Return whether the earliest is in doubt, or any dates disagree with the order in which they were first seen."""
    ordered = sorted(documents, key=lambda each: (each.moment, each.first_seen or 0))
    seen = [each.first_seen or 0 for each in ordered]
    return seen != sorted(seen) or not all(certainly_precedes(ordered[0], later) for later in ordered[1:])


def _lacks_zone(document: DocumentVersion) -> bool:
    return bool(document.has_guessed_zone) or (document.published or "").endswith(NO_ZONE)


UNDATED = 1 << 62
"""Later than any date: a document without one counts as first seen now."""


def sort_timestamp(document: Document) -> int:
    """Return a key that sorts documents by their published time, with the undated last."""
    return to_timestamp(document.published) if document.published else UNDATED
