"""Finds the repeated substructures of a page: among siblings, and at any depth around dates that look alike."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from simlib.extract.records.cues import POST, THREAD, cues_of
from simlib.extract.records.shapes import are_alike, shape_of
from simlib.extract.records.vision import TEXT, Node, View

MAX_TEMPLATES = 12  # among one node's children; the rest are compared with none
ONE_TEMPLATE = 0.65  # of the parts around like dates
LONGEST_SPAN = 12  # siblings in one record
DATE_CONTEXT = 3  # ancestors that make two dates alike
LONGEST_LONE_POST = 400  # texts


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


def repeats_in(view: View) -> Iterator[list[Region]]:
    """Each is in the page's order, and its regions don't overlap."""
    seen = set()
    for roots in (*_around_dates(view), *_among_siblings(view), *_named_as_posts(view)):
        for regions in (_spanning(roots), [Region([root], root) for root in roots]):
            if regions and (key := tuple((region.start, region.end) for region in regions)) not in seen:
                seen.add(key)
                yield regions


def _among_siblings(view: View) -> Iterator[list[Node]]:
    for parent in view.parents:
        if len(parent.children) > 1 and parent.end - parent.start >= 4:
            # A post has a text and at least a name or a date.
            children = [child for child in parent.children if child.end - child.start > 1]
            if len(children) > 1 and _may_hold_posts(view, parent):
                yield from _by_template(children)


def _may_hold_posts(view: View, node: Node) -> bool:
    return 10 * (view.linked[node.end] - view.linked[node.start]) < 9 * view.size(node)


def _by_template(nodes: list[Node]) -> list[list[Node]]:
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
    return are_alike(shape_of(one), shape_of(other))


def _around_dates(view: View) -> Iterator[list[Node]]:
    """Replies nest and lists are cut in parts, so that posts need not be siblings. Their dates still sit alike."""
    alike: dict[tuple[str, ...], list[Node]] = defaultdict(list)
    for text in view.texts:
        if text.is_date:
            context = zip(text.ancestors(), range(DATE_CONTEXT), strict=False)
            dates = alike[tuple(node.style.kind if level < 2 else node.tag for node, level in context)]
            if not dates or dates[-1].line != text.line:
                dates.append(text)
    for roots in alike.values():
        if len(roots) > 1:
            roots = _widened(roots)
            groups = _by_template(roots)
            if any(len(group) >= ONE_TEMPLATE * len(roots) for group in groups):
                yield roots
            else:  # Each post has two dates that look alike.
                yield from map(_widened, groups)
                yield from [roots] * (len(roots) == 2 and roots[0].style.kind == roots[1].style.kind)


def _widened(nodes: list[Node]) -> list[Node]:
    while (parents := _apart(nodes)) is not None:
        nodes = parents
    return nodes


def _apart(nodes: list[Node]) -> list[Node] | None:
    """Their parents, unless these overlap."""
    parents = [node.parent for node in nodes if node.parent]
    is_apart = len(parents) == len(nodes) and all(one.end <= other.start for one, other in pairwise(parents))
    return parents if is_apart else None


def _named_as_posts(view: View) -> Iterator[list[Node]]:
    """A page's only comment repeats nothing, so the markup must say what it is."""
    for node in view.parents:
        if 2 < node.end - node.start <= LONGEST_LONE_POST and view.has_date(node) and cues_of(node) & (POST | THREAD):
            yield [node]


def _spanning(roots: list[Node]) -> list[Region]:
    """Each root with the siblings that belong to it: those before it that all have, and the rest up to the next."""
    if len(roots) < 2:
        return []
    before = [_free(root, -1, other) for root, other in zip(roots, [None, *roots], strict=False)]
    after = [_free(root, 1, other) for root, other in zip(roots, [*roots[1:], None], strict=True)]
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
        last = after[-1][: LONGEST_SPAN if kinds & {"p", TEXT} else longest]
        after[-1] = last[: next((n for n, node in enumerate(last) if node.style.kind not in kinds), len(last))]
    if 2 * sum(
        any(node.end > node.start for node in (*b[:lead], *a)) for b, a in zip(before, after, strict=True)
    ) < len(roots):
        return []
    return [Region([*b[:lead][::-1], root, *a], root) for b, root, a in zip(before, roots, after, strict=True)]


def _free(root: Node, step: int, neighbour: Node | None) -> list[Node]:
    """The siblings on one side, nearest first, up to the one that holds the neighbouring root."""
    siblings = root.parent.children if root.parent else []
    free: list[Node] = []
    for index in range(root.index + step, root.index + step * (LONGEST_SPAN + 1), step):
        if not 0 <= index < len(siblings):
            break
        if neighbour and siblings[index].holds(neighbour):
            own = (
                _before_replies(siblings[index], neighbour)
                if step > 0 and neighbour.parent is not root.parent
                else None
            )
            return [*free, own] if own else free
        free.append(siblings[index])
    return free


def _before_replies(node: Node, reply: Node) -> Node | None:
    """Where a post's text and its replies share an element, a copy of that without the replies."""
    own = [child for child in node.children if child.end <= reply.start and child is not reply]
    return replace(node, children=own, end=own[-1].end, shape=None) if own and own[-1].end > node.start else None


def _lead_alike(nodes: list[Node]) -> bool:
    first, *others = nodes
    return any(
        first.style.kind == other.style.kind
        and (first.end > first.start) == (other.end > other.start)
        and _match(first, other)
        for other in others[:3]
    )
