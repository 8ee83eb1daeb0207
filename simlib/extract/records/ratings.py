"""Finds the field that is a review's overall rating, among its other marks and numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from simlib.extract.records import rating_values
from simlib.extract.records.alignment import Field
from simlib.extract.records.dom import TEXT, Dom, Node
from simlib.extract.records.hints import AUTHOR, DETAIL, RATING, THREAD, hints_near, node_hints
from simlib.extract.records.rating_values import BARE, DECLARED, GUESSED, MAX_LABEL, parse_number
from simlib.extract.records.repeats import Region

NEAR_AVERAGE = 0.4
OVERALL = re.compile(r"overall|total|average|gesamt|总|總|综合", re.IGNORECASE)
RANK = re.compile(r"rank|level", re.IGNORECASE)
SCALES = (5.0, 10.0, 100.0)
MAX_NODES = 400  # of a record; the rest is its text


class Rating(Struct, frozen=True):
    node: Node
    value: float
    scale: float | None
    confidence: float


def find_ratings(dom: Dom, regions: list[Region], leaves: list[Field]) -> list[Rating | None]:
    """Return each record's rating.

    Of several, the overall one is stated most plainly, or stands apart from a list of marks.
    """
    ways: dict[tuple[object, ...], dict[int, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    for record, region in enumerate(regions):
        if record == 3 and not ways:
            break
        for rating in _find_in_region(dom, region):
            parent = rating.node.parent
            ways[rating.confidence, rating.node.tag, parent and parent.style.kind.rstrip("-_")][record].append(rating)
    for number, marks in enumerate(_find_numbers(dom, leaves)):
        first = next(iter(marks.values()))[0]
        ways[first.confidence, first.node.parent and first.node.parent.style.kind, number] |= marks
    ways = {way: found for way, found in ways.items() if 2 * len(found) >= len(regions) or way[0] == DECLARED}
    if not ways:
        return [None] * len(regions)
    best = ways[max(ways, key=lambda way: _score_overall(dom, ways[way]) - sum(o[:2] == way[:2] for o in ways) / 4)]
    highest = max(found[0].value for found in best.values())
    usual = next((scale for scale in SCALES if highest <= scale), None)
    chosen = {record: next((r for r in found if _is_overall(dom, r)), found[0]) for record, found in best.items()}
    return [(r := chosen.get(record)) and replace(r, scale=r.scale or usual) for record in range(len(regions))]


def _score_overall(dom: Dom, found: dict[int, list[Rating]]) -> float:
    first = next(iter(found.values()))
    return first[0].confidence - 2 * (len(first) > 1) + 2 * any(_is_overall(dom, rating) for rating in first)


def _is_overall(dom: Dom, rating: Rating) -> bool:
    node = rating.node
    names = " ".join(name for each in (node, node.parent) if each for name in each.style.names)
    label = dom.texts[node.start - 1].text[:MAX_LABEL] if node.start else ""
    return bool(OVERALL.search(f"{names} {label} {node.text}"))


def _find_numbers(dom: Dom, leaves: list[Field]) -> Iterator[dict[int, list[Rating]]]:
    """Numbers that nothing calls a rating are one if none is above 10, and they have decimals or average the others."""
    numeric = [field for field in leaves if BARE.fullmatch(field.sample.text.strip())]
    columns = [(field, marks) for field in numeric if len(marks := _parse_marks(dom, field)) > 0.8 * len(field.nodes)]
    gaps = [_from_average(marks, [other for _, other in columns if other is not marks]) for _, marks in columns]
    for (field, marks), gap in zip(columns, gaps, strict=True):
        is_average = len(columns) > 2 and gap == min(gaps) < NEAR_AVERAGE and len(marks) > 2
        if is_average or any(mark % 1 or len(field.nodes[n].text.strip()) > 2 for n, mark in marks.items()):
            yield {n: [Rating(field.nodes[n], mark, None, GUESSED + is_average)] for n, mark in marks.items()}


def _parse_marks(dom: Dom, field: Field) -> dict[int, float]:
    return {n: mark for n, node in field.nodes.items() if (mark := parse_number(dom, node)) is not None}


def _from_average(marks: dict[int, float], others: list[dict[int, float]]) -> float:
    rows = [(mark, row) for n, mark in marks.items() if (row := [other[n] for other in others if n in other])]
    return sum(abs(mark - sum(row) / len(row)) for mark, row in rows) / len(rows) if rows else NEAR_AVERAGE


def _find_in_region(dom: Dom, region: Region) -> Iterator[Rating]:
    for top in region.nodes:
        for node in islice(top.walk(), MAX_NODES):
            found = rating_values.parse_text(dom, node) if node.tag == TEXT else rating_values.parse_element(dom, node)
            if found:
                (value, scale), confidence = found
                is_rank = confidence < DECLARED and _is_rank(node, region)
                if value <= (scale or SCALES[-1]) and not is_rank:
                    yield Rating(node, value, scale, confidence)


def _is_rank(node: Node, region: Region) -> bool:
    """Forums give their members stars too."""
    if node.tag == "img" and RANK.search(f"{node.element.get('src')} {node.element.get('alt')}"):
        return True
    is_forum = hints_near(region.root, 1) & THREAD and not any("review" in name for name in region.root.style.names)
    near = hints_near(node, 4 if is_forum else 1) & ~node_hints(region.root)
    return bool(near & (AUTHOR | DETAIL)) and bool(is_forum or not near & RATING) and not node.element.get("aria-label")
