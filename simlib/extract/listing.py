"""Tells articles from the pages that only lead to them. In doubt a page is an article, so that none is lost."""

from collections import defaultdict
from itertools import accumulate

from simlib.extract.body import Body
from simlib.extract.boilerplate import BOILERPLATE
from simlib.extract.layout import Box, Layout
from simlib.extract.pruning import TEASERS, opens_with_link

# Bytes of prose that a list of links may have for an introduction; and that a portal's front page may have in one box.
INTRODUCTION, PORTAL_PROSE = 400, 1000
LIST_LINKS, PORTAL_LINKS = 2, 10  # bytes of links for each byte of that text


def is_listing(layout: Layout, body: Body, text: list[int], headline: int | None, is_dated: bool) -> bool:
    """Return whether a page is a list of links to articles. `text` has the numbers of its main text's lines."""
    lines = layout.lines
    own = [number for number in text if not lines[number].is_link]
    size = sum(lines[number].size for number in own)
    boilerplate: set[Box] = set()
    for box in reversed(layout.boxes):
        is_around = box.holds(headline) or (box.holds(text[0]) and not body.doubtful)
        if box.parent in boilerplate or (box.purpose >= BOILERPLATE and not is_around):
            boilerplate.add(box)
    entries = _find_teasers(layout, boilerplate, headline)
    prose = sum(lines[number].size for number in own if number not in entries and lines[number].is_prose)
    if not size or (prose < INTRODUCTION and not entries.isdisjoint(text)):
        return True
    if prose >= PORTAL_PROSE or (is_dated and prose and not body.doubtful):
        return False
    # Links outside the box of a headline and its text are the site's, however many there are.
    region = layout.boxes[-1]
    if prose and headline is not None and not body.doubtful:
        region = next(box for box in layout.boxes if box.holds(headline) and box.holds(own[0]) and box.holds(own[-1]))
    inside = (number for number in range(region.start, region.end) if lines[number].box not in boilerplate)
    links = sum(lines[number].size for number in inside if lines[number].is_link or number in entries)
    return links > size * (PORTAL_LINKS if prose >= INTRODUCTION else LIST_LINKS if prose else 0.5)


def _find_teasers(layout: Layout, boilerplate: set[Box], headline: int | None) -> set[int]:
    """The lines of runs of like boxes that each open with a linked title, as on a blog's front page."""
    runs: dict[tuple[object, ...], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box not in boilerplate and not box.holds(headline) and opens_with_link(box, layout.lines):
            runs[box.parent, box.tag, *(box.element.get("class") or "").split()[:1]].append(box)
    entries: set[int] = set()
    before = [0, *accumulate(line.size - line.linked for line in layout.lines)]
    for run in sorted(runs.values(), key=lambda run: run[0].start):
        if len(run) >= TEASERS and run[0].start not in entries:
            sizes = [before[box.end] - before[box.start] for box in run]
            # One that outweighs the rest is an article between menus.
            if 3 * max(sizes) <= 2 * sum(sizes):
                entries.update(number for box in run for number in range(box.start, box.end))
    return entries
