"""Reads the values of the posts' fields."""

import re
from collections import Counter
from datetime import UTC, datetime
from itertools import islice, takewhile

from simlib.chinese import is_chinese
from simlib.extract.records import dates
from simlib.extract.records.bylines import parse_name, read_date
from simlib.extract.records.dates import CHINA, DateContext, DateMatch, parse_exact_date, to_iso
from simlib.extract.records.dom import TEXT, Dom, Node
from simlib.extract.records.labelling import Post
from simlib.extract.records.record import Record
from simlib.extract.records.texts import MAX_EARLIER, find_quotes, join_texts, strip_signatures, strip_spaces

EXACT_DATES = ("datetime", "content", "data-datetime", "data-time", "data-timestamp", "title")
STABLE_ID = re.compile(r"\d|^[\w-]{16,}$")
# Frameworks number elements as they draw them, so these change from one visit to the next.
DRAWN_ID = re.compile(r"^(?:ember|react|radix|mui|yui|ext-|js-XFUniqueId|:r)|ctl\d\d|^\D*\d{1,2}$", re.IGNORECASE)
POST_ID = re.compile(r"comment|post|review|reply|msg|answer|^[pcr]\d", re.IGNORECASE)
ANCHOR_NODES = 40
INDENT = 10  # pixels


def infer_date_context(dom: Dom, posts: list[Post], now: datetime) -> DateContext:
    """Work out a page's time zone and its order of day and month, against which its dates are read."""
    language = (dom.root.element.get("lang") or "").lower()
    sample = " ".join(post.texts[0].text.strip()[:40] for post in posts[:5])
    zone = CHINA if is_chinese(sample) or language.startswith("zh") else UTC
    written = (dates.match_date(post.date.text.strip()) for post in posts if post.date)
    return DateContext(now, zone, dates.day_comes_first(filter(None, written), language))


def build_records(dom: Dom, posts: list[Post], context: DateContext) -> list[Record]:
    """Read each post's nodes into a record."""
    authors = [parse_name(post.author) or join_texts([post.author]) if post.author else None for post in posts]
    written = [read_date(dom, post.date) if post.date else None for post in posts]
    for post, texts in zip(posts, strip_signatures(dom, posts, authors), strict=True):
        post.texts = texts
    records, earlier, names = [], "", {author for author in authors if author}
    anchors, parents = _find_anchors(posts), _find_parents(posts)
    for post, author, date, anchor, parent in zip(posts, authors, written, anchors, parents, strict=True):
        text = join_texts(post.texts)
        record = Record(
            title=_title(dom, post.title) if post.title else None,
            text=text,
            quoted=[quote for quote in find_quotes(post, post.texts, earlier, names) if quote in text],
            author=author,
            published=_published(post.date, date, context) if post.date else None,
            published_text=date.text if date else join_texts([post.date]) if post.date else None,
            rating=post.rating.value if post.rating else None,
            rating_scale=post.rating.scale if post.rating else None,
            anchor=anchor,
            parent=parent,
        )
        records.append(record)
        earlier = earlier[-MAX_EARLIER:] + strip_spaces(text)
    return records


def _title(dom: Dom, text: Node) -> str:
    element = text.parent or text
    return join_texts(dom.shown(element) if element.end - element.start <= 3 and not dom.has_date(element) else [text])


def _published(text: Node, shown: DateMatch | None, context: DateContext) -> str | None:
    """Markup often has the exact time beside what it shows."""
    values = (node.element.get(name) for node in islice(text.ancestors(), 2) for name in EXACT_DATES)
    exact = (parse_exact_date(value, context) for value in values if value)
    return next(filter(None, exact), None) or (to_iso(shown, context) if shown else None)


def _find_anchors(posts: list[Post]) -> list[str | None]:
    offered = [list(dict.fromkeys(_ids(post))) for post in posts]
    counts = Counter(name for names in offered for name in names)
    return [next((name for name in names if counts[name] == 1), None) for names in offered]


def _ids(post: Post) -> list[str]:
    region = post.region
    nodes = [node for top in region.nodes for node in islice(top.walk(), ANCHOR_NODES)]
    nodes = [node for node in nodes if node.tag != TEXT and node.start <= post.texts[0].start]
    wrappers = [node for node in islice(region.root.ancestors(), 2) if node.start == region.start]
    near = (region.root, *wrappers[:1], *nodes, *wrappers)
    ids = [name for node in near if (name := node.element.get("id") or (node.tag == "a" and node.element.get("name")))]
    links = [node.element.get("href", "").partition("#")[2] for node in nodes if node.tag == "a"]
    linked = [name for name in ids if name in links]
    own = post.date.link.get("href", "").partition("#")[2] if post.date and post.date.link is not None else ""
    stable = filter(STABLE_ID.search, (own, *linked, *ids))
    return [name for name in stable if name in (own, *linked) or POST_ID.search(name) or not DRAWN_ID.search(name)]


def _find_parents(posts: list[Post]) -> list[int | None]:
    """A reply lies in the element that its parent opens, or is indented under it."""
    parents: list[int | None] = []
    open_posts: list[int] = []
    for number, post in enumerate(posts):
        while open_posts and not _is_under(post, posts[last := open_posts[-1]], posts[last - 1] if last else None):
            open_posts.pop()
        parents.append(open_posts[-1] if open_posts else None)
        open_posts.append(number)
    return parents


def _is_under(post: Post, other: Post, before: Post | None) -> bool:
    root, above = post.region.root, other.region.root
    if post.region.start < other.region.end:
        return True
    is_indented = root.style.kind == above.style.kind and root.style.is_block and root.x > above.x + INDENT
    if root.parent is above.parent:
        return is_indented and root.y > above.y and root.width < above.width
    ours, theirs = (
        list(takewhile(lambda node: not (node.holds(root) and node.holds(above)), each.ancestors()))
        for each in (root, above)
    )
    shared = (ours[-1] if ours else root).parent or root
    # The wrapper of a post and its replies comes again around each reply; that of an opening post and the rest doesn't.
    again = any(node.style.kind == shared.style.kind for node in ours)
    is_own = before is None or not shared.holds(before.region.root)
    return len(ours) > len(theirs) and ((again and is_own) or is_indented)
