"""The result of an ingest."""

from msgspec import Struct

from simlib.document import Problem


class IngestResult(Struct):
    """What an ingest did, in documents."""

    added: int = 0
    new_versions: int = 0
    """Other texts under ids that were known."""
    updated: int = 0
    """Known texts whose title, date or other details have changed."""
    unchanged: int = 0
    replaced: int = 0
    """Older versions that were dropped, on request."""
    repeated_ids: int = 0
    """Rows whose id an earlier row of the same input had, with another text. Both are stored."""
    unread: int = 0
    """Files and rows that could not be read in full."""
    problems: list[Problem] = []
    """The causes of `unread` and `repeated_ids`, unless a callback took them."""
