"""Extracts the comments, reviews and forum posts of any web page, with no rules for particular sites.

Read this file first. The steps are: build the vision DOM, find the substructures that repeat, align their nodes into
fields, label the fields, choose the repeat that is most like a discussion, and read its values.
"""

from datetime import UTC, datetime

from simlib.extract.parsing import Element, parse
from simlib.extract.records.dom import build_dom
from simlib.extract.records.labelling import Post
from simlib.extract.records.outlines import mark_posts
from simlib.extract.records.record import Record
from simlib.extract.records.schema_org import merge_schema_org
from simlib.extract.records.threads import find_posts
from simlib.extract.records.values import build_records, infer_date_context


def find_records(page: str | Element, *, now: datetime | None = None, measured: bool = False) -> list[Record]:
    """Return the records in a page's HTML or tree, in the page's order.

    `now` is when the page was served, and `measured` says that a browser marked its boxes. Raises ValueError, with a
    cause for the user, for a page past a limit of depth or size.
    """
    return _extract(parse(page) if isinstance(page, str) else page, now, measured)[0]


def outline_records(html: str, *, now: datetime | None = None, measured: bool = False) -> tuple[list[Record], Element]:
    """Return a page's records as `find_records` does, and its tree with the records and their fields marked."""
    tree = parse(html)
    records, posts = _extract(tree, now, measured)
    mark_posts(tree, posts)
    return records, tree


def _extract(tree: Element, now: datetime | None, measured: bool) -> tuple[list[Record], list[Post]]:
    now = now or datetime.now(UTC)
    dom = build_dom(tree, measured)
    posts = find_posts(dom)
    context = infer_date_context(dom, posts, now.replace(tzinfo=now.tzinfo or UTC))
    return merge_schema_org(tree, build_records(dom, posts, context), context), posts
