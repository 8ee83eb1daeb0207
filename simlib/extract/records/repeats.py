"""Finds the repeated substructures of a page: among siblings, and at any depth around dates that look alike."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from simlib.extract.records.dom import TEXT, Dom, Node
from simlib.extract.records.hints import POST, THREAD, node_hints
from simlib.extract.records.tree_similarity import are_alike, tag_sequence

MAX_TEMPLATES = 12  # among one node's children; the rest are compared with none
ONE_TEMPLATE = 0.65  # of the parts around like dates
MAX_SIBLINGS = 12  # siblings in one record
DATE_CONTEXT = 3  # ancestors that make two dates alike
MAX_LONE_POST = 400  # texts


class Region(Struct, frozen=True, eq=False):
    """The siblings that make up what may be a record."""

    nodes: list[Node]
    root: Node
    """The one of them by which it was found."""

    @property
    def start(self) -> int:
        return self.nodes[0].start

    @property
    def end(self) -> int:
        return self.nodes[-1].end


def find_repeats(dom: Dom) -> Iterator[list[Region]]:
    """Yield each candidate list of records. A list is in the page's order, and its regions don't overlap."""
    seen = set()
    for roots in (*_around_dates(dom), *_among_siblings(dom), *_named_as_posts(dom)):
        for regions in (_add_siblings(roots), [Region([root], root) for root in roots]):
            if regions and (key := tuple((region.start, region.end) for region in regions)) not in seen:
                seen.add(key)
                yield regions


def _among_siblings(dom: Dom) -> Iterator[list[Node]]:
    for parent in dom.parents:
        if len(parent.children) > 1 and parent.end - parent.start >= 4:
            # A post has a text and at least a name or a date.
            children = [child for child in parent.children if child.end - child.start > 1]
            if len(children) > 1 and _may_hold_posts(dom, parent):
                yield from _group_by_template(children)


def _may_hold_posts(dom: Dom, node: Node) -> bool:
    return 10 * (dom.linked[node.end] - dom.linked[node.start]) < 9 * dom.size(node)


def _group_by_template(nodes: list[Node]) -> list[list[Node]]:
    groups: list[list[Node]] = []
    for node in nodes:
        for group in groups:
            if group[0].tag == node.tag and any(_match(node, other) for other in (group[0], group[-1])):
                group.append(node)
                break
        else:
            if len(groups) < MAX_TEMPLATES:
                groups.append([node])
    return [group for group in groups if len(group) > 1]


def _match(one: Node, other: Node) -> bool:
    return are_alike(tag_sequence(one), tag_sequence(other))


def _around_dates(dom: Dom) -> Iterator[list[Node]]:
    """Replies nest and lists are cut in parts, so that posts need not be siblings. Their dates still sit alike."""
    alike: dict[tuple[str, ...], list[Node]] = defaultdict(list)
    for text in dom.texts:
        if text.is_date:
            context = zip(text.ancestors(), range(DATE_CONTEXT), strict=False)
            dates = alike[tuple(node.style.kind if level < 2 else node.tag for node, level in context)]
            if not dates or dates[-1].line != text.line:
                dates.append(text)
    for roots in alike.values():
        if len(roots) > 1:
            roots = _widen(roots)
            groups = _group_by_template(roots)
            if any(len(group) >= ONE_TEMPLATE * len(roots) for group in groups):
                yield roots
            else:  # Each post has two dates that look alike.
                yield from map(_widen, groups)
                yield from [roots] * (len(roots) == 2 and roots[0].style.kind == roots[1].style.kind)


def _widen(nodes: list[Node]) -> list[Node]:
    """Climb from the nodes to their highest ancestors that don't overlap."""
    while True:
        parents = [node.parent for node in nodes if node.parent]
        if len(parents) < len(nodes) or any(one.end > other.start for one, other in pairwise(parents)):
            return nodes
        nodes = parents


def _named_as_posts(dom: Dom) -> Iterator[list[Node]]:
    """A page's only comment repeats nothing, so the markup must say what it is."""
    for node in dom.parents:
        if 2 < node.end - node.start <= MAX_LONE_POST and dom.has_date(node) and node_hints(node) & (POST | THREAD):
            yield [node]


def _add_siblings(roots: list[Node]) -> list[Region]:
    """Each root with the siblings that belong to it: those before it that all have, and the rest up to the next."""
    if len(roots) < 2:
        return []
    before = [_free_siblings(root, -1, other) for root, other in zip(roots, [None, *roots], strict=False)]
    after = [_free_siblings(root, 1, other) for root, other in zip(roots, [*roots[1:], None], strict=True)]
    lead = 0
    while all(len(nodes) > lead for nodes in before) and _lead_alike([nodes[lead] for nodes in before]):
        lead += 1
    for number, (root, following) in enumerate(pairwise(roots)):
        if lead and root.parent is following.parent:
            after[number] = [node for node in after[number] if node.index < following.index - lead]
    # Nothing marks the end of the last, so it takes only what the others have.
    kinds = {node.style.kind for nodes in after[:-1] for node in nodes}
    longest = max(map(len, after[:-1]))
    if roots[-1].parent is roots[-2].parent:
        last = after[-1][: MAX_SIBLINGS if kinds & {"p", TEXT} else longest]
        after[-1] = last[: next((n for n, node in enumerate(last) if node.style.kind not in kinds), len(last))]
    regions = [Region([*b[:lead][::-1], root, *a], root) for b, root, a in zip(before, roots, after, strict=True)]
    grown = sum(any(node.end > node.start for node in each.nodes if node is not each.root) for each in regions)
    return regions if 2 * grown >= len(roots) else []


def _free_siblings(root: Node, step: int, neighbour: Node | None) -> list[Node]:
    """The siblings on one side, nearest first, up to the one that holds the neighbouring root."""
    siblings = root.parent.children if root.parent else []
    free: list[Node] = []
    for index in range(root.index + step, root.index + step * (MAX_SIBLINGS + 1), step):
        if not 0 <= index < len(siblings):
            break
        if neighbour and siblings[index].holds(neighbour):
            holds_reply = step > 0 and neighbour.parent is not root.parent
            own = _before_replies(siblings[index], neighbour) if holds_reply else None
            return [*free, own] if own else free
        free.append(siblings[index])
    return free


def _before_replies(node: Node, reply: Node) -> Node | None:
    """Where a post's text and its replies share an element, a copy of that without the replies."""
    own = [child for child in node.children if child.end <= reply.start and child is not reply]
    return replace(node, children=own, end=own[-1].end, shape=None) if own and own[-1].end > node.start else None


def _lead_alike(nodes: list[Node]) -> bool:
    first, *others = nodes
    alike = (other for other in others[:3] if other.style.kind == first.style.kind)
    return any((first.end > first.start) == (other.end > other.start) and _match(first, other) for other in alike)
