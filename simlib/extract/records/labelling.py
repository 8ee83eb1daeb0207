"""Labels a repeat's aligned fields as each record's author, date, title, rating and text."""

from collections.abc import Iterator
from itertools import islice, takewhile

from msgspec import Struct

from simlib.extract.records import bylines
from simlib.extract.records.alignment import Field
from simlib.extract.records.bodies import BodyFinder
from simlib.extract.records.bylines import is_other_event
from simlib.extract.records.dom import Dom, Node
from simlib.extract.records.hints import AUTHOR, BODY, POST, QUOTE, hints_near, node_hints
from simlib.extract.records.ratings import Rating, find_ratings
from simlib.extract.records.repeats import Region
from simlib.extract.records.titles import find_title_field
from simlib.extract.records.truncation import expand_truncated

REPLY_NODES = 60  # within which a reply names its author


class Post(Struct, eq=False):
    """A record as nodes of the page."""

    region: Region
    body: list[Node]
    texts: list[Node]
    """Those of the body that show, and are no other field."""
    own: float
    """How many of their bytes are a writer's own, and not the template's."""
    author: Node | None
    date: Node | None
    title: Node | None
    rating: Rating | None


class Thread(Struct, frozen=True):
    posts: list[Post]
    author_confidence: float


def label_thread(dom: Dom, regions: list[Region]) -> Thread:
    """Align the records of a repeat, and return them as posts with labelled fields."""
    top = Field(regions)
    leaves = top.leaves()
    date = bylines.find_date_field(dom, leaves)
    author, confidence = bylines.find_author_field(dom, leaves, date)
    dates = [bylines.find_post_date(dom, date, record) for record in range(len(regions))]
    authors = [bylines.find_post_author(dom, author, record) for record in range(len(regions))]
    ratings = find_ratings(dom, regions, leaves)
    named = {node for node in (*dates, *authors) if node}
    replies = {text for region, own in zip(regions, dates, strict=True) for text in _find_replies(dom, region, own)}
    named.update(text for each in ratings if each for text in dom.texts[each.node.start : each.node.end])
    titles = dict(title.nodes) if (title := find_title_field(dom, leaves, named, any(ratings))) else {}
    bodies = BodyFinder(dom, top, named, replies.union(titles.values()))
    posts = []
    for record, body in enumerate(bodies.body_nodes()):
        hiding = body[0].parent.hiding if body and body[0].parent else 0
        within = [t for node in body for t in dom.texts[node.start : node.end] if t not in named and t not in replies]
        texts = expand_truncated(dom, regions[record], [text for text in within if text.hiding <= hiding])
        # A heading further down is the writer's own.
        heading = titles.get(record)
        heading = heading if heading and texts and heading.start <= texts[0].start else None
        if heading in texts[:-1]:
            texts.remove(heading)
        while len(texts) > 1 and bodies.is_button(texts[-1]):
            texts.pop()
        own = sum(bodies.weight(record, text) for text in texts)
        if (when := dates[record]) and any(text.is_date and _sit_alike(text, when) for text in texts):
            own = 0.0  # It has swallowed other posts.
        posts.append(Post(regions[record], body, texts, own, authors[record], dates[record], heading, ratings[record]))
    return Thread(posts, confidence)


def _sit_alike(one: Node, other: Node) -> bool:
    ours, theirs = ([node.style.kind for node in islice(text.ancestors(), 3)] for text in (one, other))
    return ours == theirs


def _find_replies(dom: Dom, region: Region, own: Node | None) -> Iterator[Node]:
    """The texts of comments within a record, which have a date and an author of their own."""
    if own is None or dom.dates[region.end] - dom.dates[region.start] < 2:
        return
    end = 0
    for date in dom.texts[own.end : region.end]:
        if date.is_date and date.start >= end and not hints_near(date, 4) & QUOTE and not is_other_event(dom, date):
            around = takewhile(lambda node: node.start > own.start, date.ancestors())
            boxes = [node for node in around if node_hints(node) & (POST | BODY) == POST and node.end - node.start > 2]
            if boxes and any(node_hints(node) & AUTHOR for node in islice(boxes[-1].walk(), REPLY_NODES)):
                end = boxes[-1].end
                yield from dom.texts[boxes[-1].start : end]
