"""Finds every link of a page, menus included, in order."""

from lxml import etree
from msgspec import Struct

from simlib.extract.parsing import BLOCKS, NEVER_SHOWN, Element

ADDRESSES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
CONTEXT_CHARS = 75  # characters of context; about a sentence in all
MAX_ANCHOR_CHARS = 300  # an unclosed link runs on to the end of the page


class Link(Struct, frozen=True, gc=False):
    href: str
    """As written; the caller resolves it against the page's `base`."""
    anchor: str
    context: str
    """The anchor and the text on each side of it. Like `anchor`, it is filled only on request."""
    nofollow: bool


def find_links(tree: Element, with_context: bool) -> list[Link]:
    text, spans = _text_and_spans(tree) if with_context else ("", {})
    links = []
    for element in tree.iter(*ADDRESSES):
        if (href := element.get(ADDRESSES[element.tag])) is None:
            continue
        anchor = context = ""
        if element in spans:
            start, end = spans[element]
            end = min(end, start + MAX_ANCHOR_CHARS)
            anchor = " ".join(text[start:end].split()) or _alt_text(element)
            context = " ".join(text[max(0, start - CONTEXT_CHARS) : end + CONTEXT_CHARS].split())
        links.append(Link(href, anchor, context, "nofollow" in (element.get("rel") or "").lower()))
    return links


def _alt_text(element: Element) -> str:
    picture = element.find("img")
    described = element.get("title") or element.get("alt") or (picture is not None and picture.get("alt")) or ""
    return described[:MAX_ANCHOR_CHARS]


def _text_and_spans(tree: Element) -> tuple[str, dict[Element, tuple[int, int]]]:
    """The page's text, and where each link is in it."""
    pieces: list[str] = []
    spans: dict[Element, tuple[int, int]] = {}
    length = 0
    walk = etree.iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in ADDRESSES:
            spans[element] = (length if event == "start" else spans[element][0], length)
        if event == "start" and tag in NEVER_SHOWN:
            walk.skip_subtree()
            continue
        piece = (element.text if event == "start" else element.tail) or ""
        # Indentation would use up the context.
        piece = " " * (tag in BLOCKS or piece[:1].isspace()) + " ".join(piece.split()) + " " * piece[-1:].isspace()
        if piece and not (piece.isspace() and pieces and pieces[-1].endswith(" ")):
            pieces.append(piece)
            length += len(piece)
    return "".join(pieces), spans
