"""Finds the field that is the post itself: the writer's own words, as opposed to the template's."""

from collections import Counter
from itertools import accumulate

from simlib.extract.records.alignment import Field
from simlib.extract.records.dom import TEXT, Dom, Node
from simlib.extract.records.hints import BODY, DETAIL, QUOTE, RATING, SIGNATURE, node_hints

LABEL = 40  # bytes; a longer text that recurs may be a post that was pasted many times
WRITERS_TAGS = frozenset((TEXT, "p", "b", "i", "u", "em", "strong", "a", "ul", "ol", "pre", "code", "font", "h2", "h3"))
MIN_COVERAGE = 0.7  # of the records, for a part to be the template's
MAX_LOOSE = 0.15  # of the words; so much beside a part means that the part is inside the post


class BodyFinder:
    """Weighs each text by how much of it is a writer's own, and follows the weight down the fields."""

    def __init__(self, dom: Dom, top: Field, named: set[Node], others: set[Node]) -> None:
        """Neither the `named` texts, which the template writes, nor the `others` are the post's."""
        self.dom, self.top, self.named, self.others = dom, top, named, others
        regions = top.regions
        texts = [dom.texts[region.start : region.end] for region in regions]
        self.counts = Counter(text for own in texts for text in {node.text.strip() for node in own})
        self.sums = [
            [0.0, *accumulate(self._weight(node, region.root) for node in own)]
            for region, own in zip(regions, texts, strict=True)
        ]
        self.field = self._find_field()

    def _weight(self, node: Node, root: Node) -> float:
        if node in self.named or node in self.others or node.hiding > root.hiding:
            return 0.0
        size, count = self.dom.size(node), self.counts[text := node.text.strip()]
        if size >= LABEL:
            return size * (0.6 if node.link is not None else 1) / count
        is_detail = node.link is not None or node.is_date or text[-1].isdigit() or text[-1] in ":："
        return size * (0.2 if is_detail else 1) / count**2

    def weight(self, record: int, node: Node) -> float:
        """Return how many of a node's bytes count as its writer's own."""
        start, sums = self.top.regions[record].start, self.sums[record]
        return sums[node.end - start] - sums[node.start - start]

    def is_button(self, text: Node) -> bool:
        """Return whether a text is a short link that most records repeat, such as "Reply"."""
        is_everywhere = self.counts[text.text.strip()] >= max(3, MIN_COVERAGE * len(self.sums))
        return is_everywhere and text.link is not None and self.dom.size(text) < LABEL / 2

    def _total(self, field: Field) -> float:
        """In shares of each record, so that one long post doesn't decide."""
        total = sum(self.weight(record, node) / (self.sums[record][-1] + 5) for record, node in field.nodes.items())
        return total * (0.1 if node_hints(field.sample) & (SIGNATURE | DETAIL) == SIGNATURE else 1)

    def _find_field(self) -> Field:
        field = self.top
        while field.parts:
            totals = {part: self._total(part) for part in field.parts}
            best = max(totals, key=lambda f: totals[f] * f.coverage * (2 if node_hints(f.sample) & BODY else 1))
            if not self._is_whole_post(field, best, totals):
                break
            field = best
        return field

    def _is_whole_post(self, field: Field, part: Field, totals: dict[Field, float]) -> bool:
        node, whole = part.sample, sum(totals.values())
        if node.tag == TEXT or (node.tag in WRITERS_TAGS and not node.style.names and not self._holds_named(part)):
            return False
        if part.coverage < MIN_COVERAGE * field.coverage and totals[part] < 0.8 * whole:
            return False
        others = {other: total for other, total in totals.items() if other is not part}
        loose = sum(total for other, total in others.items() if self._is_writing(other, part))
        if node_hints(node) & QUOTE and not node_hints(node) & BODY:
            return loose < 0.02 * whole
        return loose <= MAX_LOOSE * whole

    def _is_writing(self, other: Field, main: Field) -> bool:
        """Return whether a part beside the main one is more of the post: a paragraph, or a review's drawbacks."""
        node = other.sample
        if self._holds_named(other) or node_hints(node) & (SIGNATURE | DETAIL | RATING):
            return False
        if node.tag in WRITERS_TAGS and not node.style.names:
            return not node_hints(main.sample) & BODY or not self._holds_named(main.parent or main)
        if self._holds_named(main):
            return False
        is_twin = node.style.kind == main.sample.style.kind and node.tag not in ("td", "tr")
        is_quote = bool(node_hints(node) & QUOTE)
        return is_twin or is_quote or (not node_hints(main.sample) & BODY and self._is_prose(other))

    def _is_prose(self, field: Field) -> bool:
        own = sum(self.weight(record, node) for record, node in field.nodes.items())
        texts = sum(node.end - node.start for node in field.nodes.values())
        return own > LABEL / 3 * texts and field.coverage >= MIN_COVERAGE and not self._is_constant(field)

    def _is_constant(self, field: Field) -> bool:
        texts = (text for node in field.nodes.values() for text in self.dom.texts[node.start : node.end])
        return all(self.counts[text.text.strip()] >= max(2, len(field.nodes)) for text in texts)

    def _holds_named(self, field: Field) -> bool:
        if field.parent is None:
            return True
        some = list(field.nodes.values())[:5]
        return 2 * sum(not self.named.isdisjoint(self.dom.texts[node.start : node.end]) for node in some) > len(some)

    def body_nodes(self) -> list[list[Node]]:
        """Return the siblings that make up each record's post."""
        parts = self.field.parts if self._holds_named(self.field) else []
        heaviest = max(parts, key=self._total, default=None)
        dropped = {node for part in parts if self._is_boilerplate(part, heaviest) for node in part.nodes.values()}
        children = dict(self.field.children())
        bodies = (children.get(record) or self._fallback_nodes(record) for record in range(len(self.top.regions)))
        return [[node for node in body if node not in dropped] for body in bodies]

    def _is_boilerplate(self, part: Field, heaviest: Field | None) -> bool:
        """Return whether a part of the field is the template's, where the post has no element to itself."""
        node = part.sample
        own = sum(self.weight(record, each) for record, each in part.nodes.items())
        if self._holds_named(part):
            return own < LABEL * len(part.nodes)
        if part is heaviest:
            return False
        size = sum(map(self.dom.size, part.nodes.values()))
        is_marked = bool(node_hints(node) & (DETAIL | RATING))
        is_label = own <= 0.3 * size and size < 2 * LABEL * len(part.nodes)
        # Pasted paragraphs recur too, but have no class.
        is_notice = bool(node.style.names) and self._is_constant(part)
        return is_marked or (part.coverage >= MIN_COVERAGE and (is_label or is_notice))

    def _fallback_nodes(self, record: int) -> list[Node]:
        """Where a record's post has other markup than the rest, its heaviest part at the same depth."""
        path = [self.field]
        while (above := path[-1].parent) and record not in path[-1].nodes:
            path.append(above)
        nodes = path[-1].nodes[record].children if path[-1].parent else self.top.regions[record].nodes
        for field in path[-2::-1]:
            alike = [node for node in nodes if node.tag == field.sample.tag and not node_hints(node) & SIGNATURE]
            if not alike:
                return []
            nodes = max(alike, key=lambda node: self.weight(record, node)).children
        return nodes
