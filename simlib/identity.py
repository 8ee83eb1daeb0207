"""Whether two texts are one document. Only the user's word makes them so: a path, a URL, or an id."""

import os
import re
from functools import lru_cache
from hashlib import sha256
from urllib.parse import urlsplit

import msgspec

from simlib.document import DEFAULT, STDIN, Document, DocumentVersion

_URL = re.compile(r"(?i:https?://)(?i:www\.)?([^/?#]*)([^?#]*)\??([^#]*)")
_REFERRER = re.compile(r"(?:(?:from|ref)=[a-z_]+)?")  # as in ?from=mail; or nothing, between two &
_INDEX_PAGE = re.compile(r"/(?:(?:index|default)\.\w+)?$", re.IGNORECASE)


def content_id(text: str, *details: str | None) -> str:
    """Return the id of a text that was given none: a hash of it and of its URL, title, author and date, if any."""
    content = text.encode() + (b"\0" + msgspec.json.encode(details) if any(details) else b"")
    return sha256(content).hexdigest()[:32]


def is_same_document(a: Document | DocumentVersion, b: DocumentVersion) -> bool:
    """Return whether two texts are versions of one document, so that neither is a source of the other.

    A file, a row of a file and a web page are themselves in whatever collection they are stored. A page also
    includes its own comments.
    """
    if is_anonymous(a):
        return False
    if isinstance(a, Document) and not a.has_own_id and _details(a) == _details(b) and b.id == content_id(a.text):
        return True  # Release 0.1.0 made a row's id of its text alone.
    if str(a.id) == str(b.id):
        if b.id_scope and os.path.isabs(b.id_scope) and b.id_scope == origin_file(a):  # noqa: PTH117
            return True
        if a.id_scope != b.id_scope:
            return a.id_scope == b.collection and os.path.isabs(b.collection)  # noqa: PTH117
        if a.collection == b.collection or (not a.id_scope and (a.is_file or b.is_file or (a.url and a.url == b.url))):
            return True
    if not a.url or not b.url or a.is_file or b.is_file:  # A saved page's URL is only its own claim.
        return False
    return (is_page(a) or is_page(b)) and page_address(a.url) == page_address(b.url)


def _details(document: Document | DocumentVersion) -> tuple[str | None, ...]:
    return document.collection, document.title, document.url, document.author, (document.published or "")[:10]


def is_anonymous(document: Document | DocumentVersion) -> bool:
    """Return whether it is a draft that nothing names: a bare text, or a row from a pipe."""
    if isinstance(document, DocumentVersion) or document.collection != DEFAULT:
        return False
    return document.file == STDIN or not document.has_own_id


def is_page(document: Document | DocumentVersion) -> bool:
    return document.id == document.url and not document.id_scope


def origin_file(row: Document | DocumentVersion) -> str:
    """Return the path of the file that a row came in, where that is known."""
    if isinstance(row, Document) and row.file and not row.id_scope and not os.path.isabs(row.collection):  # noqa: PTH117
        return os.path.abspath(row.file)  # noqa: PTH100 - ids keep symbolic links
    return row.id_scope or row.collection


@lru_cache(1 << 12)
def page_address(url: str) -> tuple[str, ...]:
    """Return what all spellings of a page's address share.

    That leaves out the scheme, www, a last slash or index.html, the fragment, where the visitor came from, and the
    order of the parameters.
    """
    if not (parts := _URL.match(url)):
        return (url,)
    return (
        parts[1].lower(),
        _INDEX_PAGE.sub("", parts[2]),
        *sorted(p for p in parts[3].split("&") if not _REFERRER.fullmatch(p)),
    )


def site_name(url: str | None) -> str | None:
    """Return the host, without www. A bare host is taken as well."""
    if not url:
        return None
    try:
        host = urlsplit(url.strip() if "//" in url else f"//{url.strip()}").hostname
    except ValueError:
        return None
    return host and host.rstrip(".").removeprefix("www.")
