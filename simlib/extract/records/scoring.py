"""Tells comments from the other repeats of a page, such as menus and teasers, by their appearance and content."""

import re
from itertools import islice
from math import sqrt

from simlib.extract.layout import HEADINGS
from simlib.extract.records.bylines import PROFILE
from simlib.extract.records.dates import match_date
from simlib.extract.records.dom import PAGE_WIDTH, Dom, Node
from simlib.extract.records.hints import ASIDE, AUTHOR, POST, RATING, THREAD, hints_near, node_hints
from simlib.extract.records.labelling import Post, Thread
from simlib.extract.records.repeats import Region
from simlib.extract.records.titles import LABEL
from simlib.extract.records.truncation import ELLIPSIS

MIN_EVIDENCE = 3.0  # evidence: a date and a clear author, or either with markup that speaks of comments
CONVINCING = 8.0  # the score for each record, with which a repeat's parts need not be tried
CLEAR_AUTHOR = 2.5
NARROW = 0.27 * PAGE_WIDTH  # a sidebar or a card
FULL_POST = 200  # bytes; more says no more about whether it is a post
HEADLINE = 24  # bytes; names and buttons are shorter
SAMPLE = 20  # records
FIRST_FLOOR = re.compile(r"#1|1 ?[#楼樓]|[楼樓]主")
TO_ANSWER = re.compile(r"quote|reply", re.IGNORECASE)


def may_be_posts(dom: Dom, regions: list[Region]) -> bool:
    """Return whether a repeat is worth aligning. This is the quick test, which needs no fields."""
    size, linked = (sum(sums[r.end] - sums[r.start] for r in regions) for sums in (dom.sizes, dom.linked))
    if size - linked < 0.1 * size or all(region.end - region.start < 2 for region in regions):
        return False
    if 2 * sum(dom.dates[region.end] > dom.dates[region.start] for region in regions) >= len(regions):
        return True
    root = regions[0].root
    if size < HEADLINE * len(regions) or root.end - root.start > 60:
        return False
    is_named = bool(hints_near(root, 2) & (POST | THREAD))
    return is_named or any(node_hints(node) & (POST | RATING) for node in root.walk())


def score_thread(dom: Dom, thread: Thread) -> float:
    """Score how much a repeat looks like a discussion. The score is 0 if it is none."""
    posts = complete_posts(thread)
    if not posts or (confidence := score_evidence(dom, thread, posts)) < MIN_EVIDENCE:
        return 0.0
    words = sum(sqrt(min(post.own + 1, FULL_POST) / FULL_POST) for post in posts)
    return confidence**2 * words * sqrt(len(posts) / len(thread.posts))


def complete_posts(thread: Thread) -> list[Post]:
    """Return those of a thread's posts that are complete.

    An advertisement or a form may share the posts' template, but has no date where they have.
    """
    posts = [post for post in thread.posts if post.texts]
    dated = [post for post in posts if post.date or (post.author and post.rating)]
    return dated if 2 * len(dated) >= len(posts) else [post for post in posts if post.author or post.rating]


def score_evidence(dom: Dom, thread: Thread, posts: list[Post]) -> float:
    """Score the signs that these are posts: dates, authors, ratings and markup, less the signs that they are not."""
    some = posts[:SAMPLE]
    root = some[0].region.root
    if _are_teasers(dom, some) or all(map(_is_embedded, some)) or not any(post.own for post in some):
        return 0.0
    if len(posts) == 1 and not _stands_alone(dom, thread):
        return 0.0
    dates = [match_date(post.date.text.strip()) for post in some if post.date]
    hints = hints_near(root, 3) | hints_near(some[0].texts[0], 3)
    rated = sum(post.rating is not None for post in some) / len(some)
    score = 1.5 * len(dates) / len(some) + min(thread.author_confidence, 4) / 2 + 1.5 * rated
    score += 0.5 * sum(bool(date and (date.clock["hour"] or date.is_relative)) for date in dates) / len(some)
    score += 1.5 * bool(hints & POST) or 0.5 * bool(hints & THREAD)
    if len(posts) > 2:
        score += 0.5 + 0.5 * (2 * sum(_size(dom, post) for post in posts) > dom.sizes[-1] - dom.linked[-1])
    if not dates and not rated:
        # A list's items may open in bold too, so the markup must call that a name.
        score -= 0.5 + 2 * (max(_size(dom, post) for post in some) < 2 * HEADLINE or not _is_named(some[0].author))
    return score - _penalty(dom, some, bool(hints & POST))


def _is_named(author: Node | None) -> bool:
    if author is None:
        return False
    address = author.link.get("href", "") if author.link is not None else ""
    return bool(hints_near(author, 3) & AUTHOR or PROFILE.search(address))


def _size(dom: Dom, post: Post) -> int:
    return sum(map(dom.size, post.texts))


def _penalty(dom: Dom, posts: list[Post], is_named: bool) -> float:
    root = posts[0].region.root
    sizes = sorted(_size(dom, post) for post in posts)
    doubt = 2.0 * (2 * sum(bool(ELLIPSIS.search(post.texts[-1].text.rstrip()[-6:])) for post in posts) > len(posts))
    doubt += 2 * _is_in_margin(dom, root, is_named)
    if not is_named:
        doubt += root.style.is_block and root.width < NARROW
        doubt += len(posts) > 3 and sizes[0] > 0.6 * sizes[-1]
        doubt += 2 * (sizes[-1] < HEADLINE) + (not any(post.author or post.rating for post in posts))
        # Two halves of a page may look alike, and each have a date.
        doubt += len(posts) == 2 and any(map(_has_headline, posts))
        doubt += 1.5 * (len(posts) <= 3 and any(_has_menu(dom, post) for post in posts))
    return doubt


def _are_teasers(dom: Dom, posts: list[Post]) -> bool:
    """Return whether each leads to a page of its own, by a headline or by its whole text."""
    links = [link for post in posts if (link := _find_teaser_link(dom, post))]
    # A forum's posts may each link to themselves, but under one subject.
    subjects = {text.strip()[-HEADLINE:].removeprefix("Re: ") for _, text in links}
    distinct = min(len({address for address, _ in links}), len(subjects))
    return len(links) > 0.6 * len(posts) and 2 * distinct >= len(links) and distinct >= min(2, len(posts))


def _find_teaser_link(dom: Dom, post: Post) -> tuple[str, str] | None:
    is_all_link = sum(dom.size(text) for text in post.texts if text.link is not None) > 0.7 * _size(dom, post)
    first = post.texts[0]
    for text in (*dom.texts[post.region.start : first.end], *(post.texts if is_all_link else ())):
        if text.link is None or text.is_date or text.hiding > post.region.root.hiding:
            continue
        address = text.link.get("href") or ""
        is_heading = any(node.tag in HEADINGS for node in islice(text.ancestors(), 3))
        is_name = dom.size(text) < 1.5 * HEADLINE and (post.date or not is_heading)
        if (text is post.author and is_name) or (PROFILE.search(address) and dom.size(text) < HEADLINE):
            continue
        stands_out = dom.size(text) >= HEADLINE and (text.is_bold or _is_alone(dom, text))
        is_headline = dom.size(text) > LABEL and (text is post.title or is_heading or stands_out)
        is_here = address.startswith(("#", "javascript:")) or address.partition("#")[2] in dom.anchors
        leads_away = is_headline and not is_here and not (post.rating and post.date)
        if leads_away or (is_all_link and text.start >= first.start):
            return address, text.text
    return None


def _is_alone(dom: Dom, text: Node) -> bool:
    is_address = text.text.lstrip().startswith(("http", "www."))
    return not is_address and all(other.line != text.line for other in dom.texts[text.end : text.end + 1])


def _is_in_margin(dom: Dom, root: Node, is_named: bool) -> bool:
    if root.style.is_block and root.width < NARROW and root.x > PAGE_WIDTH / 2:
        return True
    # A wrapper of most of the page may be named for the sidebar that it has.
    around = [node for node in (root, *root.ancestors()) if 2 * dom.size(node) < dom.sizes[-1]]
    return any(node.tag == "nav" or (not is_named and node_hints(node) & ASIDE) for node in around)


def _is_embedded(post: Post) -> bool:
    """Return whether it is a post from elsewhere that an article shows."""
    above = post.date.ancestors() if post.date and not post.rating and not node_hints(post.region.root) & POST else ()
    return any(node.tag in ("blockquote", "figure") for node in above)


def _has_menu(dom: Dom, post: Post) -> bool:
    labels = sum(dom.size(text) < HEADLINE and text.link is not None for text in post.texts)
    return labels > max(10, 0.3 * len(post.texts))


def _has_headline(post: Post) -> bool:
    return any(node.tag == "h1" for top in post.region.nodes for node in top.walk())


def _stands_alone(dom: Dom, thread: Thread) -> bool:
    """Return whether one post with none like it is a comment, or a thread that nobody answered, and not an article."""
    post = thread.posts[0]
    if len(thread.posts) > 1 or thread.author_confidence < CLEAR_AUTHOR or not post.date or _has_headline(post):
        return False
    root = post.region.root
    if node_hints(root) & POST:
        # A page's own article may be called a review, but nothing much comes before it.
        before = dom.sizes[root.start] - dom.linked[root.start]
        follows_article = before > FULL_POST and not node_hints(root) & THREAD
        return root.start > 0 and (dom.size(root) < 10 * FULL_POST or follows_article)
    texts = dom.texts[root.start : root.end]
    if any(FIRST_FLOOR.fullmatch(text.text.strip()) and text not in post.texts for text in texts):
        return True
    links = (node.element.get("href", "") for node in root.walk() if node.tag == "a")
    return any(TO_ANSWER.search(link) and "replytocom" not in link for link in links)
