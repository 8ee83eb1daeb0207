"""Parses sitemaps, RSS and Atom, which list addresses and when each last changed."""

import calendar
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from simlib.fetching.urls import normalise
from simlib.timestamps import DAY_US, to_timestamp

_ROOT = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?(\w+)", re.DOTALL)
_HEAD_BYTES = 4096


class SitemapEntry(NamedTuple):
    url: str
    modified: int | None
    """The latest moment at which it may have changed, in microseconds since 1970."""
    is_listing: bool
    """Whether it is a further sitemap."""


def parse_sitemap(body: bytes, base: str) -> list[SitemapEntry] | None:
    """Return the entries of a sitemap or feed, or None if it is neither. A damaged one gives what can be read."""
    root = _ROOT.match(body, 0, _HEAD_BYTES)
    if root and root[1] in (b"urlset", b"sitemapindex"):
        entries = _parse_urlset(body.lstrip())
    elif root and root[1] in (b"rss", b"feed", b"RDF"):
        entries = _parse_feed(body)
    else:
        return None
    return [entry._replace(url=url) for entry in entries if entry.url and (url := normalise(entry.url, base))]


def _parse_urlset(body: bytes) -> Iterator[SitemapEntry]:
    # A bare & is the commonest fault, and the parser's recovery would drop it from the address.
    mended = io.BytesIO(re.sub(rb"(<!\[CDATA\[[^\]<]*\]\]>)|&(?!#?\w+;)", lambda found: found[1] or b"&amp;", body))
    with suppress(etree.XMLSyntaxError):
        for _, entry in etree.iterparse(mended, tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False):
            changed = entry.findtext("{*}lastmod") or entry.findtext(".//{*}publication_date") or ""
            url = (entry.findtext("{*}loc") or "").strip()
            yield SitemapEntry(url, _parse_lastmod(changed.strip()), entry.tag.endswith("sitemap"))
            entry.clear()


def _parse_lastmod(date: str) -> int | None:
    with suppress(ValueError):
        return to_timestamp(date) + (DAY_US if len(date) <= len("2024-03-31") else 0)
    return None


def _parse_feed(body: bytes) -> Iterator[SitemapEntry]:
    import feedparser

    # A stream, since it would take bytes for the name of a file.
    for entry in feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False).entries:
        changed = dict(entry).get("updated_parsed") or entry.get("published_parsed")
        yield SitemapEntry(entry.get("link", ""), changed and calendar.timegm(changed) * 10**6, False)
