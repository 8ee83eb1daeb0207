"""The comments, reviews and forum posts of any web page, with no rules for particular sites."""

from datetime import UTC, datetime

from simlib.extract.parsing import parse
from simlib.extract.records.reading import records_of
from simlib.extract.records.threads import posts_in
from simlib.extract.records.vision import view_of
from simlib.model.records import Record

__all__ = ["Record", "find_records"]


def find_records(html: str, *, now: datetime | None = None, measured: bool = False) -> list[Record]:
    """In the page's order. `now` is when the page was served, and `measured` says that a browser marked its boxes.

    Raises ValueError, with a cause for the user, for a page past a limit of depth or size.
    """
    now = now or datetime.now(UTC)
    view = view_of(parse(html), measured)
    return records_of(view, posts_in(view), now.replace(tzinfo=now.tzinfo or UTC))
