"""Takes boilerplate, comments, hidden parts and teasers out of a page before its article is looked for."""

from collections import defaultdict
from itertools import accumulate

from msgspec import Struct

from simlib.extract.boilerplate import BOILERPLATE, FOREIGN
from simlib.extract.layout import HEADINGS, PROSE, Box, Layout, Line

# The weights were chosen on news and blog pages in both languages.
SHORT_WEIGHT = 0.3  # of a line that is not prose
BOILERPLATE_TRUST, FOREIGN_TRUST = 0.3, 0.05
GAP = 100  # lines from the headline, at which text counts half
TEASER, TEASER_LINES, TEASERS = 500, 12, 3  # a link with at most this much text, among this many like it
OPENING, LINKED_TITLE = 3, 20  # lines, and bytes
PASSAGE = 500  # bytes of prose that are more than a standfirst, a caption or a note on the author
LINK_COST = 10  # bytes of such prose that each byte of links cancels
TEXT_TAGS = frozenset(("p", "li", "ul", "ol", "dl", "dd", "dt", "blockquote", "pre"))


class PruneResult(Struct, frozen=True):
    kept: list[bool]
    """For each line."""
    scores: list[float]
    """The bytes of prose in each line that is kept."""
    restored: Box | None
    """Boilerplate that is kept because the page has little text elsewhere."""


def prune(layout: Layout, headline: int | None) -> PruneResult:
    """Decide which lines may be the article's, and score the prose in each."""
    lines = layout.lines
    scores = [_score_line(line) for line in lines]
    apart = _find_boilerplate(layout, scores, headline)
    # For each box, the innermost one around it that is set apart, and how far text there is trusted.
    owners: dict[Box | None, Box | None] = {None: None}
    trusts: dict[Box | None, float] = {None: 1}
    for box in reversed(layout.boxes):
        owners[box] = outer = owners[box.parent]
        if box in apart:
            owners[box] = box
            trusts[box] = min(trusts[outer], FOREIGN_TRUST if box.purpose >= FOREIGN else BOILERPLATE_TRUST)
    prose = dict.fromkeys(trusts, 0.0)
    for number, line in enumerate(lines):
        gap = 0 if headline is None else abs(number - headline)
        prose[owners[line.box]] += scores[number] * GAP / (GAP + gap)
    best = max(prose, key=lambda owner: prose[owner] * trusts[owner])
    wanted, outer = {best}, best
    while outer:
        outer = owners[outer.parent]
        wanted.add(outer)
    wanted |= _find_passages(lines, scores, owners, wanted)
    kept = [owners[line.box] in wanted and not line.aside for line in lines]
    return PruneResult(kept, [score * keep for score, keep in zip(scores, kept, strict=True)], best)


def _find_passages(
    lines: list[Line], scores: list[float], owners: dict[Box | None, Box | None], wanted: set[Box | None]
) -> set[Box]:
    """Long runs of paragraphs that are only named like boilerplate, such as the subscribers' half of an article."""
    prose: dict[Box, float] = defaultdict(float)
    for line, score in zip(lines, scores, strict=True):
        if (owner := owners[line.box]) and owner.tag == "div" and owner.purpose == BOILERPLATE:
            prose[owner] += score * (line.box.parent is owner) if score else -LINK_COST * line.linked
    texts = {line.box.parent for line in lines if owners[line.box] in wanted and line.size >= PROSE}
    return {box for box, size in prose.items() if size > 2 * PASSAGE and box.parent in texts}


def opens_with_link(box: Box, lines: list[Line]) -> bool:
    """Return whether a box starts with the linked title of another page, and says more."""
    if box.end - box.start < 2 or box.tag == "tr":
        return False
    opening = lines[box.start : min(box.start + OPENING, box.end)]
    return any((line.linked > LINKED_TITLE or line.box.tag in HEADINGS) and line.is_link for line in opening)


def _score_line(line: Line) -> float:
    if line.aside or (line.linked and line.is_link):
        return 0
    return (line.size - line.linked / 2) * (1 if line.is_prose else SHORT_WEIGHT)


def _find_boilerplate(layout: Layout, scores: list[float], headline: int | None) -> set[Box]:
    """Boilerplate, and teasers for other pages."""
    before = [0, *accumulate(scores)]
    apart: set[Box] = set()
    teasers: dict[Box | None, list[Box]] = defaultdict(list)
    named: dict[str | None, list[Box]] = defaultdict(list)
    for box in layout.boxes:
        prose = before[box.end] - before[box.start]
        if box.tag in ("html", "body") or (prose > TEASER and box.holds(headline) and box.tag != "header"):
            continue
        if box.purpose >= BOILERPLATE:
            apart.add(box)
            if box.purpose == BOILERPLATE and prose:
                named[box.element.get("class")].append(box)
        elif box.end - box.start < TEASER_LINES and 0 < prose < TEASER and opens_with_link(box, layout.lines):
            teasers[box.parent].append(box)
    # Linked items that stand among paragraphs are an article's own list.
    texts = {line.box.parent for line in layout.lines if line.box.tag == "p" and line.size >= PROSE}
    for parent, group in teasers.items():
        if parent and len(group) >= TEASERS and (parent.parent if parent.tag in TEXT_TAGS else parent) not in texts:
            apart.update(group)
    # Where most of a page's text is in a run of captions or the like, they are the article.
    for name, group in named.items():
        if name and len(group) >= TEASERS and 2 * sum(before[b.end] - before[b.start] for b in group) > before[-1]:
            apart.difference_update(group)
    return apart
