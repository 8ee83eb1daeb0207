"""The comments, reviews and forum posts of any web page, with no rules for particular sites."""

from datetime import UTC, datetime

from simlib.extract.parsing import Element, parse
from simlib.extract.records.naming import Post
from simlib.extract.records.outlines import outline
from simlib.extract.records.reading import reading_of, records_of
from simlib.extract.records.record import Record
from simlib.extract.records.schema import with_declared
from simlib.extract.records.threads import posts_in
from simlib.extract.records.vision import view_of

__all__ = ["Record", "find_records", "outlined_records"]


def find_records(page: str | Element, *, now: datetime | None = None, measured: bool = False) -> list[Record]:
    """Those of a page's HTML or tree, in its order.

    `now` is when the page was served, and `measured` says that a browser marked its boxes.
    Raises ValueError, with a cause for the user, for a page past a limit of depth or size.
    """
    return _found(parse(page) if isinstance(page, str) else page, now, measured)[0]


def outlined_records(html: str, *, now: datetime | None = None, measured: bool = False) -> tuple[list[Record], Element]:
    """As `find_records`, and the page's tree with the records and their fields marked."""
    tree = parse(html)
    records, posts = _found(tree, now, measured)
    outline(tree, posts)
    return records, tree


def _found(tree: Element, now: datetime | None, measured: bool) -> tuple[list[Record], list[Post]]:
    now = now or datetime.now(UTC)
    view = view_of(tree, measured)
    posts = posts_in(view)
    reading = reading_of(view, posts, now.replace(tzinfo=now.tzinfo or UTC))
    return with_declared(tree, records_of(view, posts, reading), reading), posts
