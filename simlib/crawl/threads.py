"""Finds which pages are one forum thread, and gives each record an id that stays as it moves between them."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

from simlib.document import Document
from simlib.extract.records.date_words import DAY, SECONDS_IN
from simlib.extract.records.dates import match_date
from simlib.extract.records.record import Record
from simlib.fetching.urls import url_path, url_site

# Parameters that choose which of a thread's records are shown, or in what order.
_VIEW = re.compile(
    r"(?:c?page(?:d|no|num|number|index|_no|_num)?|pg|pn|start|st|offset|from|skip|cursor|after|before|limit"
    r"|(?:sort|order)(?:_?by|type)?|extra)(?:=|$)",
    re.IGNORECASE,
)
_PAGE_IN_PATH = re.compile(r"[/_-](?:comment-)?(?:page|pg)[/_-]?\d+(?=/?$|\.\w+$)|/p\d{1,3}(?=/?$)", re.IGNORECASE)
# A page's number after the thread's own: 4711-2.html, 4711_2.html, thread-4711-2-1.html and /4711/2.
_NUMBER_AFTER_ID = re.compile(r"(?<=\d{4})(?<![/_-](?:19|20)\d\d)(?:(?:[_-]\d{1,3}){1,2}(?=\.\w+$)|/\d{1,3}/?$)")
_SITE_WIDE = re.compile(r"\d{4}|[0-9a-f]{12}")  # in an anchor; a shorter number may be a place in its thread
_FIXED_TIME = re.compile(r"(?=.*\d{4})(?=.*\d:\d\d)")


def thread_key(url: str) -> str:
    """Return the address that all pages of its thread share, without its scheme."""
    path, _, query = url_path(url).partition("#")[0].partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _VIEW.match(pair))
    first = _PAGE_IN_PATH.sub("", path)
    path = first if first != path else _NUMBER_AFTER_ID.sub("", path)
    return url_site(url) + path.rstrip("/") + (kept and f"?{kept}")


def convert_records(records: Sequence[Record], url: str, title: str | None) -> list[Document]:
    """Return a document for each record, without the words that it quotes. The caller sets the collection."""
    documents, seen = [], Counter[str]()
    for record in records:
        text = record.text
        for quoted in record.quoted:
            text = text.replace(quoted, "\n\n", 1)
        if text := re.sub(r"\s*\n\n\s*", "\n\n", text).strip():
            seen[id := _make_id(record, text, url)] += 1
            own = id if seen[id] == 1 else f"{id}-{seen[id]}"
            details = record.title or title, f"{url}#{record.anchor}" if record.anchor else url, _date(record)
            documents.append(Document(own, text, "", *details, author=record.author))
    return documents


def strip_records(article: str, records: Sequence[Record]) -> str:
    """Return the article less what the records hold, which would copy them; or "", if that was most of it."""
    held = "\0".join("".join(record.text.split()) for record in records)
    own = "\n\n".join(part for part in article.split("\n\n") if "".join(part.split()) not in held)
    return own if 2 * len(own) > len(article) else ""


def _make_id(record: Record, text: str, url: str) -> str:
    """Return a record's id.

    An edit makes a further version, if the page gives the record an anchor or an exact time.
    """
    if record.anchor and _SITE_WIDE.search(record.anchor):
        return f"{url_site(url)}#{record.anchor}"
    is_timed = record.author and _FIXED_TIME.match(record.published_text or "")
    mark = f"{record.author}\0{record.published_text if is_timed else ''.join(text.split())}"
    return f"{thread_key(url)}#{blake2b(mark.encode(), digest_size=6).hexdigest()}"


def _date(record: Record) -> str | None:
    """Return its date, unless that is only a guess from "2 years ago", which would be taken as proof of order."""
    written = None if "T" in (record.published or "T") else match_date(record.published_text or "")
    return None if written and SECONDS_IN.get(written.parts.get("unit", ""), 0) > DAY else record.published
