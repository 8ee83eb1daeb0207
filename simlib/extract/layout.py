"""Lays a page out as a browser does: lines of text, in nested boxes."""

from lxml import etree
from msgspec import Struct

from simlib.extract.boilerplate import BOILERPLATE, HIDDEN, PLAIN, classify_element
from simlib.extract.parsing import BLOCKS, NEVER_SHOWN, Element, collapse_spaces

SENTENCE_ENDS = tuple(".!?。！？；…")
CLOSERS = "\"'”’」』)）"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PROSE = 80  # bytes; labels, bylines and menu items are shorter


class Box(Struct, eq=False, gc=False):
    """A block element, which holds `lines[start:end]`."""

    element: Element
    tag: str
    parent: "Box | None"
    purpose: int
    start: int
    end: int = 0

    def holds(self, line: int | None) -> bool:
        return line is not None and self.start <= line < self.end


class Line(Struct, gc=False):
    """A paragraph, heading, item or cell. Sizes are UTF-8 bytes, in which Chinese and English say about as much."""

    text: str
    size: int
    linked: int
    aside: bool
    """Whether most of it is in inline boilerplate, such as a caption's span."""
    box: Box

    @property
    def is_sentence(self) -> bool:
        return self.text.rstrip(CLOSERS).endswith(SENTENCE_ENDS)

    @property
    def is_prose(self) -> bool:
        return self.size >= PROSE or self.is_sentence

    @property
    def is_link(self) -> bool:
        """Whether it is a link and little else, as opposed to a sentence with many links."""
        if 2 * self.linked <= self.size or self.size - self.linked >= PROSE:
            return False
        return self.linked > 0.85 * self.size or not self.is_sentence


class Layout(Struct, frozen=True):
    lines: list[Line]
    boxes: list[Box]
    """Those with text, each after the boxes inside it. The last is the whole page."""


def lay_out(tree: Element) -> Layout:
    """Split a page's visible text into lines, and record the block elements that hold them."""
    lines: list[Line] = []
    boxes: list[Box] = []
    box = page = Box(tree, "", None, PLAIN, 0)
    pieces: list[str] = []
    linked: list[str] = []
    aside: list[str] = []
    link = boilerplate = None
    preformatted = 0

    def end_line() -> None:
        text = "".join(pieces)
        if text := text.strip() if preformatted else collapse_spaces(text):
            size = len(text.encode())
            is_aside = bool(aside) and not preformatted and _size(aside) > 0.8 * size
            lines.append(Line(text, size, min(size, _size(linked)) if linked else 0, is_aside, box))
        pieces.clear()
        linked.clear()
        aside.clear()

    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "start":
            if tag in BLOCKS:
                if pieces:
                    end_line()
                box = Box(element, tag, box, classify_element(element, tag), len(lines))
                preformatted += tag == "pre"
                if tag != "br":
                    boilerplate = None
            elif tag in NEVER_SHOWN:
                walk.skip_subtree()
                continue
            elif tag == "a" and element.get("href") is not None:
                link = element
            elif boilerplate is None and (purpose := classify_element(element, tag)) >= BOILERPLATE:
                # Some sites scatter such text through their sentences, to spoil copies.
                if purpose == HIDDEN and not len(element):
                    continue
                boilerplate = element
            text = element.text
        else:
            if tag in BLOCKS:
                if pieces:
                    end_line()
                box.end = len(lines)
                if box.end > box.start:
                    boxes.append(box)
                box = box.parent or page
                preformatted -= tag == "pre"
            elif element is link:
                link = None
            elif element is boilerplate:
                boilerplate = None
            text = element.tail
        if text and (pieces or not text.isspace()):
            pieces.append(text)
            if link is not None:
                linked.append(text)
            if boilerplate is not None:
                aside.append(text)
    page.end = len(lines)
    return Layout(lines, [*boxes, page])


def _size(pieces: list[str]) -> int:
    return len(collapse_spaces("".join(pieces)).encode())
