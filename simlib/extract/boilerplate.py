"""Tells boilerplate from content by an element's tag and attributes. Only words that many sites use belong here."""

import re
from functools import lru_cache

from simlib.extract.parsing import Element

# Templates put articles in boxes named like boilerplate, but hardly ever in those named like comments or pop-ups.
PLAIN, BODY, BOILERPLATE, FOREIGN, HIDDEN = range(5)

TAGS = frozenset(("nav", "aside", "footer", "header", "figcaption", "button", "menu", "label"))
TITLED = frozenset(("section", "h2", "h3", "h4", "h5", "h6", "span"))
HINT_ATTRIBUTES = frozenset(("class", "id", "hidden", "style", "role", "itemprop"))
ROLES = frozenset(("navigation", "complementary", "contentinfo", "banner", "search", "menu"))
BOILERPLATE_WORDS = re.compile(
    r"sidebar|footer|breadcrumb|related|recommend|newsletter|subscri[bp]|advert|sponsor|social|caption"
    r"|copyright|disclaimer|byline|pagination|popular|trending|toolbar|qrcode|navigation|navbar|signup|dropdown"
    r"|\b(?:nav|menu|side|aside|foot|header|ads?|promo|banner|share|sharing|login|author|bio|meta|tags|credits?"
    r"|crumbs?|pager|prev|next|gallery|slideshow|carousel|date|timestamp|teaser|cta|toc|tooltip|player|hovercard|rating"
    r"|screen reader|sr only|visually ?hidden|no ?print|no ?content|editsection|dateline)\b"
)
FOREIGN_TAGS = frozenset(("select", "textarea", "dialog"))
FOREIGN_WORDS = re.compile(r"comment(?!ary|ator)|consent|popup|\b(?:reply|replies|respond|cmt|pinglun|cookie|modal)\b")
BODY_WORDS = re.compile(r"\b(?:article|post|entry|story|news|blog) ?(?:body|content|text)$")
# These describe the page or its subject, as in "has-sidebar" and "category-social-media", and not the element.
STATES = re.compile(r"\b(?:has|with|no(?! ?print| ?content)|is|category|tag|format|type|status|topic) .*")
WORD_BREAK = re.compile(r"[^A-Za-z\s]+|(?<=[a-z])(?=[A-Z])")
NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# A site has a few hundred class lists, and repeats them on every page.
CACHED_NAMES = 1 << 13
MAX_CLASS_CHARS = 500


def classify_element(element: Element, tag: str) -> int:
    """Return what an element is for: PLAIN, BODY, BOILERPLATE, FOREIGN (comments and pop-ups) or HIDDEN."""
    purpose = BOILERPLATE if tag in TAGS else FOREIGN if tag in FOREIGN_TAGS else PLAIN
    # items() would search the attributes again for each value, which is quadratic.
    for name in element.keys():  # noqa: SIM118 - An element iterates over its children.
        if name not in HINT_ATTRIBUTES:
            continue
        value = element.get(name) or ""
        if name == "class" or name == "id":
            named = _classify_names(value[:MAX_CLASS_CHARS])
            # The id of a section is often its heading, as in "related-work".
            if not (named == BOILERPLATE and name == "id" and tag in TITLED):
                purpose = max(purpose, named)
        elif name == "hidden" or (name == "style" and NOT_DISPLAYED.search(value)):
            return HIDDEN
        elif name == "role" and value in ROLES:
            purpose = max(purpose, BOILERPLATE)
        elif name == "role" and value in ("dialog", "alertdialog"):
            purpose = FOREIGN
        elif name == "itemprop" and value == "articleBody":
            return BODY
    return purpose


@lru_cache(CACHED_NAMES)
def _classify_names(names: str) -> int:
    purposes = {_classify_name(name) for name in names.split()}
    return BODY if BODY in purposes and FOREIGN not in purposes else max(purposes, default=PLAIN)


@lru_cache(CACHED_NAMES)
def _classify_name(name: str) -> int:
    words = STATES.sub("", WORD_BREAK.sub(" ", name).lower())
    if FOREIGN_WORDS.search(words):
        return FOREIGN
    if BOILERPLATE_WORDS.search(words):
        return BOILERPLATE
    return BODY if BODY_WORDS.search(words) else PLAIN
