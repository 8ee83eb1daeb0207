"""The two indices: their fields, and the rows that documents and matches become."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec.structs import asdict

from simlib.document import DocumentVersion
from simlib.identity import site_name
from simlib.matches.results import Match, MatchedDocument
from simlib.store.documents import name_key
from simlib.timestamps import to_iso

LAYOUT = 3  # Raise it with any change to the fields or the analysis: the next `publish` then rebuilds.
Kind = Literal["documents", "passages"]
Row = dict[str, Any]

MAX_KEYWORD_LENGTH = 2000  # characters; the engine refuses a term of more than 32 KB
MAX_DOMAIN_LENGTH = 253
_KEYWORD = {"type": "keyword", "ignore_above": MAX_KEYWORD_LENGTH}
_DATE = {"type": "date", "ignore_malformed": True}
_LONG = {"type": "long"}
# Without stored offsets, a text of over a million characters makes any search that highlights it fail.
_TEXT = {"type": "text", "analyzer": "words", "index_options": "offsets"}
_DETAILS: Row = {
    **dict.fromkeys(("id", "collection", "id_scope", "url", "site", "category"), _KEYWORD),
    **dict.fromkeys(("number", "version"), _LONG),
    **dict.fromkeys(("published", "first_seen"), _DATE),
    "title": _TEXT,
    "text": _TEXT,
}
_SIDE = {"properties": _DETAILS | {"name": _KEYWORD, "start": _LONG, "end": _LONG}}
FIELDS: dict[Kind, Row] = {
    "documents": {
        **_DETAILS,
        "text": _TEXT | {"fields": {"runs": _TEXT | {"analyzer": "runs"}}},
        **dict.fromkeys(("report", "author", "label", "domains"), _KEYWORD),
        **dict.fromkeys(("name_key", "moment"), _LONG),
        "date": _DATE,
    },
    "passages": {
        "copy": _SIDE,
        "source": _SIDE,
        **dict.fromkeys(("report", "kind", "review"), _KEYWORD),
        "found": _DATE,
        "score": {"type": "float"},
        "words": _LONG,
        "order_uncertain": {"type": "boolean"},
    },
}


def document_row(stored: DocumentVersion, text: bytes) -> Row:
    s, site = stored, site_name(stored.url)
    labels = (site or "")[-MAX_DOMAIN_LENGTH:].split(".")
    return {
        **{name: getattr(s, name) for name in ("number", "collection", "version", "title", "url", "published")},
        **{name: getattr(s, name) for name in ("category", "author", "label", "moment", "id_scope")},
        "id": str(s.id),
        "name_key": name_key(s.collection, s.id, s.id_scope),
        "site": site,
        "domains": site and [".".join(labels[at:]) for at in range(len(labels))],
        "first_seen": s.first_seen_date,
        "date": to_iso(s.moment),
        "report": str(s.number),
        "text": text.decode(),
    }


def passage_rows(match: Match) -> Iterator[Row]:
    shared = {name: getattr(match, name) for name in ("found", "score", "words", "order_uncertain", "review")}
    for p in match.passages:
        copy = _party(match.copy) | {"text": p.text, "start": p.start, "end": p.end}
        source = _party(match.source) | {"text": p.source_text, "start": p.source_start, "end": p.source_end}
        yield shared | {"copy": copy, "source": source, "kind": p.kind, "report": str(match.copy.number)}


def _party(party: MatchedDocument) -> Row:
    """Return one side of a match. Charts call it by `name`, which all versions with one title share."""
    place = party.url or f"{party.id}, in {party.id_scope or party.collection}"
    name = f"{party.title[: MAX_KEYWORD_LENGTH // 10]} ({place})" if party.title else place
    return asdict(party) | {"id": str(party.id), "name": name[:MAX_KEYWORD_LENGTH]}
