"""What an element's tag and attributes say it is for. Only words that many unrelated sites use belong here."""

import re
from functools import lru_cache

from simlib.extract.parsing import Element

# Templates put articles in boxes named like furniture, but hardly ever in those named like comments or pop-ups.
PLAIN, BODY, FURNITURE, FOREIGN, HIDDEN = range(5)

TAGS = frozenset(("nav", "aside", "footer", "header", "figcaption", "button", "menu", "label"))
TITLED = frozenset(("section", "h2", "h3", "h4", "h5", "h6", "span"))
TELLING = frozenset(("class", "id", "hidden", "style", "role", "itemprop"))
ROLES = frozenset(("navigation", "complementary", "contentinfo", "banner", "search", "menu"))
FURNITURE_WORDS = re.compile(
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
LONGEST_NAMES = 500


def purpose_of(element: Element, tag: str) -> int:
    purpose = FURNITURE if tag in TAGS else FOREIGN if tag in FOREIGN_TAGS else PLAIN
    # items() would search the attributes again for each value, which is quadratic.
    for name in element.keys():  # noqa: SIM118 - An element iterates over its children.
        if name not in TELLING:
            continue
        value = element.get(name) or ""
        if name == "class" or name == "id":
            named = _named(value[:LONGEST_NAMES])
            # The id of a section is often its heading, as in "related-work".
            if not (named == FURNITURE and name == "id" and tag in TITLED):
                purpose = max(purpose, named)
        elif name == "hidden" or (name == "style" and NOT_DISPLAYED.search(value)):
            return HIDDEN
        elif name == "role" and value in ROLES:
            purpose = max(purpose, FURNITURE)
        elif name == "role" and value in ("dialog", "alertdialog"):
            purpose = FOREIGN
        elif name == "itemprop" and value == "articleBody":
            return BODY
    return purpose


@lru_cache(CACHED_NAMES)
def _named(names: str) -> int:
    purposes = {_name(name) for name in names.split()}
    return BODY if BODY in purposes and FOREIGN not in purposes else max(purposes, default=PLAIN)


@lru_cache(CACHED_NAMES)
def _name(name: str) -> int:
    words = STATES.sub("", WORD_BREAK.sub(" ", name).lower())
    if FOREIGN_WORDS.search(words):
        return FOREIGN
    if FURNITURE_WORDS.search(words):
        return FURNITURE
    return BODY if BODY_WORDS.search(words) else PLAIN
