"""The stored documents and their versions. Callers hold the transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from simlib.model import Document, Id, Stored, moment_of
from simlib.store.database import Database

ROWS_PER_READ = 128  # texts in memory at a time
_DETAILS = ("title", "url", "site", "published", "label")
_COLUMNS = ("number", "version", "first_seen", "moment", "collection", "id", "name_key", "digest", "missing", *_DETAILS)


class Entry(NamedTuple):
    """A document on its way into the store, less its text."""

    document: Document
    name_key: int
    digest: bytes
    published: int | None


class Version(NamedTuple):
    number: int
    version: int
    digest: bytes


def name_key(collection: str, id: Id) -> int:
    """Ids 7 and "7" are one name: a CSV file and a command line can't tell them apart."""
    return int.from_bytes(sha256(f"{len(collection)}:{collection}{id}".encode()).digest()[:8], signed=True)


@cache
def collection_key(collection: str) -> int:
    return int.from_bytes(sha256(collection.encode()).digest()[:7])


def site_of(url: str | None) -> str | None:
    """The host, without www. A bare host is taken as well."""
    if not url:
        return None
    try:
        host = urlsplit(url.strip() if "//" in url else f"//{url.strip()}").hostname
    except ValueError:
        return None
    return host and host.rstrip(".").removeprefix("www.")


def entry_of(document: Document, text: bytes) -> Entry:
    return Entry(
        msgspec.structs.replace(document, text="", row=None),
        name_key(document.collection, document.id),
        sha256(text).digest()[:16],
        moment_of(document.published) if document.published else None,
    )


def versions_of(database: Database, name_keys: list[int]) -> dict[int, list[Version]]:
    """Oldest first. A name that is not stored has an empty list."""
    versions = defaultdict(list)
    for key, number, version, digest in database.run("versions", name_keys=name_keys):
        versions[key].append(Version(number, version, bytes(digest)))
    return versions


def next_number(database: Database) -> int:
    return int(database.run("take_numbers", name="document", count=0)[0][0])


def add(database: Database, new: Sequence[tuple[Entry, Version, bytes]], first_seen: int) -> None:
    """Store entries with their compressed texts. Their numbers run on from `next_number`."""
    database.run("take_numbers", name="document", count=len(new))
    rows = (
        (
            number,
            version,
            first_seen,
            first_seen if published is None else published,
            collection_key(document.collection),
            msgspec.json.encode(document.id).decode(),
            key,
            digest,
            document.missing,
            *_details(document),
        )
        for (document, key, digest, published), (number, version, _), _ in new
    )
    database.insert("documents", _COLUMNS, rows)
    database.insert("texts", ["number", "text"], ((version.number, frame) for _, version, frame in new))
    for name, count in Counter(entry.document.collection for entry, _, _ in new).items():
        database.run("count_in_collection", number=collection_key(name), name=_storable(name), change=count)


def update_details(database: Database, entries: dict[int, Entry]) -> None:
    """Give stored documents, by number, the titles, dates and so on of their entries."""
    for number, old in stored(database, list(entries)).items():
        details = dict(zip(_DETAILS, _details(entries[number].document), strict=True))
        if any(getattr(old, name, value) != value for name, value in details.items()):
            database.run("update_details", number=number, moment=entries[number].published, **details)


def remove(database: Database, numbers: list[int]) -> int:
    collections = Counter(row[0] for row in database.run("delete_documents", numbers=numbers))
    database.run("delete_texts", numbers=numbers)
    database.run("delete_pending", numbers=numbers)
    for collection, count in collections.items():
        database.run("count_in_collection", number=collection, name="", change=-count)
    database.run("drop_empty_collections")
    return collections.total()


def collections(database: Database) -> dict[str, int]:
    return {name: count for _, name, count in database.run("collections")}


def stored(database: Database, numbers: list[int]) -> dict[int, Stored]:
    """Those that still exist."""
    rows = database.run("documents", numbers=numbers)
    return {number: Stored(number, msgspec.json.decode(id), *rest) for number, id, *rest in rows}


def frames(database: Database, numbers: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """The compressed texts of those that still exist, in order if `numbers` are."""
    for at in range(0, len(numbers), ROWS_PER_READ):
        for number, frame in database.run("texts", numbers=list(numbers[at : at + ROWS_PER_READ])):
            yield number, bytes(frame)


def numbers_after(database: Database, collection: str | None, after: int, limit: int) -> list[int]:
    """The next documents of the corpus, or of one collection."""
    key = None if collection is None else collection_key(collection)
    return [row[0] for row in database.run("numbers_after", after=after, limit=limit, collection=key)]


def _details(document: Document) -> tuple[str | None, ...]:
    url = _storable(document.url)
    return _storable(document.title), url, site_of(url), document.published, _storable(document.label)


def _storable(value: str | None) -> str | None:
    return value and value.replace("\0", "\ufffd")  # PostgreSQL's text can't hold NUL.
