"""Sanitises someone else's page: it looks the same, but nothing in it runs, submits, leads away or loads."""

from lxml import etree

from simlib.extract.parsing import NEVER_SHOWN, Element

REMOVED = (NEVER_SHOWN - {"style", "noscript"}) | {
    *("link", "meta", "base", "object", "embed", "applet", "frame", "frameset", "math", "source", "track", "portal"),
    *("input", "select", "textarea"),
}
# A browser reads what is in the last three otherwise than the parser does.
MADE_PLAIN = ("form", "button", "dialog", "noscript", "xmp", "plaintext")
KEPT = {
    *("class", "id", "style", "title", "alt", "lang", "dir", "hidden", "width", "height", "align", "valign"),
    *("colspan", "rowspan", "border", "cellpadding", "cellspacing", "bgcolor", "color", "size", "data-simlib"),
}


def sanitise_html(tree: Element) -> str:
    """Sanitise a tree in place, and return its HTML.

    Styles may still name addresses, which the report's policy keeps the browser from loading.
    """
    etree.strip_elements(tree, *REMOVED, with_tail=False)
    for element in tree.iter():
        if element.tag in MADE_PLAIN:
            element.tag = "span" if element.tag == "button" else "div"
        kept = {name: element.get(name, "") for name in sorted(KEPT.intersection(element.keys()))}
        element.attrib.clear()
        element.attrib.update({name: value for name, value in kept.items() if value.isprintable()})
    return etree.tostring(tree, method="html", encoding="unicode")
