"""Finds the box that holds a page's article: the one with most prose close inside it, near the headline."""

from collections import Counter, defaultdict
from itertools import accumulate

from msgspec import Struct

from simlib.extract.furniture import BODY, FOREIGN, FURNITURE
from simlib.extract.layout import HEADINGS, PROSE, Box, Layout, Line

# The weights were chosen on news and blog pages in both languages.
SHORT_WORTH = 0.3  # of a line that is not prose
DECAY = 0.6  # for each level between text and a box, so that the whole page doesn't win by holding everything
FURNITURE_TRUST, FOREIGN_TRUST = 0.3, 0.05
BODY_BONUS = 1.5
LINK_COST = 0.5
ABOVE_HEADLINE = 0.3
GAP = 2000  # bytes between the headline and a box, at which its merit is halved
GAP_LINE = 20  # what each line adds to the gap, whatever it is
GAIN = 0.3  # how much unlike prose a wider box must add
TEASER, TEASER_LINES, TEASERS = 500, 12, 3  # a link with at most this much text, among this many like it
OPENING, LINKED_TITLE = 3, 20  # lines, and bytes
PASSAGE = 500  # bytes of prose that are more than a standfirst, a caption or a note on the author
TEXT_TAGS = frozenset(("p", "li", "ul", "ol", "dl", "dd", "dt", "blockquote", "pre"))


class Body(Struct, frozen=True):
    box: Box
    core: Box
    """The part of `box` that is surest."""
    lines: list[int]
    """The numbers of its lines, but for furniture, and of any paragraphs that lead up to it."""
    doubtful: bool
    """Whether the page's best text is itself in furniture or teasers."""


class _Tally(Struct, gc=False):
    """What a box holds outside its furniture."""

    prose: float = 0
    near: float = 0
    links: float = 0
    trust: float = 1


def find_body(layout: Layout, headline: int | None) -> Body:
    lines = layout.lines
    worths = [_worth(line) for line in lines]
    apart = _set_apart(layout, worths, headline)
    tallies = _tallies(layout, worths, apart)
    gaps = [
        0,
        *accumulate(GAP_LINE + worth * tallies[line.box].trust for line, worth in zip(lines, worths, strict=True)),
    ]

    def merit(box: Box) -> float:
        tally = tallies[box]
        merit = tally.near * tally.trust * tally.prose / (tally.prose + LINK_COST * tally.links + 1)
        if headline is not None:
            gap = max(0, gaps[box.start] - gaps[headline + 1])
            merit *= ABOVE_HEADLINE if box.end <= headline + 1 else GAP / (GAP + gap)
        return merit * (BODY_BONUS if box.purpose == BODY else 1)

    core = max(layout.boxes, key=merit)
    dropped: set[Box] = set()
    for box in reversed(layout.boxes):
        if box.parent in dropped or (box in apart and not _is_wanted(box, core, tallies[box])):
            dropped.add(box)
    kept = [line.box not in dropped and not line.aside for line in lines]
    # A page with no menus is a document that was saved as a page, and all of it counts.
    body = layout.boxes[-1]
    if any(line.is_link for line in lines):
        body = _widened(core, tallies, _alike(lines, worths, kept, core), apart, headline)
    lead = [] if headline is None else [n for n in range(headline + 1, body.start) if kept[n] and lines[n].is_sentence]
    if len(lead) < 2 or sum(worths[n] for n in lead) < PASSAGE:
        lead = []
    return Body(body, core, lead + [n for n in range(body.start, body.end) if kept[n]], tallies[core].trust < 1)


def _is_wanted(furniture: Box, core: Box, tally: _Tally) -> bool:
    """Whether it holds the core, or is a long passage in it that is only named like furniture."""
    if furniture.start <= core.start and core.end <= furniture.end:
        return True
    is_passage = tally.near > 0.8 * tally.prose and tally.prose > 2 * PASSAGE + 10 * tally.links
    return is_passage and core.holds(furniture.start) and furniture.purpose != FOREIGN and furniture.tag == "div"


def opens_with_link(box: Box, lines: list[Line]) -> bool:
    """Whether it starts with the linked title of another page, and says more."""
    if box.end - box.start < 2 or box.tag == "tr":
        return False
    opening = lines[box.start : min(box.start + OPENING, box.end)]
    return any((line.linked > LINKED_TITLE or line.box.tag in HEADINGS) and line.is_link for line in opening)


def _worth(line: Line) -> float:
    if line.aside or (line.linked and line.is_link):
        return 0
    return (line.size - line.linked / 2) * (1 if line.is_prose else SHORT_WORTH)


def _set_apart(layout: Layout, worths: list[float], headline: int | None) -> set[Box]:
    """Furniture, and teasers for other pages."""
    before = [0, *accumulate(worths)]
    apart: set[Box] = set()
    teasers: dict[Box | None, list[Box]] = defaultdict(list)
    named: dict[str | None, list[Box]] = defaultdict(list)
    for box in layout.boxes:
        prose = before[box.end] - before[box.start]
        if box.tag in ("html", "body") or (prose > TEASER and box.holds(headline) and box.tag != "header"):
            continue
        if box.purpose >= FURNITURE:
            apart.add(box)
            if box.purpose == FURNITURE and prose:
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


def _tallies(layout: Layout, worths: list[float], apart: set[Box]) -> dict[Box, _Tally]:
    tallies = {box: _Tally() for box in layout.boxes}
    for line, worth in zip(layout.lines, worths, strict=True):
        tally = tallies[line.box]
        tally.prose += worth
        tally.near += worth
        if not worth:
            tally.links += line.linked
    for box in layout.boxes:
        if box.parent:
            tally, outer = tallies[box], tallies[box.parent]
            if box in apart:
                outer.links += FURNITURE_TRUST * tally.links
                continue
            outer.prose += tally.prose
            outer.links += tally.links
            is_level = box.tag in TEXT_TAGS or box.end - box.start in (1, box.parent.end - box.parent.start)
            outer.near += tally.near * (1 if is_level else DECAY)
    for box in reversed(layout.boxes):
        trust = tallies[box.parent].trust if box.parent else 1
        if box in apart:
            trust = min(trust, FOREIGN_TRUST if box.purpose >= FOREIGN else FURNITURE_TRUST)
        tallies[box].trust = trust
    return tallies


def _widened(core: Box, tallies: dict[Box, _Tally], alike: list[float], apart: set[Box], headline: int | None) -> Box:
    body = inner = core
    while box := inner.parent:
        if inner in apart or inner.tag == "main" or (inner.tag == "article" and inner.holds(headline)):
            break
        gain = tallies[box].prose - tallies[body].prose
        links = tallies[box].links - tallies[body].links
        same = alike[box.end] - alike[box.start] - alike[body.end] + alike[body.start]
        is_whole = body.purpose == BODY or inner.holds(headline)
        # A lone paragraph's neighbours belong to it, even where a menu shares their box.
        is_continued = same > max(links * (body.end - body.start > 1), gain / 2)
        if is_continued or (not is_whole and gain - links > GAIN * tallies[body].prose):
            body = box
        inner = box
    return body


def _alike(lines: list[Line], worths: list[float], kept: list[bool], core: Box) -> list[float]:
    """Running totals of the prose that is marked up like most of the core's: the rest of an article in parts."""
    styles = [_style(line.box) if keep and line.is_prose else None for line, keep in zip(lines, kept, strict=True)]
    inside = Counter(filter(None, styles[core.start : core.end]))
    usual = max(inside, key=inside.__getitem__, default=())
    return [0, *accumulate(worth * (style == usual) for worth, style in zip(worths, styles, strict=True))]


def _style(box: Box) -> tuple[str | None, ...]:
    outer = box.parent or box
    return box.tag, box.element.get("class"), outer.tag, None if outer.purpose == BODY else outer.element.get("class")
