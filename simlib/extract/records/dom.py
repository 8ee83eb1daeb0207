"""The vision DOM: a page's tree with each node's box, font and visibility, estimated or as a browser measured them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from msgspec import Struct

from simlib.extract.parsing import NEVER_SHOWN, Element
from simlib.extract.records.dates import has_date, match_date
from simlib.extract.records.styles import BASE_FONT, Style, Styles, to_pixels

MEASURES = "data-simlib-box"
PAGE_WIDTH = 1280.0
MAX_DEPTH = 512  # as in browsers
MAX_ELEMENTS = 200_000  # a thread of a thousand posts has half as many
TEXT = "#text"
TEXT_STYLE = Style(TEXT, (), False, False, False, False, None, None, None)
# What a page keeps in <noscript> is what a reader without scripts sees, and some forums put whole threads there.
SKIPPED = (NEVER_SHOWN - {"noscript"}) | {"select", "textarea", "link", "meta", "input"}
LINE_HEIGHT, BYTE_WIDTH = 1.3, 0.5  # in font sizes
DATE_PIECES, DATE_PIECE = 3, 14  # texts, and characters in each
INDENTS = {"ul": 40.0, "ol": 40.0, "dd": 40.0, "blockquote": 40.0}


class Node(Struct, eq=False):
    """An element, or a run of text in `element`. It holds the page's `texts[start:end]`."""

    element: Element
    tag: str
    style: Style
    parent: "Node | None"
    index: int
    """Its place among its parent's children."""
    start: int
    end: int
    x: float
    y: float
    width: float
    height: float
    font: float
    is_bold: bool
    hiding: int
    """How many of it and its ancestors are hidden. A list in a closed tab counts; what is hidden within it doesn't."""
    link: Element | None
    children: "list[Node]"
    text: str = ""
    line: int = 0
    """Of a text: goes up by one at a line break, and by more between blocks."""
    is_spaced: bool = False
    """Whether white space comes before a text."""
    is_date: bool = False
    shape: str | None = None
    hints: int | None = None
    """These two are worked out for the few nodes that need them."""

    def ancestors(self) -> "Iterator[Node]":
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def walk(self) -> "Iterator[Node]":
        """Yield this node and all within it, in the page's order."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children[::-1]

    def holds(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end


class Dom(Struct, frozen=True):
    """A page's vision DOM, with its text nodes in order and running totals over them."""

    root: Node
    texts: list[Node]
    parents: list[Node]
    """The elements with children, each after those within it."""
    sizes: list[int]
    """Bytes before each text. Chinese and English say about as much in a byte."""
    linked: list[int]
    dates: list[int]
    anchors: set[str]
    title: str

    def size(self, node: Node) -> int:
        return self.sizes[node.end] - self.sizes[node.start]

    def has_date(self, node: Node) -> bool:
        return self.dates[node.end] > self.dates[node.start]

    def shown(self, node: Node) -> list[Node]:
        """Return the texts that show where the node does."""
        return [text for text in self.texts[node.start : node.end] if text.hiding <= node.hiding]


def build_dom(tree: Element, measured: bool) -> Dom:
    """Build a page's vision DOM. `measured` says that a browser marked each element's box.

    Raises ValueError, with a cause for the user, for a page past the limit of depth or size.
    """
    if tree.xpath("count(//*)") > MAX_ELEMENTS:  # type: ignore[operator]
        raise ValueError(f"has more than {MAX_ELEMENTS:,} elements; save fewer comments to a page")
    flow = _LayoutEngine(Styles(tree), measured)
    root = Node(tree, "", TEXT_STYLE, None, 0, 0, 0, 0.0, 0.0, PAGE_WIDTH, 0.0, BASE_FONT, False, 0, None, [])
    flow.place(tree, "html", root, 0)
    texts = flow.texts
    root.end = len(texts)
    sizes = [len(text.text.strip().encode()) for text in texts]
    linked = (0 if text.link is None else size for text, size in zip(texts, sizes, strict=True))
    sums = ([0, *accumulate(counts)] for counts in (sizes, linked, (text.is_date for text in texts)))
    title = " ".join(tree.findtext(".//title", "").split())
    anchors: Any = tree.xpath("//@id | //a/@name", smart_strings=False)
    return Dom(root, texts, flow.parents, next(sums), next(sums), next(sums), set(anchors) - {""}, title)


class _LayoutEngine:
    """Lays a page out in one pass: blocks go down, and text, cells and floats go across."""

    def __init__(self, styles: Styles, measured: bool) -> None:
        self.styles, self.measured = styles, measured
        self.texts: list[Node] = []
        self.parents: list[Node] = []
        self.y = self.across = 0.0
        self.line, self.is_spaced = 0, False

    def place(self, element: Element, tag: str, parent: Node, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ValueError(f"is nested more than {MAX_DEPTH} levels deep; save it again from a browser")
        style, start = self.styles.of(element, tag), len(self.texts)
        node = Node(
            *(element, tag, style, parent, len(parent.children), start, start, parent.x, self.y, parent.width, 0.0),
            parent.font,
            parent.is_bold if style.is_bold is None else style.is_bold,
            parent.hiding,
            element if tag == "a" and element.get("href") is not None else parent.link,
            [],
        )
        if style.is_block:
            self._break(node, 2)
        is_measured = self.measured and _measure(node, parent)
        if not is_measured:
            self._estimate(node, parent)
        parent.children.append(node)
        if text := element.text:
            self._write(text, node)
        for child in element:
            if (name := child.tag) == "br":
                self._break(node, 1)
            elif name not in SKIPPED:
                self.place(child, name, node, depth + 1)
            if text := child.tail:
                self._write(text, node)
        if tag == "time" and not node.children and (written := element.get("datetime")):
            self._write(written, node)  # A script would have filled it in.
        if 1 < len(self.texts) - start <= DATE_PIECES:
            self._join_date(node)
        node.end = len(self.texts)
        if style.is_block:
            self._break(node, 2)
        if node.children:
            self.parents.append(node)
        if not is_measured:
            if style.is_row:
                self.y = max((cell.y + cell.height for cell in node.children), default=self.y)
            node.height = self.y - node.y

    def _join_date(self, node: Node) -> None:
        """Makes one text of a date whose parts have a style each, as in "<b>3</b> days ago"."""
        pieces = self.texts[node.start :]
        if any(piece.is_date or len(piece.text) > DATE_PIECE or piece.hiding > node.hiding for piece in pieces):
            return
        written = match_date(joined := " ".join(piece.text.strip() for piece in pieces))
        if written and not written.before and not written.after and len(written.parts) > 2:
            del self.texts[node.start :]
            while self.parents and node in self.parents[-1].ancestors():
                self.parents.pop()
            node.children.clear()
            self._write(joined, node)

    def _estimate(self, node: Node, parent: Node) -> None:
        style = node.style
        if style.is_hidden or node.element.get("hidden") is not None or (self.measured and node.tag == "noscript"):
            node.hiding += 1
        if style.font:
            node.font = to_pixels(style.font, parent.font, parent.font) or parent.font
        if not style.is_block:
            return
        width = to_pixels(style.width, parent.width, node.font) if style.width else None
        if parent.style.is_row or (style.is_floated and width):
            before = parent.children[-1] if parent.children else None
            if before and (parent.style.is_row or before.style.is_floated):
                edge = before.x + before.width
                if parent.style.is_row or edge + (width or 0) <= parent.x + parent.width + 1:
                    node.x, self.y = edge, before.y
            width = width or (parent.x + parent.width - node.x) / max(1, len(parent.element) - node.index)
        elif indent := INDENTS.get(node.tag):
            node.x, node.width = node.x + indent, node.width - indent
        node.y, node.width = self.y, max(node.font, min(width or node.width, parent.width))

    def _break(self, node: Node, lines: int) -> None:
        self.line += lines
        if self.across:
            self.y += LINE_HEIGHT * node.font * (1 + self.across // max(node.width, 1.0))
            self.across = 0.0

    def _write(self, text: str, parent: Node) -> None:
        if text.isspace():
            self.is_spaced = True
            return
        start, font = len(self.texts), parent.font
        is_date = parent.tag == "time" or has_date(text)
        node = Node(
            *(parent.element, TEXT, TEXT_STYLE, parent, len(parent.children), start, start + 1, parent.x, parent.y),
            *(parent.width, font, font, parent.is_bold, parent.hiding, parent.link, [], text, self.line),
            *(self.is_spaced, is_date),
        )
        self.texts.append(node)
        parent.children.append(node)
        self.is_spaced = False
        if not parent.hiding:
            self.across += BYTE_WIDTH * font * len(text.strip())


def _measure(node: Node, parent: Node) -> bool:
    with suppress(ValueError):
        *box, weight, is_visible = map(float, (node.element.get(MEASURES) or "").split())
        node.x, node.y, node.width, node.height, node.font = box
        node.is_bold = weight >= 600
        # Within a hidden part the browser measures nothing, so the markup must tell what would show.
        node.hiding += node.style.is_hidden if parent.hiding else not is_visible
        if not node.width:
            node.x, node.width = parent.x, parent.width
        return True
    return False
