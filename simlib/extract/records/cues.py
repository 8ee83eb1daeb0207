"""What an element's attributes hint that it is. Only words that many unrelated sites use belong here."""

import re
from functools import lru_cache

from simlib.extract.furniture import WORD_BREAK
from simlib.extract.records.vision import TEXT, Node

POST, AUTHOR, BODY, TITLE, SIGNATURE, QUOTE, RATING, ASIDE, OTHER_DATE, THREAD, DETAIL = (1 << bit for bit in range(11))
WORDS = {
    POST: r"comment(?!ary)|kommentar|\b(?:reviews?|repl(?:y|ies)|answers?|cmt|testimonials?)\b",
    THREAD: r"\b(?:post|message|msg|thread|topic|discussion|forum|question)",
    AUTHOR: r"author|user ?name|nick|\b(?:poster|user|name|fn|member|creator|reviewer|commenter|by)\b",
    BODY: r"(?:body|content|text|message|description)\b",
    TITLE: r"\b(?:title|subject|headline|summary)\b",
    SIGNATURE: r"signature|\b(?:sig|sign|signatur)\b",
    QUOTE: r"quot(?:e|ation)|zitat",
    RATING: r"rating|\b(?:stars?|score|rated?|grade)\b|[a-z]star\b",
    ASIDE: r"sidebar|related|recommend|popular|trending|teaser|promo|advert|sponsor|tweet|\b(?:recent|latest|nav|menu)\b",
    OTHER_DATE: r"join|regist|\b(?:edit|edited|modified|since|last)\b",
    DETAIL: r"avatar|\b(?:rank|badge|role|location|count|level|likes?|votes?|button|btn|icon)\b|user title",
}
PATTERNS = {cue: re.compile(words) for cue, words in WORDS.items()}
TAGS = {"blockquote": QUOTE, "nav": ASIDE, "aside": ASIDE, "button": DETAIL} | {f"h{n}": TITLE for n in range(1, 7)}
LONGEST_NAMES = 300
CACHED_NAMES = 1 << 13


def cues_of(node: Node) -> int:
    if node.tag == TEXT:
        return 0
    cues = TAGS.get(node.tag, 0)
    for attribute in ("class", "id", "itemprop", "data-testid", "data-hook"):
        if names := node.element.get(attribute):
            cues |= _named(names[:LONGEST_NAMES].rstrip("0123456789"))
    return cues | _named(node.tag) if "-" in node.tag else cues


def cues_around(node: Node, levels: int) -> int:
    """Those of the node and its nearest ancestors."""
    cues = cues_of(node)
    for ancestor, _ in zip(node.ancestors(), range(levels), strict=False):
        if ancestor.tag in ("body", "html"):
            break
        cues |= cues_of(ancestor)
    return cues


@lru_cache(CACHED_NAMES)
def _named(names: str) -> int:
    words = WORD_BREAK.sub(" ", names).lower()
    return sum(cue for cue, pattern in PATTERNS.items() if pattern.search(words))
