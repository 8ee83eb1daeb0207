"""From a repeat's aligned fields to each record's author, date, title, rating and text."""

from collections.abc import Iterator
from itertools import islice, takewhile

from msgspec import Struct

from simlib.extract.records.alignment import Field
from simlib.extract.records.bodies import Bodies
from simlib.extract.records.bylines import author_field, date_field, is_other_event, name_in, stand_in
from simlib.extract.records.cues import AUTHOR, BODY, POST, QUOTE, cues_around, cues_of
from simlib.extract.records.folds import in_full
from simlib.extract.records.ratings import Rating, ratings_of
from simlib.extract.records.repeats import Region
from simlib.extract.records.titles import title_field
from simlib.extract.records.vision import Node, View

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
    author_sureness: float


def thread_of(view: View, regions: list[Region]) -> Thread:
    top = Field(regions)
    leaves = top.leaves()
    date = date_field(view, leaves)
    author, sureness = author_field(view, leaves, date)
    dates = [_date(view, date, record) for record in range(len(regions))]
    authors = [_author(view, author, record) for record in range(len(regions))]
    ratings = ratings_of(view, regions, leaves)
    named = {node for node in (*dates, *authors) if node}
    replies = {text for region, own in zip(regions, dates, strict=True) for text in _replies(view, region, own)}
    named.update(text for each in ratings if each for text in view.texts[each.node.start : each.node.end])
    titles = dict(title.nodes) if (title := title_field(view, leaves, named, any(ratings))) else {}
    bodies = Bodies(view, top, named, replies.union(titles.values()))
    posts = []
    for record, body in enumerate(bodies.of_records()):
        hiding = body[0].parent.hiding if body and body[0].parent else 0
        within = [t for node in body for t in view.texts[node.start : node.end] if t not in named and t not in replies]
        texts = in_full(view, regions[record], [text for text in within if text.hiding <= hiding])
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
    return Thread(posts, sureness)


def _sit_alike(one: Node, other: Node) -> bool:
    ours, theirs = ([node.style.kind for node in islice(text.ancestors(), 3)] for text in (one, other))
    return ours == theirs


def _replies(view: View, region: Region, own: Node | None) -> Iterator[Node]:
    """The texts of comments within a record, which have a date and an author of their own."""
    if own is None or view.dates[region.end] - view.dates[region.start] < 2:
        return
    end = 0
    for date in view.texts[own.end : region.end]:
        if date.is_date and date.start >= end and not cues_around(date, 4) & QUOTE and not is_other_event(view, date):
            around = takewhile(lambda node: node.start > own.start, date.ancestors())
            boxes = [node for node in around if cues_of(node) & (POST | BODY) == POST and node.end - node.start > 2]
            if boxes and any(cues_of(node) & AUTHOR for node in islice(boxes[-1].walk(), REPLY_NODES)):
                end = boxes[-1].end
                yield from view.texts[boxes[-1].start : end]


def _date(view: View, field: Field | None, record: int) -> Node | None:
    if field is None:
        return None
    if (node := field.nodes.get(record)) and node.is_date:
        return node
    return next((t for t in stand_in(view, field, record) if t.is_date and not is_other_event(view, t)), None)


def _author(view: View, field: Field | None, record: int) -> Node | None:
    if field is None:
        return None
    if node := field.nodes.get(record):
        return None if node.is_date and not name_in(node) else node
    region = field.regions[record]
    texts = stand_in(view, field, record)
    # The template's own words are in other records too.
    other = field.regions[next(iter(field.nodes))]
    words = {text.text.strip() for text in view.texts[other.start : other.end] if text is not field.sample}
    offset = field.sample.start - other.start
    named = [text for text in texts if not text.is_date and text.text.strip() not in words and name_in(text)]
    nearest = min(named, key=lambda text: abs(text.start - region.start - offset), default=None)
    return nearest if nearest and abs(nearest.start - region.start - offset) <= 3 else None
