"""Parses HTML, however broken, into one tree that every extractor reads and none changes."""

import re
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

BLOCKS = {
    *("html", "body", "p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "form"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "li", "dt", "dd", "blockquote", "pre", "br", "hr"),
    *("table", "tr", "td", "th", "caption", "figure", "figcaption", "center", "address", "details", "summary"),
    *("fieldset", "legend", "dialog", "menu", "button", "select", "option", "textarea"),
}
# Not `head`: where a page has no body tag, the parser leaves the tags that it doesn't know in the head.
NEVER_SHOWN = frozenset(
    ("title", "script", "style", "template", "noscript", "noembed", "noframes", "iframe", "svg", "video", "audio", "rp")
)
# A browser reads on past these end tags, where the parser would stop.
PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
# The parser is quadratic in one tag's attributes. An article pasted unquoted into a meta tag makes a few thousand.
MAX_ATTRIBUTES = 5000
# The HTML standard, on one page, has about a third of a million. The extractors take a kilobyte or two for each.
MAX_TAGS = 500_000
ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+)|)"""
TAG_REST = rb"(?>(?:%b){0,%d})[\s/]*+(?:>|\Z)" % (ATTRIBUTE, MAX_ATTRIBUTES)
RAW_TEXT = (b"script", b"style", b"title", b"textarea", b"xmp", b"iframe", b"noembed", b"noframes")
# Matches a page up to its first tag with more. Comments and raw text are passed over, whatever they look like.
# The last branch, (?!), makes Python before 3.11.5 step back from a possessive repeat's failed try.
WITHIN_LIMIT = re.compile(
    rb"(?:[^<]*+<(?:(?![a-z]|!--)|!(?=--).*?(?:--!?>|\Z)|%b|[a-z][^\s/>]*+%b)|(?!))*+[^<]*+"
    % (
        b"|".join(rb"%b(?=[\s>])%b(?:(?<=/>)|(?:[^<]++|<(?!/%b)|(?!))*+)" % (tag, TAG_REST, tag) for tag in RAW_TEXT),
        TAG_REST,
    ),
    re.IGNORECASE | re.DOTALL,
)
HTML_SPACE = re.compile(r"[ \t\n\r\f]+")


def parse(html: str) -> Element:
    """Parse a page into a tree.

    Raises ValueError, with a cause for the user, for a page that is past a limit of the parser's.
    """
    markup = PAGE_END.sub(b"", html.encode(errors="replace").replace(b"\0", b""))
    if len(markup) > MAX_TAGS and markup.count(b"<") - markup.count(b"</") > MAX_TAGS:
        raise ValueError(f"has more than the limit of {MAX_TAGS:,} tags; save its text as .txt")
    if not WITHIN_LIMIT.fullmatch(markup):
        raise ValueError(f"has a tag with more than {MAX_ATTRIBUTES:,} attributes; save its text as .txt")
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    tree = etree.fromstring(markup, parser)
    # At its limit of depth the parser stops without raising, and the rest of the page would be lost unseen.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise ValueError("is nested too deeply, past the limit of 2,048 levels; save its text as .txt")
    return etree.Element("html") if tree is None else tree


def collapse_spaces(text: str) -> str:
    """Collapse white space as a browser does.

    Other spaces and invisible characters are evidence of a disguise, and stay.
    """
    text = text.strip()
    # These searches together take a tenth of the time of the substitution.
    if "\n" in text or "  " in text or "\t" in text or "\r" in text or "\f" in text:
        return HTML_SPACE.sub(" ", text)
    return text
