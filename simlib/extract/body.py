"""Finds the box that holds a page's article. turbohtml picks one, and this corrects the ways in which it goes wrong."""

from collections import Counter
from html import escape
from itertools import accumulate

import turbohtml
from msgspec import Struct

from simlib.extract.boilerplate import BODY
from simlib.extract.layout import Box, Layout, Line
from simlib.extract.pruning import PASSAGE, PruneResult, prune

# If this many lines under the headline hold this share of the page's prose, the article starts among them.
REACH, SHARE = 40, 0.3
GAIN = 0.3  # how much unlike prose a wider box must add


class Body(Struct, frozen=True):
    core: Box
    """The library's choice."""
    lines: list[int]
    """The numbers of the article's lines, but for boilerplate."""
    doubtful: bool
    """Whether the page's best text is itself in boilerplate or teasers."""


def find_body(layout: Layout, headline: int | None) -> Body:
    """Return the lines of the page's article, given the number of the headline's line."""
    lines = layout.lines
    pruned = prune(layout, headline)
    prose = [0, *accumulate(pruned.scores)]
    core = _main_content(layout, [number for number in _search_range(prose, headline) if pruned.kept[number]])
    # A page with no menus is a document that was saved as a page, and all of it counts.
    body = _widen(core, lines, pruned, prose, headline) if any(line.is_link for line in lines) else layout.boxes[-1]
    # Opening paragraphs often stand outside the box of the rest.
    lead = [] if headline is None else [n for n in range(headline + 1, body.start) if lines[n].is_sentence]
    if len(lead) < 2 or sum(pruned.scores[n] for n in lead) < PASSAGE:
        lead = []
    numbers = [n for n in (*lead, *range(body.start, body.end)) if pruned.kept[n]]
    return Body(core, numbers, pruned.restored is not None and pruned.restored.holds(core.start))


def _search_range(prose: list[float], headline: int | None) -> range:
    """The lines to look in. The library ignores the headline, and so prefers a long footer to a short article."""
    page = range(len(prose) - 1)
    if headline is not None:
        near = page[headline + 1 : headline + 1 + REACH]
        if prose[near.stop] - prose[near.start] > SHARE * prose[-1]:
            return near
    return page


def _main_content(layout: Layout, numbers: list[int]) -> Box:
    """The library reads an outline of the lines and names a box, so the text itself stays as it was written.

    The outline has no class names: pruning has used them, and the library's own guesses from them do harm.
    """
    boxes, inside = [layout.boxes[-1]], [layout.boxes[-1]]
    outline = ["<div data-box=0>"]
    for number in numbers:
        while inside[-1].end <= number:
            inside.pop()
            outline.append("</div>")
        entered = []
        box: Box | None = layout.lines[number].box
        while box and box is not inside[-1]:
            if box.end - box.start > 1:
                entered.append(box)
            box = box.parent
        for box in reversed(entered):
            outline.append(f"<div data-box={len(boxes)}>")
            boxes.append(box)
            inside.append(box)
        outline.append(_outline_line(layout.lines[number]))
    found = turbohtml.parse("".join(outline), positions=False).main_content()
    return boxes[0 if found is None else int(str(found.attrs.get("data-box", 0)))]


def _outline_line(line: Line) -> str:
    text = line.text
    # The library counts characters and Latin commas, and would pass over Chinese paragraphs as too short.
    if not text.isascii():
        text = text.replace("，", ",").ljust(line.size, "x")
    text = escape(text, quote=False)
    return f"<a href=x>{text}</a>" if line.linked and line.is_link else f"<p>{text}</p>"


def _widen(core: Box, lines: list[Line], pruned: PruneResult, prose: list[float], headline: int | None) -> Box:
    """The library picks one box, where an article may be in several."""
    alike = _sum_similar_prose(lines, pruned.scores, core)
    links_kept = (line.linked * (keep and line.is_link) for line, keep in zip(lines, pruned.kept, strict=True))
    linked = [0.0, *accumulate(links_kept)]
    body = inner = core
    while box := inner.parent:
        if inner is pruned.restored or inner.tag == "main" or (inner.tag == "article" and inner.holds(headline)):
            break
        gain, links, same = (_sum_in_box(totals, box) - _sum_in_box(totals, body) for totals in (prose, linked, alike))
        is_whole = body.purpose == BODY or inner.holds(headline)
        if same > max(links, gain / 2) or (not is_whole and gain - links > GAIN * _sum_in_box(prose, body)):
            body = box
        inner = box
    return body


def _sum_in_box(totals: list[float], box: Box) -> float:
    return totals[box.end] - totals[box.start]


def _sum_similar_prose(lines: list[Line], scores: list[float], core: Box) -> list[float]:
    """Running totals of the prose that is marked up like most of the core's: the rest of an article in parts."""
    styles = [_style(line.box) if score and line.is_prose else None for line, score in zip(lines, scores, strict=True)]
    inside = Counter(filter(None, styles[core.start : core.end]))
    usual = max(inside, key=inside.__getitem__, default=())
    return [0, *accumulate(score * (style == usual) for score, style in zip(scores, styles, strict=True))]


def _style(box: Box) -> tuple[str | None, ...]:
    outer = box.parent or box
    return box.tag, box.element.get("class"), outer.tag, None if outer.purpose == BODY else outer.element.get("class")
