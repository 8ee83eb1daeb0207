"""Names the field that is a review's overall rating, among its other marks and numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from simlib.extract.records.alignment import Field
from simlib.extract.records.cues import AUTHOR, DETAIL, RATING, THREAD, cues_around, cues_of
from simlib.extract.records.marks import (
    BARE,
    DECLARED,
    GUESSED,
    LONGEST_LABEL,
    bare_mark,
    mark_in_element,
    mark_in_text,
)
from simlib.extract.records.repeats import Region
from simlib.extract.records.vision import TEXT, Node, View

NEAR_AVERAGE = 0.4
OVERALL = re.compile(r"overall|total|average|gesamt|总|總|综合", re.IGNORECASE)
RANK = re.compile(r"rank|level", re.IGNORECASE)
SCALES = (5.0, 10.0, 100.0)
MOST_NODES = 400  # of a record; the rest is its text


class Rating(Struct, frozen=True):
    node: Node
    value: float
    scale: float | None
    sureness: float


def ratings_of(view: View, regions: list[Region], leaves: list[Field]) -> list[Rating | None]:
    """Each record's. Of several, the overall one is stated most plainly, or stands apart from a list of marks."""
    ways: dict[tuple[object, ...], dict[int, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    for record, region in enumerate(regions):
        if record == 3 and not ways:
            break
        for rating in _in_region(view, region):
            parent = rating.node.parent
            ways[rating.sureness, rating.node.tag, parent and parent.style.kind.rstrip("-_")][record].append(rating)
    for number, marks in enumerate(_marks(view, leaves)):
        first = next(iter(marks.values()))[0]
        ways[first.sureness, first.node.parent and first.node.parent.style.kind, number] |= marks
    ways = {way: found for way, found in ways.items() if 2 * len(found) >= len(regions) or way[0] == DECLARED}
    if not ways:
        return [None] * len(regions)
    best = ways[max(ways, key=lambda way: _as_overall(view, ways[way]) - sum(o[:2] == way[:2] for o in ways) / 4)]
    highest = max(found[0].value for found in best.values())
    usual = next((scale for scale in SCALES if highest <= scale), None)
    chosen = {record: next((r for r in found if _is_overall(view, r)), found[0]) for record, found in best.items()}
    return [(r := chosen.get(record)) and replace(r, scale=r.scale or usual) for record in range(len(regions))]


def _as_overall(view: View, found: dict[int, list[Rating]]) -> float:
    first = next(iter(found.values()))
    return first[0].sureness - 2 * (len(first) > 1) + 2 * any(_is_overall(view, rating) for rating in first)


def _is_overall(view: View, rating: Rating) -> bool:
    node = rating.node
    names = " ".join(name for each in (node, node.parent) if each for name in each.style.names)
    label = view.texts[node.start - 1].text[:LONGEST_LABEL] if node.start else ""
    return bool(OVERALL.search(f"{names} {label} {node.text}"))


def _marks(view: View, leaves: list[Field]) -> Iterator[dict[int, list[Rating]]]:
    """Numbers that nothing calls a rating are one if none is above 10, and they have decimals or average the others."""
    columns = [
        (field, marks)
        for field in leaves
        if BARE.fullmatch(field.sample.text.strip())
        and len(marks := {n: mark for n, node in field.nodes.items() if (mark := bare_mark(view, node)) is not None})
        > 0.8 * len(field.nodes)
    ]
    gaps = [_from_average(marks, [other for _, other in columns if other is not marks]) for _, marks in columns]
    for (field, marks), gap in zip(columns, gaps, strict=True):
        is_average = len(columns) > 2 and gap == min(gaps) < NEAR_AVERAGE and len(marks) > 2
        if is_average or any(mark % 1 or len(field.nodes[n].text.strip()) > 2 for n, mark in marks.items()):
            yield {n: [Rating(field.nodes[n], mark, None, GUESSED + is_average)] for n, mark in marks.items()}


def _from_average(marks: dict[int, float], others: list[dict[int, float]]) -> float:
    rows = [(mark, row) for n, mark in marks.items() if (row := [other[n] for other in others if n in other])]
    return sum(abs(mark - sum(row) / len(row)) for mark, row in rows) / len(rows) if rows else NEAR_AVERAGE


def _in_region(view: View, region: Region) -> Iterator[Rating]:
    for top in region.nodes:
        for node, _ in zip(top.walk(), range(MOST_NODES), strict=False):
            found = mark_in_text(view, node) if node.tag == TEXT else mark_in_element(view, node)
            if found:
                (value, scale), sureness = found
                is_rank = sureness < DECLARED and _is_rank(node, region)
                if value <= (scale or SCALES[-1]) and not is_rank:
                    yield Rating(node, value, scale, sureness)


def _is_rank(node: Node, region: Region) -> bool:
    """Forums give their members stars too."""
    if node.tag == "img" and RANK.search(f"{node.element.get('src')} {node.element.get('alt')}"):
        return True
    is_forum = cues_around(region.root, 1) & THREAD and not any("review" in name for name in region.root.style.names)
    near = cues_around(node, 4 if is_forum else 1) & ~cues_of(region.root)
    return bool(near & (AUTHOR | DETAIL)) and bool(is_forum or not near & RATING) and not node.element.get("aria-label")
