"""Restores long posts, which are often cut short with "… more" and have the rest hidden beside them."""

import re
from itertools import takewhile

from simlib.extract.records.dom import Dom, Node
from simlib.extract.records.repeats import Region

ELLIPSIS = re.compile(r"(?:\.\.\.|…)\W{0,2}$")
BUTTON = 20  # bytes, as in "Read more"
OPENING = 20  # characters by which the whole text is told from the rest of it


def expand_truncated(dom: Dom, region: Region, shown: list[Node]) -> list[Node]:
    """Return a post's texts, with the hidden rest if those that are shown are cut short."""
    cut = next((text for text in shown[-2:] if ELLIPSIS.search(text.text.rstrip()[-6:])), None)
    if cut is None:
        return shown
    following = [text for text in dom.texts[cut.end : region.end] if text.link is None]
    if following and following[0].hiding <= cut.hiding and dom.size(following[0]) < BUTTON:
        del following[0]
    rest = list(takewhile(lambda text: text.hiding > cut.hiding and not text.is_date, following))
    if sum(map(dom.size, rest)) < BUTTON:
        return shown
    if rest[0].text.strip()[:OPENING] == shown[0].text.strip()[:OPENING]:
        return rest
    before = [text for text in shown if text.start <= cut.start and (text is not cut or dom.size(cut) > 3)]
    return [*before, *rest] if rest[0].line == cut.line else shown
