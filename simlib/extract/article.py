"""A web page's main text and metadata, without its menus, adverts and comments."""

import re
import unicodedata
import warnings
from copy import deepcopy
from typing import Any

from msgspec import Struct

BLOCKS = (
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "blockquote", "pre", "br", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "tr", "td", "th", "caption", "figcaption"),
)
NEVER_SHOWN = ("head", "script", "style", "template", "noscript")
FURNITURE = ("nav", "footer")
# A browser shows no NUL, so it is taken out of the page and is free to mark where blocks end.
BLOCK_END = "\0"
# A browser also reads on past the end tags, where the parser would stop.
IGNORED = re.compile(rf"{BLOCK_END}|</(?:body|html)\s*>", re.IGNORECASE)
HTML_SPACE = re.compile(r"[ \t\n\r\f]+")
NOT_LETTERS = re.compile(r"[\W_]+")


class Article(Struct, frozen=True):
    title: str | None
    text: str
    """Paragraphs, with a blank line between them."""
    author: str | None
    published: str | None
    """YYYY-MM-DD."""
    url: str | None
    """The address that the page gives as its own."""


def extract_article(html: str, url: str | None = None) -> Article:
    """`url` is where the page came from, if known; nothing is fetched.

    Raises ValueError, with a cause for the user, for a page that can be parsed only in part.
    """
    # Importing it warns of a proxy library that only its downloader would use.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura

    page = _parse(html)
    if page is None:
        return Article(None, "", None, None, url)
    shown = _shown_blocks(page, NEVER_SHOWN)
    # The extensive search takes any year in the text, or a copyright line, for the date.
    dates = {"extensive_search": False, "original_date": True}
    about = trafilatura.extract_metadata(deepcopy(page), default_url=url, date_config=dates)
    paragraphs = _shown_blocks(page, NEVER_SHOWN + FURNITURE) or shown
    if len(paragraphs) > 1 and (main := trafilatura.extract(page, url=url, include_comments=False, favor_recall=True)):
        paragraphs = _as_written(main.splitlines(), shown)
    return Article(about.title or None, "\n\n".join(paragraphs), about.author, about.date, about.url)


def _parse(html: str) -> Any:
    import lxml.etree
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = lxml.etree.fromstring(IGNORED.sub("", html).encode(errors="replace"), parser)
    # At its limit of depth the parser stops without raising, and the rest of the page would be lost unseen.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise ValueError("is nested too deeply to parse; save its text as .txt")
    return page


def _shown_blocks(page: Any, skipped: tuple[str, ...]) -> list[str]:
    """The text outside the skipped tags, a block at a time, spaced as a browser shows it."""
    from lxml import etree

    pieces = []
    walk = etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCKS:
            pieces.append(BLOCK_END)
        if event == "end":
            pieces.append(element.tail or "")
        elif element.tag in skipped:
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    blocks = (HTML_SPACE.sub(" ", block).strip() for block in "".join(pieces).split(BLOCK_END))
    return [block for block in blocks if block]


def _as_written(lines: list[str], shown: list[str]) -> list[str]:
    """Trafilatura drops invisible characters, which are evidence of a disguised copy; this puts them back."""
    originals: dict[str, list[str]] = {}
    for block in reversed(shown):
        originals.setdefault(_letters(block), []).append(block)
    paragraphs = []
    for line in lines:
        key = _letters(line)
        if not key:
            continue
        if key not in originals:
            paragraphs.append(line.strip())
        # On short pages trafilatura may give a block twice; it counts only as often as the page has it.
        elif originals[key]:
            paragraphs.append(originals[key].pop())
    return paragraphs


def _letters(text: str) -> str:
    return NOT_LETTERS.sub("", unicodedata.normalize("NFC", text))
