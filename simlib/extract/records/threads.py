"""Chooses a page's thread among its repeats, and adds the replies and the opening post that are laid out otherwise."""

from bisect import bisect_left
from itertools import islice, takewhile

from simlib.extract.records import scoring
from simlib.extract.records.bylines import is_other_event
from simlib.extract.records.dom import Dom, Node
from simlib.extract.records.hints import ASIDE, OPENING, POST, hints_near, node_hints
from simlib.extract.records.labelling import Post, Thread, label_thread
from simlib.extract.records.repeats import Region, find_repeats

# Repeats lie within repeats. This many times the page's texts may be aligned, which real pages stay far below.
MAX_EFFORT = 20
MAX_THREADS = 20  # that are kept, to be joined; a page has a few templates for posts
OPENINGS_TRIED = 2


def find_posts(dom: Dom) -> list[Post]:
    """Return the posts of a page's thread, in the page's order."""
    if not (threads := _rank_threads(dom)):
        return []
    posts = scoring.complete_posts(threads[0])
    for thread in threads[1:]:
        posts = _join(posts, scoring.complete_posts(thread))
    if opening := _find_opening_post(dom, posts):
        posts.insert(0, opening)
    return _drop_duplicates(posts)


def _drop_duplicates(posts: list[Post]) -> list[Post]:
    """A page may show a post again in another kind of list, as the most helpful. Copies in one kind are posts."""
    first: dict[tuple[str | None, ...], Post] = {}
    kept = []
    for post in posts:
        key = tuple(node.text.strip() if node else None for node in (post.author, post.date, *post.texts))
        twin = first.setdefault(key, post)
        if twin is post or not post.date or not post.author or _is_in_same_list(post, twin):
            kept.append(post)
    return kept


def _is_in_same_list(one: Post, other: Post) -> bool:
    ours, theirs = ({node.style.kind for node in post.region.root.ancestors()} for post in (one, other))
    return ours <= theirs or theirs <= ours


def _rank_threads(dom: Dom) -> list[Thread]:
    ranked: list[tuple[float, int, Thread]] = []
    effort, most = MAX_EFFORT * len(dom.texts), 0
    dates = [text.start for text in dom.texts if text.is_date and not is_other_event(dom, text)]
    for regions in sorted(find_repeats(dom), key=lambda regions: -_count_dated(regions, dates)):
        size = sum(region.end - region.start for region in regions)
        # Once a thread is found, a smaller repeat must bring dates of its own.
        is_needless = len(regions) < most and 2 * _count_dated(regions, dates) <= len(regions)
        if is_needless or (most and not any(dom.dates[r.end] > dom.dates[r.start] for r in regions)):
            continue
        if size <= effort and len(ranked) < MAX_THREADS and scoring.may_be_posts(dom, regions):
            effort -= size
            thread = label_thread(dom, regions)
            if score := scoring.score_thread(dom, thread):
                ranked.append((score, size, thread))
                posts = [post for post in thread.posts if post.texts and post.date and post.author]
                if score >= scoring.CONVINCING * len(regions) and len(posts) >= 0.9 * len(regions):
                    known = {text.start for post in posts for text in (post.date, *post.texts) if text}
                    most, dates = max(most, len(posts)), [date for date in dates if date not in known]
    return [thread for *_, thread in sorted(ranked, key=lambda each: each[:2], reverse=True)]


def _count_dated(regions: list[Region], dates: list[int]) -> int:
    return sum(bisect_left(dates, region.start) < bisect_left(dates, region.end) for region in regions)


def _join(posts: list[Post], others: list[Post]) -> list[Post]:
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
        is_named = bool(hints_near(region.root, 1) & POST)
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
    near = islice(node.ancestors(), 3) if node else ()
    return next((each.style.kind for each in near if each.style.names), None)


def _find_opening_post(dom: Dom, posts: list[Post]) -> Post | None:
    """A post above the rest, in a template of its own that shares parts with theirs. A blog's article is none."""
    body, author, date = _kinds(posts[0])
    start = min(post.region.start for post in posts[:2])
    above = [node for node in dom.parents if node.start < node.end <= start]
    for node in reversed(above):
        if node.style.kind == body and not hints_near(node, 3) & ASIDE:
            for box in takewhile(lambda box: box.end <= start, node.ancestors()):
                beside = (*dom.texts[box.start : node.start], *dom.texts[node.end : box.end])
                if dom.has_date(box) and set(map(_kind, beside)) & {author, date} - {None}:
                    post = label_thread(dom, [Region([box], box)]).posts[0]
                    post.body, post.texts = node.children, dom.shown(node)
                    if post.texts and post.date:
                        return post
                    break
    boxes = [node for node in above if dom.has_date(node) and node_hints(node) & (OPENING | ASIDE) == OPENING]
    for box in sorted(boxes, key=dom.size, reverse=True)[:OPENINGS_TRIED]:
        post = label_thread(dom, [Region([box], box)]).posts[0]
        if post.texts and post.date and post.author and post.own > scoring.HEADLINE:
            pairs = zip(_kinds(post), (body, author, date), strict=True)
            shared = sum(ours is not None and ours == theirs for ours, theirs in pairs)
            if shared >= 2 or any("question" in name for name in box.style.names):
                return post
    return None
