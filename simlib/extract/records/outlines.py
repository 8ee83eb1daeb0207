"""Marks the records and their fields in a page's tree, for a report to outline."""

from collections import defaultdict

from lxml import etree

from simlib.extract.parsing import Element
from simlib.extract.records.naming import Post
from simlib.extract.records.vision import TEXT, Node

ROLE = "data-simlib"


def outline(tree: Element, posts: list[Post]) -> None:
    """Changes the tree: each part gets the attribute `ROLE`, and a text gets a span to carry it."""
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
    span.text = "".join(
        each if (each >= " " and each not in "\ufffe\uffff") or each in "\n\t" else " " for each in text or ""
    )
    return span
