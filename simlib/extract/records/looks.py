"""Tells comments from the other repeats of a page, such as menus and teasers, by their looks and content."""

import re
from itertools import islice
from math import sqrt

from simlib.extract.layout import HEADINGS
from simlib.extract.records.bylines import PROFILE
from simlib.extract.records.cues import ASIDE, AUTHOR, POST, RATING, THREAD, cues_around, cues_of
from simlib.extract.records.folds import CUT_SHORT
from simlib.extract.records.moments import written_in
from simlib.extract.records.naming import Post, Thread
from simlib.extract.records.repeats import Region
from simlib.extract.records.titles import LABEL
from simlib.extract.records.vision import PAGE_WIDTH, Node, View

ENOUGH = 3.0  # evidence: a date and a clear author, or either with markup that speaks of comments
CONVINCING = 8.0  # worth for each record, with which a repeat's parts need not be tried
CLEAR_AUTHOR = 2.5
NARROW = 0.27 * PAGE_WIDTH  # a sidebar or a card
FULL_POST = 200  # bytes; more says no more about whether it is a post
HEADLINE = 24  # bytes; names and buttons are shorter
SAMPLE = 20  # records
FIRST_FLOOR = re.compile(r"#1|1 ?[#楼樓]|[楼樓]主")
TO_ANSWER = re.compile(r"quote|reply", re.IGNORECASE)


def may_be_posts(view: View, regions: list[Region]) -> bool:
    """The quick test, before fields are aligned."""
    size, linked = (sum(sums[r.end] - sums[r.start] for r in regions) for sums in (view.sizes, view.linked))
    if size - linked < 0.1 * size or all(region.end - region.start < 2 for region in regions):
        return False
    if 2 * sum(view.dates[region.end] > view.dates[region.start] for region in regions) >= len(regions):
        return True
    root = regions[0].root
    if size < HEADLINE * len(regions) or root.end - root.start > 60:
        return False
    return bool(cues_around(root, 2) & (POST | THREAD)) or any(cues_of(node) & (POST | RATING) for node in root.walk())


def worth(view: View, thread: Thread) -> float:
    """How much of a discussion a repeat is; 0 if it is none."""
    posts = whole_posts(thread)
    if not posts or (sureness := evidence(view, thread, posts)) < ENOUGH:
        return 0.0
    words = sum(sqrt(min(post.own + 1, FULL_POST) / FULL_POST) for post in posts)
    return sureness**2 * words * sqrt(len(posts) / len(thread.posts))


def whole_posts(thread: Thread) -> list[Post]:
    """An advertisement or a form may share the posts' template, but has no date where they have."""
    posts = [post for post in thread.posts if post.texts]
    dated = [post for post in posts if post.date or (post.author and post.rating)]
    return dated if 2 * len(dated) >= len(posts) else [post for post in posts if post.author or post.rating]


def evidence(view: View, thread: Thread, posts: list[Post]) -> float:
    some = posts[:SAMPLE]
    root = some[0].region.root
    if (
        _are_teasers(view, some)
        or all(map(_is_embedded, some))
        or (len(posts) == 1 and not _stands_alone(view, thread))
    ):
        return 0.0
    if not any(post.own for post in some):
        return 0.0
    dates = [written_in(post.date.text.strip()) for post in some if post.date]
    cues = cues_around(root, 3) | cues_around(some[0].texts[0], 3)
    rated = sum(post.rating is not None for post in some) / len(some)
    score = 1.5 * len(dates) / len(some) + min(thread.author_sureness, 4) / 2 + 1.5 * rated
    score += 0.5 * sum(bool(date and (date.clock["hour"] or date.is_relative)) for date in dates) / len(some)
    score += 1.5 * bool(cues & POST) or 0.5 * bool(cues & THREAD)
    if len(posts) > 2:
        score += 0.5 + 0.5 * (2 * sum(_size(view, post) for post in posts) > view.sizes[-1] - view.linked[-1])
    if not dates and not rated:
        # A list's items may open in bold too, so the markup must call that a name.
        score -= 0.5 + 2 * (max(_size(view, post) for post in some) < 2 * HEADLINE or not _is_named(some[0].author))
    return score - _doubt(view, some, bool(cues & POST))


def _is_named(author: Node | None) -> bool:
    if author is None:
        return False
    return bool(
        cues_around(author, 3) & AUTHOR or (author.link is not None and PROFILE.search(author.link.get("href", "")))
    )


def _size(view: View, post: Post) -> int:
    return sum(map(view.size, post.texts))


def _doubt(view: View, posts: list[Post], is_named: bool) -> float:
    root = posts[0].region.root
    sizes = sorted(_size(view, post) for post in posts)
    doubt = 2.0 * (2 * sum(bool(CUT_SHORT.search(post.texts[-1].text.rstrip()[-6:])) for post in posts) > len(posts))
    doubt += 2 * _is_in_margin(view, root, is_named)
    if not is_named:
        doubt += root.style.is_block and root.width < NARROW
        doubt += len(posts) > 3 and sizes[0] > 0.6 * sizes[-1]
        doubt += 2 * (sizes[-1] < HEADLINE) + (not any(post.author or post.rating for post in posts))
        # Two halves of a page may look alike, and each have a date.
        doubt += len(posts) == 2 and any(map(_has_headline, posts))
        doubt += 1.5 * (len(posts) <= 3 and any(_has_menu(view, post) for post in posts))
    return doubt


def _are_teasers(view: View, posts: list[Post]) -> bool:
    """Whether each leads to a page of its own, by a headline or by its whole text."""
    links = [link for post in posts if (link := _lead(view, post))]
    # A forum's posts may each link to themselves, but under one subject.
    distinct = min(
        len({address for address, _ in links}),
        len({text.strip()[-HEADLINE:].removeprefix("Re: ") for _, text in links}),
    )
    return len(links) > 0.6 * len(posts) and 2 * distinct >= len(links) and distinct >= min(2, len(posts))


def _lead(view: View, post: Post) -> tuple[str, str] | None:
    is_all_link = sum(view.size(text) for text in post.texts if text.link is not None) > 0.7 * _size(view, post)
    first = post.texts[0]
    for text in (*view.texts[post.region.start : first.end], *(post.texts if is_all_link else ())):
        if text.link is None or text.is_date or text.hiding > post.region.root.hiding:
            continue
        address, is_heading = (
            text.link.get("href") or "",
            any(node.tag in HEADINGS for node in islice(text.ancestors(), 3)),
        )
        is_name = view.size(text) < 1.5 * HEADLINE and (post.date or not is_heading)
        if (text is post.author and is_name) or (PROFILE.search(address) and view.size(text) < HEADLINE):
            continue
        is_headline = view.size(text) > LABEL and (
            text is post.title
            or is_heading
            or (view.size(text) >= HEADLINE and (text.is_bold or _is_alone(view, text)))
        )
        is_here = address.startswith(("#", "javascript:")) or view.has_anchor(address.partition("#")[2])
        if (is_all_link and text.start >= first.start) or (
            is_headline and not is_here and not (post.rating and post.date)
        ):
            return address, text.text
    return None


def _is_alone(view: View, text: Node) -> bool:
    is_address = text.text.lstrip().startswith(("http", "www."))
    return not is_address and all(other.line != text.line for other in view.texts[text.end : text.end + 1])


def _is_in_margin(view: View, root: Node, is_named: bool) -> bool:
    if root.style.is_block and root.width < NARROW and root.x > PAGE_WIDTH / 2:
        return True
    # A wrapper of most of the page may be named for the sidebar that it has.
    around = [node for node in (root, *root.ancestors()) if 2 * view.size(node) < view.sizes[-1]]
    return any(node.tag == "nav" or (not is_named and cues_of(node) & ASIDE) for node in around)


def _is_embedded(post: Post) -> bool:
    """Whether it is a post from elsewhere that an article shows."""
    above = post.date.ancestors() if post.date and not post.rating and not cues_of(post.region.root) & POST else ()
    return any(node.tag in ("blockquote", "figure") for node in above)


def _has_menu(view: View, post: Post) -> bool:
    labels = sum(view.size(text) < HEADLINE and text.link is not None for text in post.texts)
    return labels > max(10, 0.3 * len(post.texts))


def _has_headline(post: Post) -> bool:
    return any(node.tag == "h1" for top in post.region.nodes for node in top.walk())


def _stands_alone(view: View, thread: Thread) -> bool:
    """Whether one post with none like it is a comment, or a thread that nobody answered, and not an article."""
    post = thread.posts[0]
    if len(thread.posts) > 1 or thread.author_sureness < CLEAR_AUTHOR or not post.date or _has_headline(post):
        return False
    root = post.region.root
    if cues_of(root) & POST:
        # A page's own article may be called a review, but nothing much comes before it.
        before = view.sizes[root.start] - view.linked[root.start]
        return root.start > 0 and (
            view.size(root) < 10 * FULL_POST or (before > FULL_POST and not cues_of(root) & THREAD)
        )
    if any(
        FIRST_FLOOR.fullmatch(text.text.strip()) and text not in post.texts
        for text in view.texts[root.start : root.end]
    ):
        return True
    links = (node.element.get("href", "") for node in root.walk() if node.tag == "a")
    return any(TO_ANSWER.search(link) and "replytocom" not in link for link in links)
