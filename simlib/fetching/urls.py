"""Normalises URLs to one spelling each, so that no page is fetched twice."""

import re
from functools import lru_cache

from ada_url import join_url, normalize_url

MAX_URL_CHARS = 4096  # servers refuse twice this; a longer one is a trap's
# Parameters that say where a visitor came from, or who it is, and never what the page shows.
TRACKING = re.compile(
    r"(?:utm_\w+|[fg]clid|fbclid|[dy]clid|msclkid|[gw]braid|igshid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|mkt_tok|spm|scm"
    r"|hmsr|hmpl|hmcu|hmkw|hmci|bd_vid|share_(?:source|medium|token)|isappinstalled|phpsessid|jsessionid)(?:=|$)",
    re.IGNORECASE,
)
_PARTS = re.compile(r"(https?://)(?:[^/@]*@)?([^/]+)([^?#]*)(?:\?([^#]*))?")
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9_~-]")  # and the period, which could make a ".." of the path
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|bmp|ico|svg|tiff?|mp[34]|m4[av]|wav|flac|ogg|mov|avi|mkv|webm|flv|wmv|swf|css|m?js"
    r"|woff2?|[ot]tf|eot|zip|rar|7z|tar|tgz|bz2|exe|msi|dmg|apk|iso|torrent|ics)$",
    re.IGNORECASE,
)


def normalise(href: str, base: str | None = None) -> str | None:
    """Return the address as a browser resolves it, less its fragment, credentials and tracking; None unless it is
    HTTP(S).

    `base` is normalised already.
    """
    if len(href) > MAX_URL_CHARS:
        return None
    # A site's menus are on every page, and resolve alike from all of them.
    return _normalise(href, url_origin(base) if base and href[:1] == "/" else base)


@lru_cache(1 << 16)
def _normalise(href: str, base: str | None) -> str | None:
    try:
        parts = _PARTS.match(join_url(base, href) if base else normalize_url(href))
    except ValueError:
        return None
    if not parts:
        return None
    scheme, host, path, query = parts.groups()
    kept = "&".join(pair for pair in query.split("&") if pair and not TRACKING.match(pair)) if query else ""
    url = scheme + host + _ESCAPE.sub(_unescape, _SESSION.sub("", path) + (kept and f"?{kept}"))
    return url if len(url) <= MAX_URL_CHARS else None


def _unescape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def url_origin(url: str) -> str:
    """Return the scheme, host and port of a normalised address, with no slash after them."""
    end = url.find("/", len("https://"))
    return url if end < 0 else url[:end]


def url_host(url: str) -> str:
    """Return the host of a normalised address, with its port unless that is the scheme's own."""
    return url_origin(url).partition("://")[2]


def is_asset(url: str) -> bool:
    """Return whether an address says that it is a picture, script, archive or the like, which holds no article."""
    return bool(_ASSET.search(url.partition("?")[0], len(url_origin(url))))


def url_site(url: str) -> str:
    """Return an address's host and port, without www. One crawl delay holds for all of a site's spellings."""
    return url_host(url).removeprefix("www.")


def url_path(url: str) -> str:
    """Return the path and query of a normalised address."""
    return url[len(url_origin(url)) :]
