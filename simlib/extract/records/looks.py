"""Tells comments from the other repeats of a page, such as menus and teasers, by their looks and content."""

import re
from statistics import fmean, median, pstdev

from simlib.extract.records.cues import ASIDE, POST, RATING, THREAD, cues_around, cues_of
from simlib.extract.records.moments import written_in
from simlib.extract.records.naming import Post, Thread
from simlib.extract.records.repeats import Region
from simlib.extract.records.vision import PAGE_WIDTH, Node, View

ENOUGH = 3.0  # evidence: a date and a clear author, or either with markup that speaks of comments
NARROW = 0.27 * PAGE_WIDTH  # a sidebar or a card
FULL_POST = 200  # bytes; more says no more about whether it is a post
SAMPLE = 20  # records
CUT_SHORT = re.compile(r"(?:\.\.\.|…)\W{0,2}$")
HEADLINE = 24  # bytes; names and buttons are shorter
TO_A_POST = re.compile(r"#.|[?&/](?:p|pid|posts?|comments?|reviews?)[=/-]|/post-?\d|^javascript:")


def may_be_posts(view: View, regions: list[Region]) -> bool:
    """The quick test, before fields are aligned."""
    size, linked, _ = (
        sum(sums[r.end] - sums[r.start] for r in regions) for sums in (view.sizes, view.linked, view.dates)
    )
    if size - linked < 0.1 * size or all(region.end - region.start < 2 for region in regions):
        return False
    if 2 * sum(view.dates[region.end] > view.dates[region.start] for region in regions) >= len(regions):
        return True
    root = regions[0].root
    if cues_around(root, 2) & (POST | THREAD) and root.end - root.start < 100:
        return True
    return root.end - root.start < 30 and any(cues_of(node) & (POST | RATING) for node in root.walk())


def worth(view: View, thread: Thread) -> float:
    """How much of a discussion a repeat is; 0 if it is none."""
    posts = whole_posts(thread)
    if not posts or (sureness := evidence(view, thread, posts)) < ENOUGH:
        return 0.0
    sizes = (min(sum(map(view.size, post.texts)), FULL_POST) for post in posts)
    return sureness * sum(1 + size / FULL_POST for size in sizes) * (len(posts) / len(thread.posts)) ** 0.5


def whole_posts(thread: Thread) -> list[Post]:
    """An advertisement or a form may share the posts' template, but has no date where they have."""
    posts = [post for post in thread.posts if post.texts]
    dated = [post for post in posts if post.date or (post.author and post.rating)]
    return dated if 2 * len(dated) >= len(posts) else [post for post in posts if post.author or post.rating]


def evidence(view: View, thread: Thread, posts: list[Post]) -> float:
    some = posts[:SAMPLE]
    root = some[0].region.root
    dates = [written_in(post.date.text.strip()) for post in some if post.date]
    cues = cues_around(root, 3) | cues_around(some[0].texts[0], 3)
    score = 1.5 * len(dates) / len(some) + min(thread.author_sureness, 4) / 2
    score += 0.5 * fmean(bool(date and (date.clock["hour"] or date.is_relative)) for date in dates or [None])
    score += 1.5 * bool(cues & POST) or 0.5 * bool(cues & THREAD)
    score += 1.5 * fmean(post.rating is not None for post in some)
    if len(thread.posts) == 1:
        score -= 2 + 3 * _is_article(view, some[0])
    return score - _against(view, some, bool(cues & POST))


def _against(view: View, posts: list[Post], is_named: bool) -> float:
    first = posts[0]
    root = first.region.root
    sizes = [sum(map(view.size, post.texts)) for post in posts]
    linked = [sum(view.size(text) for text in post.texts if text.link is not None) for post in posts]
    doubt = 4 * (median(link / size for link, size in zip(linked, sizes, strict=True)) > 0.7)
    doubt += 4 * (len({_leads_to(view, post) for post in posts} - {None}) > 0.6 * len(posts))
    doubt += 2 * (fmean(bool(CUT_SHORT.search(post.texts[-1].text.rstrip()[-6:])) for post in posts) > 0.5)
    doubt += 2 * bool(cues_around(root, 4) & ASIDE and not is_named) + 2 * _is_in_margin(root)
    doubt += 4 * all(map(_is_embedded, posts))
    if len(posts) > 1 and not is_named:
        doubt += root.style.is_block and root.width < NARROW
        doubt += len(posts) > 3 and pstdev(sizes) < 0.2 * fmean(sizes)
        doubt += 2 * (max(sizes) < HEADLINE)
    return doubt


def _leads_to(view: View, post: Post) -> str | None:
    """The other page that a record is a teaser for: where a headline above its text links to."""
    for text in view.texts[post.region.start : post.texts[0].end]:
        if text.link is None or text is post.author or text.is_date or text.hiding > post.region.root.hiding:
            continue
        is_headline = text is post.title or (view.size(text) >= HEADLINE and text.is_bold)
        if is_headline and not TO_A_POST.search(address := text.link.get("href") or "") and not post.rating:
            return address
    return None


def _is_in_margin(root: Node) -> bool:
    return any(node.tag in ("aside", "nav") for node in root.ancestors()) or (
        root.style.is_block and root.width < NARROW and root.x > PAGE_WIDTH / 2
    )


def _is_embedded(post: Post) -> bool:
    """Whether it is a post from elsewhere that an article shows."""
    return post.date is not None and any(node.tag in ("blockquote", "figure") for node in post.date.ancestors())


def _is_article(view: View, post: Post) -> bool:
    return any(node.tag == "h1" for top in post.region.nodes for node in top.walk())
