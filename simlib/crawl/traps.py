"""Detects crawler traps: tells an endless run of pages, such as a calendar, from a long list of articles.

Addresses of one shape share a pattern. Each page that is no new article counts against its pattern. Each article clears
the count of its own pattern and of those on its trail, once for each. A calendar's pages can pass for articles, so a
text that differs from an earlier one only in its digits is no new article for its own pattern.
"""

import re
import zlib
from collections.abc import Mapping
from hashlib import sha256

from simlib.crawl.fetch_results import FetchResult
from simlib.crawl.state import FrontierUrl, UrlPattern
from simlib.fetching.urls import url_path

MAX_SEGMENTS = 4  # of a path; relative links can make one grow without end
FREE_DEPTH = 3  # a site's sections and subsections, of which there may be many before the first article
MAX_PATIENCE = 100  # the further barren pages that a pattern can earn, at one for each article
ANCESTORS = 3  # as from a list of years to a month, a day and an article
MAX_TRAIL = 12
NOTICE_BYTES = 400  # a shorter text of known wording is no gain for its trail either; a longer one may be a report
TRUSTED = "-"
"""On the trail of an address that an article or a sitemap links to."""
_VARIABLE = re.compile(r"[^/]*\d[^/]*")


def url_pattern(url: str) -> str:
    """Return a hash of the URL's shape: its path and parameter names, with the parts that hold digits masked."""
    path, _, query = url_path(url).partition("?")
    segments = _VARIABLE.sub("#", path).split("/")[1 : MAX_SEGMENTS + 1]
    names = sorted({_VARIABLE.sub("#", pair.partition("=")[0]) for pair in query.split("&")})
    return f"{zlib.crc32(repr((segments, names)).encode()):08x}"


def hash_wording(text: str) -> int:
    """Hash a text without its digits."""
    return int.from_bytes(sha256(text.encode().translate(None, b"0123456789")).digest()[:8])


def is_notice(text: str) -> bool:
    """Return whether a text is as short as a notice such as "No events"."""
    return len(text[:NOTICE_BYTES].encode()) < NOTICE_BYTES


def has_new_article(result: FetchResult) -> bool:
    """Return whether the page has an article that makes the pages before it worth following."""
    return result.is_new_wording or (result.is_new_text and not is_notice(result.text))


def tally_patterns(result: FetchResult, page: FrontierUrl) -> list[tuple[str, bool]]:
    """Return the patterns that a fetch result speaks for, and those that it speaks against."""
    own = url_pattern(page.url)
    trail = set(page.trail.split()) - {own, TRUSTED} if has_new_article(result) else set()
    counts = result.is_new_wording or not (page.checked or result.target)
    return [(name, True) for name in trail] + [(own, result.is_new_wording)] * counts


def start_trail(page: FrontierUrl) -> str:
    """Return the trail of the addresses that are first found on a page which is no article."""
    earlier = [pattern for pattern in page.trail.split()[: ANCESTORS - 1] if pattern != TRUSTED]
    return " ".join(dict.fromkeys([url_pattern(page.url), *earlier]))


def extend_trail(trail: str, pattern: str) -> str:
    """Return the trail with one more pattern, if it lacks it and has room."""
    if pattern in trail or (pattern != TRUSTED and trail.count(" ") >= MAX_TRAIL):
        return trail
    return f"{trail} {pattern}".lstrip()


def deciding_patterns(page: FrontierUrl) -> list[str]:
    """Return the patterns that must all be barren for it to be held back: its own, and its finder's.

    None if it is safe.
    """
    if page.checked or page.depth <= FREE_DEPTH or not page.trail or TRUSTED in page.trail:
        return []
    return [url_pattern(page.url), page.trail.split()[0]]


def is_trapped(page: FrontierUrl, patterns: Mapping[str, UrlPattern], max_barren: int) -> bool:
    """Return whether all of a page's deciding patterns have gone too long without a new article."""
    counts = [patterns[name] for name in deciding_patterns(page)]
    return bool(counts) and all(each.barren >= max_barren + min(each.articles, MAX_PATIENCE) for each in counts)
