"""Aligns the nodes of a repeat's records: those that fall in the same place, and are alike, are one field."""

from collections.abc import Iterator
from functools import cached_property
from math import sqrt

from simlib.extract.records.dom import TEXT, Node
from simlib.extract.records.repeats import Region

MIN_COSINE = 0.5  # cosine
MIN_COVERAGE = 0.4  # of the records; what fewer have is a writer's own markup, and its parts are not aligned
MAX_PARTS = 24  # of one node; those in the middle of more are paragraphs
MAX_DEPTH = 30  # levels within a record
MAX_LABEL = 24  # characters
COLUMNS = 20  # in which a record's width is measured

Features = frozenset[object]
Place = tuple[int, int]


class Field:
    """The nodes that play one part in a repeat, at most one from each record.

    The top field stands for the records themselves, and has no nodes.
    """

    def __init__(self, regions: list[Region], parent: "Field | None" = None) -> None:
        self.regions, self.parent = regions, parent
        self.nodes: dict[int, Node] = {}

    @property
    def coverage(self) -> float:
        """The share of the records that have this field."""
        return len(self.nodes) / len(self.regions) if self.parent else 1.0

    @property
    def sample(self) -> Node:
        return next(iter(self.nodes.values()))

    def children(self) -> Iterator[tuple[int, list[Node]]]:
        """Yield each record's number with the children of its node."""
        if self.parent is None:
            return ((record, region.nodes) for record, region in enumerate(self.regions))
        return ((record, node.children) for record, node in self.nodes.items() if node.children)

    @cached_property
    def parts(self) -> "list[Field]":
        """The fields into which the children of this field's nodes align."""
        parts: list[Field] = []
        models: list[tuple[Features, Place]] = []
        settled: dict[tuple[tuple[Features, Place], ...], list[int | None]] = {}
        for record, children in self.children():
            nodes = [node for node in children if node.end > node.start]
            del nodes[MAX_PARTS // 2 : -MAX_PARTS // 2]
            features = tuple(node_features(nodes, self.regions[record]))
            if (numbers := settled.get(features)) is None:
                numbers = settled[features] = _assign(features, models)
                parts += [Field(self.regions, self) for _ in models[len(parts) :]]
            for node, number in zip(nodes, numbers, strict=True):
                if number is not None:
                    parts[number].nodes[record] = node
        return parts

    def leaves(self) -> "list[Field]":
        """Return the fields of text that many records have."""
        leaves, waiting = [], [(self, 0)]
        while waiting:
            field, depth = waiting.pop()
            if field.parent and field.sample.tag == TEXT:
                leaves.append(field)
            elif depth < MAX_DEPTH:
                waiting += [(part, depth + 1) for part in field.parts[::-1] if part.coverage >= MIN_COVERAGE]
        return leaves


def node_features(nodes: list[Node], region: Region) -> Iterator[tuple[Features, Place]]:
    """Yield each sibling's features, and its projection on the record's width."""
    seen: dict[str, int] = {}
    frame = region.root
    column = max(frame.width, 1.0) / COLUMNS
    for node in nodes:
        style = node.style
        seen[style.kind] = seen.get(style.kind, 0) + 1
        features: list[object] = [node.tag, (style.kind,), (style.kind, seen[style.kind]), (node.font, node.is_bold)]
        if node.tag == TEXT:
            text = node.text.strip()
            features += (node.is_date, text if len(text) <= MAX_LABEL else None)
        else:
            first = node.children[0]
            features += (*style.names[:3], (first.style.kind, first.is_date, 0), (node.hiding > frame.hiding, "hidden"))
            features += [(name,) for name in style.names[:1]]
            if name := node.element.get("itemprop"):
                features += (name, (name,))
        left = (node.x - frame.x) / column
        # Where an inline node falls depends on the length of the text before it.
        place = (int(left), int(left + node.width / column)) if style.is_block else (-COLUMNS, 2 * COLUMNS)
        yield frozenset(features), place


def cosine(one: Features, other: Features) -> float:
    return len(one & other) / sqrt(len(one) * len(other))


def _assign(features: tuple[tuple[Features, Place], ...], models: list[tuple[Features, Place]]) -> list[int | None]:
    """The model of each node, best pairs first. A node that fits none becomes a new one."""
    pairs = sorted(
        (-likeness, node, model)
        for node, (own, (left, right)) in enumerate(features)
        for model, (known, (start, end)) in enumerate(models)
        if left <= end and start <= right and (likeness := cosine(own, known)) >= MIN_COSINE
    )
    numbers: list[int | None] = [None] * len(features)
    taken = set()
    for _, node, model in pairs:
        if numbers[node] is None and model not in taken:
            numbers[node] = model
            taken.add(model)
    for node, each in enumerate(features):
        if numbers[node] is None and len(models) < 2 * MAX_PARTS:
            numbers[node] = len(models)
            models.append(each)
    return numbers
