"""From a repeat's aligned fields to each record's author, date, title, rating and text."""

from msgspec import Struct

from simlib.extract.records.alignment import Field
from simlib.extract.records.bodies import Bodies
from simlib.extract.records.bylines import author_field, date_field, is_other_event, name_in, stand_in
from simlib.extract.records.ratings import Rating, ratings_of
from simlib.extract.records.repeats import Region
from simlib.extract.records.titles import title_field
from simlib.extract.records.vision import Node, View


class Post(Struct, eq=False):
    """A record as nodes of the page."""

    region: Region
    body: list[Node]
    texts: list[Node]
    """Those of the body that show, and are no other field."""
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
    named.update(text for each in ratings if each for text in view.texts[each.node.start : each.node.end])
    title = title_field(view, leaves, named)
    titles = title.nodes if title else {}
    named.update(titles.values())
    posts = []
    for record, body in enumerate(Bodies(view, top, named).of_records()):
        region = regions[record]
        hiding = body[0].parent.hiding if body and body[0].parent else 0
        texts = [t for node in body for t in view.texts[node.start : node.end] if t.hiding <= hiding and t not in named]
        posts.append(Post(region, body, texts, authors[record], dates[record], titles.get(record), ratings[record]))
    return Thread(posts, sureness)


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
        return node
    region = field.regions[record]
    texts = stand_in(view, field, record)
    # The template's own words are in other records too.
    other = field.regions[next(iter(field.nodes))]
    words = {text.text.strip() for text in view.texts[other.start : other.end] if text is not field.sample}
    offset = field.sample.start - other.start
    named = [text for text in texts if not text.is_date and text.text.strip() not in words and name_in(text)]
    nearest = min(named, key=lambda text: abs(text.start - region.start - offset), default=None)
    return nearest if nearest and abs(nearest.start - region.start - offset) <= 3 else None
