"""Finds the field that is a post's title: a short line above its text, set apart by its type or its markup."""

from itertools import islice

from simlib.extract.records.alignment import Field
from simlib.extract.records.dom import Dom, Node
from simlib.extract.records.hints import AUTHOR, DETAIL, QUOTE, RATING, TITLE, hints_near, node_hints
from simlib.extract.records.repeats import Region

MAX_TITLE = 200  # bytes
MAX_BESIDE = 25  # bytes on its line; more make it a stressed word in a sentence
LABEL = 9  # bytes; a link to a post is often its place in the thread, in two or three Han characters
SUBJECT = 10  # characters at the end of a subject, after any "Re:"
SAMPLE = 12  # records


def find_title_field(dom: Dom, leaves: list[Field], named: set[Node], are_rated: bool) -> Field | None:
    scored = [(_score_title(dom, field, named, are_rated), -number, field) for number, field in enumerate(leaves)]
    score, _, field = max(scored, default=(0.0, 0, None))
    return field if score > 0 else None


def _score_title(dom: Dom, field: Field, named: set[Node], are_rated: bool) -> float:
    some = list(field.nodes.items())[:SAMPLE]
    record, first = some[0]
    region = field.regions[record]
    if first in named or first.is_date or first.hiding > region.root.hiding or first.end == region.end:
        return 0.0
    is_marked = _is_marked(dom, first)
    is_set_apart = is_marked or first.is_bold or first.font > 1.1 * region.root.font
    if not is_set_apart and not (are_rated and _heads_a_review(dom, first, region, named)):
        return 0.0
    hints = hints_near(first, 0 if is_marked else 2) & ~node_hints(region.root)
    is_other_field = hints & (AUTHOR | DETAIL | (RATING if are_rated else QUOTE))
    if is_other_field or (not is_marked and _shares_line(dom, first, named)):
        return 0.0
    texts = [node.text.strip() for _, node in some]
    words = [text for text in texts if 2 * sum(map(str.isalpha, text)) > len(text) and text[-1] not in ":："]
    if 2 * len(words) <= len(texts) or max(dom.size(node) for _, node in some) > MAX_TITLE:
        return 0.0
    if not are_rated and all(node.link is not None and dom.size(node) <= LABEL for _, node in some):
        return 0.0
    variety = len(set(texts)) / len(texts)
    # A forum repeats the thread's subject over each post, which is also the page's title.
    if variety <= 0.5 and not (is_marked and " ".join(texts[-1].split())[-SUBJECT:] in dom.title):
        return 0.0
    following = ((node, text) for n, node in some for text in dom.texts[node.end : field.regions[n].end])
    is_followed = any(dom.size(text) > dom.size(node) for node, text in following)
    return field.coverage + variety + is_marked + is_set_apart if is_followed or is_marked else 0.0


def _is_marked(dom: Dom, text: Node) -> bool:
    """Return whether it is in a heading, other than one that is a byline."""
    for node in islice(text.ancestors(), 3):
        if node_hints(node) & (AUTHOR | DETAIL) and not node_hints(node) & TITLE:
            break
        if node_hints(node) & TITLE or node.element.get("itemprop") == "name":
            return not dom.has_date(node) and not node_hints(node) & DETAIL
        if node.style.is_block:
            break
    return False


def _heads_a_review(dom: Dom, text: Node, region: Region, named: set[Node]) -> bool:
    """With no style to go by: an element of its own, with nothing but the rating and date between it and the text."""
    longest = max(dom.texts[text.end : region.end], key=dom.size)
    between = [other for other in dom.texts[text.end : longest.start] if other not in named and dom.size(other) > 3]
    if between or not text.parent or not longest.parent or text.parent.style.kind == longest.parent.style.kind:
        return False
    block = next((node for node in text.ancestors() if node.end - node.start > 3 or node.holds(longest)), text)
    is_in_byline = not block.holds(longest) and not named.isdisjoint(dom.texts[block.start : block.end])
    # What follows a name is more often where its writer lives.
    is_after_name = dom.texts[text.start - 1] in named and not dom.texts[text.start - 1].is_date and text.link is None
    return not is_in_byline and not is_after_name and bool(text.parent.style.names or text.link is not None)


def _shares_line(dom: Dom, text: Node, named: set[Node]) -> bool:
    beside = (*dom.texts[max(text.start - 1, 0) : text.start], *dom.texts[text.end : text.end + 1])
    return any(other.line == text.line and other not in named and dom.size(other) > MAX_BESIDE for other in beside)
