"""Reads the hints that an element's tag and attributes give of its role. Only words that many sites use belong here."""

import re
from functools import lru_cache
from itertools import islice

from simlib.extract.boilerplate import WORD_BREAK
from simlib.extract.records.dom import TEXT, Node

POST, AUTHOR, BODY, TITLE, SIGNATURE, QUOTE, RATING, ASIDE, OTHER_DATE, THREAD, DETAIL, OPENING, DATE = (
    1 << n for n in range(13)
)
WORDS = {
    POST: r"comment(?!ary)|kommentar|\b(?:reviews?|repl(?:y|ies)|answers?|cmt|testimonials?)\b",
    THREAD: r"\b(?:post|message|msg|thread|topic|discussion|forum|question)",
    OPENING: r"\b(?:thread|topic|discussion|question)\b",
    AUTHOR: r"author|user ?name|nick|\b(?:poster|user|name|fn|member|creator|reviewer|commenter|by)\b",
    BODY: r"(?:body|content|text|message|description)\b",
    TITLE: r"\b(?:title|titel|titre|subject|headline|heading|summary)\b",
    SIGNATURE: r"signature|\b(?:sig|sign|signatur)\b",
    QUOTE: r"quot(?:e|ation)|zitat",
    RATING: r"rating|\b(?:stars?|score|rated?|grade)\b|[a-z]star\b",
    ASIDE: r"sidebar|related|recommend|popular|trending|teaser|promo|advert|sponsor|tweet"
    r"|\b(?:recent|latest|nav|menu)\b",
    DATE: r"(?<!up)date|time|publish|created",
    OTHER_DATE: r"join|regist|\b(?:edit|edited|modified|since|last)\b",
    DETAIL: r"avatar|\b(?:rank|badges?|reputation|role|location|count|level|likes?|votes?|button|btn|icon)\b"
    r"|user title",
}
PATTERNS = {hint: re.compile(words) for hint, words in WORDS.items()}
TAGS = {"blockquote": QUOTE, "nav": ASIDE, "aside": ASIDE, "button": DETAIL, "label": DETAIL}
TAGS |= {f"h{n}": TITLE for n in range(1, 7)}
ATTRIBUTES = ("class", "id", "itemprop", "data-testid", "data-hook")
MAX_CLASS_CHARS = 300
CACHED_NAMES = 1 << 13


def node_hints(node: Node) -> int:
    """Return the roles that a node's tag and attributes hint at, as bit flags."""
    if node.hints is None:
        hints = TAGS.get(node.tag, 0) | (_match_hints(node.tag) if "-" in node.tag else 0)
        for attribute in ATTRIBUTES if node.tag != TEXT else ():
            # In microdata, a review's title and its author both have a "name".
            if (names := node.element.get(attribute)) and (attribute, names) != ("itemprop", "name"):
                hints |= _match_hints(names[:MAX_CLASS_CHARS].rstrip("0123456789"))
        if node.tag != TEXT and node.element.get("itemprop") == "name":
            around = islice(node.ancestors(), 4)
            hints |= AUTHOR * any("author" in above.element.get("itemprop", "") for above in around)
        node.hints = hints
    return node.hints


def hints_near(node: Node, levels: int) -> int:
    """Return the hints of a node and of its nearest `levels` ancestors."""
    hints = node_hints(node)
    while levels and node.parent and node.parent.tag not in ("body", "html"):
        node, levels = node.parent, levels - 1
        hints |= node_hints(node)
    return hints


@lru_cache(CACHED_NAMES)
def _match_hints(names: str) -> int:
    words = WORD_BREAK.sub(" ", names).lower()
    return sum(hint for hint, pattern in PATTERNS.items() if pattern.search(words))
