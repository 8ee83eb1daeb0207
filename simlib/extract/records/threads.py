"""Chooses a page's thread among its repeats, and adds the replies and the opening post that are laid out otherwise."""

from bisect import bisect_left
from itertools import takewhile

from simlib.extract.records import looks
from simlib.extract.records.bylines import is_other_event
from simlib.extract.records.cues import ASIDE, OPENING, POST, cues_around, cues_of
from simlib.extract.records.naming import Post, Thread, thread_of
from simlib.extract.records.repeats import Region, repeats_in
from simlib.extract.records.vision import Node, View

# Repeats lie within repeats. This many times the page's texts may be aligned, which real pages stay far below.
EFFORT = 20
MOST_THREADS = 20  # that are kept, to be joined; a page has a few templates for posts
OPENINGS_TRIED = 2


def posts_in(view: View) -> list[Post]:
    """In the page's order."""
    threads = _ranked(view)
    if not threads:
        return []
    posts = looks.whole_posts(threads[0])
    for thread in threads[1:]:
        posts = _joined(posts, looks.whole_posts(thread))
    if opening := _opening(view, posts):
        posts.insert(0, opening)
    return _once(posts)


def _once(posts: list[Post]) -> list[Post]:
    """A page may show a post again in another kind of list, as the most helpful. Copies in one kind are posts."""
    first: dict[tuple[str | None, ...], Post] = {}
    kept = []
    for post in posts:
        twin = first.setdefault(
            tuple(node.text.strip() if node else None for node in (post.author, post.date, *post.texts)), post
        )
        if twin is post or not post.date or not post.author or _is_in_same_list(post, twin):
            kept.append(post)
    return kept


def _is_in_same_list(one: Post, other: Post) -> bool:
    ours, theirs = ({node.style.kind for node in post.region.root.ancestors()} for post in (one, other))
    return ours <= theirs or theirs <= ours


def _ranked(view: View) -> list[Thread]:
    ranked: list[tuple[float, int, Thread]] = []
    effort, most = EFFORT * len(view.texts), 0
    dates = [text.start for text in view.texts if text.is_date and not is_other_event(view, text)]
    for regions in sorted(repeats_in(view), key=lambda regions: -_dated(regions, dates)):
        size = sum(region.end - region.start for region in regions)
        # Once a thread is found, a smaller repeat must bring dates of its own.
        is_needless = len(regions) < most and 2 * _dated(regions, dates) <= len(regions)
        if is_needless or (most and not any(view.dates[r.end] > view.dates[r.start] for r in regions)):
            continue
        if size <= effort and len(ranked) < MOST_THREADS and looks.may_be_posts(view, regions):
            effort -= size
            thread = thread_of(view, regions)
            if worth := looks.worth(view, thread):
                ranked.append((worth, size, thread))
                posts = [post for post in thread.posts if post.texts and post.date and post.author]
                if worth >= looks.CONVINCING * len(regions) and len(posts) >= 0.9 * len(regions):
                    known = {text.start for post in posts for text in (post.date, *post.texts) if text}
                    most, dates = max(most, len(posts)), [date for date in dates if date not in known]
    return [thread for *_, thread in sorted(ranked, key=lambda each: each[:2], reverse=True)]


def _dated(regions: list[Region], dates: list[int]) -> int:
    return sum(bisect_left(dates, region.start) < bisect_left(dates, region.end) for region in regions)


def _joined(posts: list[Post], others: list[Post]) -> list[Post]:
    """Adds those of another repeat that are new, and are replies to the posts, their parents, or of their kind."""
    heads = {node for post in posts for node in (post.date, post.author) if node}
    bodies = {text: post for post in posts for text in post.texts}
    kinds = {_kinds(post) for post in posts}
    covered = {number for post in posts for number in range(post.region.start, post.region.end)}
    new = []
    for other in others:
        region = other.region
        if not other.author or heads.intersection((other.date, other.author)) or not heads.isdisjoint(other.texts):
            continue
        is_named = bool(cues_around(region.root, 1) & POST)
        if any(text in bodies for text in (other.author, *other.texts)):
            continue
        is_nested = not covered.isdisjoint(range(region.start - is_named, region.end + is_named))
        if _kinds(other) in kinds or (is_nested and other.date):
            new.append(other)
    return sorted((*posts, *new), key=lambda post: post.texts[0].start) if new else posts


def _kinds(post: Post) -> tuple[str | None, ...]:
    return tuple(map(_kind, (post.body[0], post.author, post.date)))


def _kind(node: Node | None) -> str | None:
    """That of the nearest element around a node that has a class."""
    near = zip(node.ancestors(), range(3), strict=False) if node else ()
    return next((each.style.kind for each, _ in near if each.style.names), None)


def _opening(view: View, posts: list[Post]) -> Post | None:
    """A post above the rest, in a template of its own that shares parts with theirs. A blog's article is none."""
    body, author, date = _kinds(posts[0])
    start = min(post.region.start for post in posts[:2])
    above = [node for node in view.parents if node.start < node.end <= start]
    for node in reversed(above):
        if node.style.kind == body and not cues_around(node, 3) & ASIDE:
            for box in takewhile(lambda box: box.end <= start, node.ancestors()):
                beside = (*view.texts[box.start : node.start], *view.texts[node.end : box.end])
                if view.has_date(box) and set(map(_kind, beside)) & {author, date} - {None}:
                    post = thread_of(view, [Region([box], box)]).posts[0]
                    post.body, post.texts = node.children, view.shown(node)
                    if post.texts and post.date:
                        return post
                    break
    boxes = [node for node in above if view.has_date(node) and cues_of(node) & (OPENING | ASIDE) == OPENING]
    for box in sorted(boxes, key=view.size, reverse=True)[:OPENINGS_TRIED]:
        post = thread_of(view, [Region([box], box)]).posts[0]
        if post.texts and post.date and post.author and post.own > looks.HEADLINE:
            shared = sum(
                ours is not None and ours == theirs
                for ours, theirs in zip(_kinds(post), (body, author, date), strict=True)
            )
            if shared >= 2 or any("question" in name for name in box.style.names):
                return post
    return None
