"""Extracts everything that the readers and the crawler want from a web page, in one parse."""

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from msgspec import Struct

from simlib.extract.article import Article, find_article
from simlib.extract.links import Link, find_links
from simlib.extract.metadata import read_metadata
from simlib.extract.parsing import Element, parse

FEED_TYPES = ("application/rss+xml", "application/atom+xml")
REFRESH = re.compile(r"""\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']*)""", re.IGNORECASE)


class Page(Struct, frozen=True):
    """A parsed web page: its article, its links and its instructions to robots.

    Addresses are as written, but for the article's.
    """

    article: Article
    is_article: bool
    """False for listing, navigation, search-result and empty pages."""
    links: list[Link]
    base: str | None
    canonical: str | None
    feeds: list[str]
    refresh: str | None
    """Where a meta refresh leads."""
    noindex: bool
    nofollow: bool
    tree: Element
    """For other extractors, which must not change it."""


def read_page(html: str, url: str | None = None, *, link_context: bool = False) -> Page:
    """Parse a page, and extract its article, links and metadata.

    `url` is where the page came from, if known; nothing is fetched.

    Raises ValueError, with a cause for the user, for a page past the limit of nesting or of one tag's attributes.
    """
    tree = parse(html)
    base = canonical = refresh = None
    feeds = []
    robots: set[str] = set()
    for element in tree.iter("base", "link", "meta"):
        if element.tag == "meta":
            content = element.get("content") or ""
            if (element.get("name") or "").lower() in ("robots", "simlib"):
                robots.update(re.split(r"\s*[,;]\s*|(?<![:\s])\s+", " ".join(content.lower().split())))
            elif (element.get("http-equiv") or "").lower() == "refresh" and (found := REFRESH.match(content)):
                refresh = refresh or found[1].strip() or None
        elif href := (element.get("href") or "").strip():
            relations = (element.get("rel") or "").lower().split()
            if element.tag == "base":
                base = base or href
            elif "canonical" in relations:
                canonical = canonical or href
            elif "alternate" in relations and (element.get("type") or "").lower().startswith(FEED_TYPES):
                feeds.append(href)
    metadata = read_metadata(tree)
    own = _own_address(url, base, canonical or metadata.meta.get("og:url"))
    article, is_article = find_article(tree, metadata, own)
    noindex, nofollow = (not robots.isdisjoint((word, "none")) for word in ("noindex", "nofollow"))
    links = find_links(tree, link_context)
    return Page(article, is_article, links, base, canonical, feeds, refresh, noindex, nofollow, tree)


def _own_address(url: str | None, base: str | None, stated: str | None) -> str | None:
    with suppress(ValueError):
        if stated and urlsplit(own := urljoin(urljoin(url or "", base), stated)).scheme in ("http", "https"):
            return own
    return url
