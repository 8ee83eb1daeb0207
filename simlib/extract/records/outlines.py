"""Marks the records and their fields in a page's tree, for a report to outline."""

import re
from collections import defaultdict

from lxml import etree

from simlib.extract.parsing import Element
from simlib.extract.records.dom import TEXT, Node
from simlib.extract.records.labelling import Post

ROLE = "data-simlib"
CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]")


def mark_posts(tree: Element, posts: list[Post]) -> None:
    """Mark each post's parts in the tree with the attribute `ROLE`. A text gets a span to carry it."""
    for element in tree.iter():
        element.attrib.pop(ROLE, "")
    texts: dict[Element, dict[str, str]] = defaultdict(dict)

    def mark(node: Node | None, role: str) -> None:
        if node and node.tag == TEXT:
            texts[node.element][node.text] = role
        elif node:
            node.element.set(ROLE, role)

    for post in posts:
        for node in post.region.root.ancestors():
            if node.parent and node.hiding > node.parent.hiding:
                mark(node, "opened")
    for post in posts:
        for node in post.region.nodes:
            mark(node if node.tag != TEXT and node.end > node.start else None, "record")
        for node in post.texts:
            mark(node, "text")
        rating = post.rating.node if post.rating else None
        for field, role in ((post.title, "title"), (post.author, "author"), (post.date, "date"), (rating, "rating")):
            mark(field, role)
    for element, roles in texts.items():
        for child in list(element):
            if role := roles.get(child.tail or "", ""):
                span, child.tail = _span(child.tail, role), None
                child.addnext(span)
        if role := roles.get(element.text or "", ""):
            span, element.text = _span(element.text, role), None
            element.insert(0, span)


def _span(text: str | None, role: str) -> Element:
    span = etree.Element("span", {ROLE: role})
    # The parser keeps control characters, but lxml refuses to be given them.
    span.text = CONTROL.sub(" ", text or "")
    return span
