"""The stored documents and their versions. Callers hold the transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from operator import attrgetter
from typing import Any, Literal

import msgspec

from simlib.document import Document, DocumentVersion, Id
from simlib.errors import Message
from simlib.identity import site_name
from simlib.store import counters, sql, texts
from simlib.store.database import Database
from simlib.store.work_queue import make_pending
from simlib.timestamps import to_timestamp


class Entry(msgspec.Struct, gc=False):
    """A document on its way into the store, without its text."""

    id: Id
    collection: str
    title: str | None
    url: str | None
    published: str | None
    label: str | None
    author: str | None
    missing: str | None
    file: str | None
    line: int | None
    name_key: int
    digest: bytes
    moment: int
    id_scope: str | None = None
    first_seen: int | None = None
    has_own_id: bool = True
    is_file: bool = False
    why_missing: Message | None = None
    number: int = -1
    """-1 until it is committed, and again if its text turns out to be stored already."""
    block: int = -1
    version: int = 1


class Version(msgspec.Struct, frozen=True, gc=False):
    number: int
    version: int
    digest: bytes


def name_key(collection: str, id: Id, id_scope: str | None = None) -> int:
    """Return the hash that all versions of a document share.

    Ids 7 and "7" are one name: a CSV file and a command line can't tell them apart.
    """
    name = f"{len(collection)}:{collection}{id}"
    return int.from_bytes(
        sha256((f"@{len(id_scope)}:{id_scope}{name}" if id_scope else name).encode()).digest()[:8], signed=True
    )


@cache
def collection_key(collection: str) -> int:
    return int.from_bytes(sha256(collection.encode()).digest()[:7])


def text_digest(text: bytes) -> bytes:
    return sha256(text).digest()[:16]


def make_entry(document: Document, text: bytes, now: int) -> Entry:
    """Make a document's entry. `now` is the time at which it is first seen, unless it gives another."""
    d = document
    key, seen = name_key(d.collection, d.id, d.id_scope), to_timestamp(d.first_seen) if d.first_seen else None
    moment = to_timestamp(d.published) if d.published else now if seen is None else seen
    details = d.title, d.url, d.published, d.label, d.author, d.missing
    origin = d.id_scope, seen, d.has_own_id, d.is_file, d.why_missing
    return Entry(d.id, d.collection, *details, d.file, d.line, key, text_digest(text), moment, *origin)


def get_versions(database: Database, name_keys: list[int]) -> dict[int, list[Version]]:
    """Return each name's versions, the current one last. A name that is not stored has an empty list."""
    versions = defaultdict(list)
    for key, number, version, digest in database.run("versions", name_keys=name_keys):
        versions[key].append(Version(number, version, bytes(digest)))
    return versions


def find_by_id(database: Database, among: Iterable[str], id: Id) -> list[DocumentVersion]:
    """Return the versions that have this id in any of the collections, whatever their scope. The current come last."""
    numbers = database.run("numbers_with_id", name_keys=[name_key(collection, id) for collection in among])
    return sorted(get_documents(database, [row[0] for row in numbers]).values(), key=attrgetter("version", "number"))


def newest_number(database: Database) -> int:
    """Return the last document number that was given out. That document may have been deleted since."""
    return counters.read_counter(database, "document")


def add(database: Database, entries: Sequence[Entry], first_seen: int) -> None:
    """Store consecutively numbered entries, and queue them for every index but that of passages."""
    if not entries:
        return
    names = _column(entries, "collection")
    columns = {name: _column(entries, name) for name in ("number", "block", "version", "name_key", "digest", "moment")}
    columns |= {
        "id": msgspec.json.Encoder().encode_lines(_column(entries, "id")).decode().split("\n")[:-1],
        "collection": list(map(collection_key, names)),
        "first_seen": [first_seen if entry.first_seen is None else entry.first_seen for entry in entries],
        "missing": _column(entries, "missing"),
        "why_missing": [why and msgspec.json.encode(why).decode() for why in _column(entries, "why_missing")],
        "id_scope": _column(entries, "id_scope"),
        "id_key": [name_key(entry.collection, entry.id) if entry.id_scope else None for entry in entries],
        "is_file": [1 if entry.is_file else None for entry in entries],
    }
    for name in ("title", "url", "published", "label", "author"):
        values = _column(entries, name)
        columns[name] = list(map(replace_nul, values)) if any(values) else values
    columns["site"] = [url and site_name(url) for url in columns["url"]]
    database.insert("documents", {name: values for name, values in columns.items() if values.count(None) < len(values)})
    database.run("make_pending_later", first=entries[0].number, last=entries[-1].number)
    propagate(database, "add", first=entries[0].number, last=entries[-1].number)
    for name, count in Counter(names).items():
        database.run("count_in_collection", number=collection_key(name), name=name, change=count)


def match_again(database: Database, numbers: list[int]) -> None:
    """Have these documents matched again, with all that share text with them, after a change of date, name or watch."""
    counters.take_numbers(database, "revision")
    database.run("mark_changed", numbers=numbers)
    make_pending(database, "matches", numbers)


def remove(database: Database, numbers: list[int]) -> int:
    """Delete documents with their texts and all that derives from them. Return how many existed."""
    found = get_documents(database, numbers)
    texts.erase(database, found)
    database.run("make_fellow_members_pending", numbers=numbers)
    database.run("delete_members", numbers=numbers)
    database.run("delete_categories", numbers=numbers)
    if citing := sorted({copy for _, copy in database.run("copies_citing", numbers=numbers)} - set(numbers)):
        propagate(database, "change", numbers=citing)
    propagate(database, "delete", numbers=numbers)
    database.run("delete_documents", numbers=numbers)
    database.run("delete_pending", numbers=numbers)
    for name, count in Counter(document.collection for document in found.values()).items():
        database.run("count_in_collection", number=collection_key(name), name=name, change=-count)
    database.run("drop_empty_collections")
    return len(found)


def propagate(database: Database, event: Literal["add", "change", "delete"], **parameters: Any) -> None:
    """Run the queries named `on_EVENT_…`, by which whatever derives from documents keeps up in the same transaction."""
    for query in sql.query_names(f"on_{event}_"):
        database.run(query, **parameters)


def propagate_change(database: Database, numbers: list[int]) -> None:
    """Announce that these documents' details have changed, also to the matches that cite them."""
    if numbers:
        citing = (copy for _, copy in database.run("copies_citing", numbers=numbers))
        propagate(database, "change", numbers=sorted({*numbers, *citing}))


def deleted_texts(database: Database, name_keys: list[int]) -> set[tuple[int, bytes | None]]:
    """Return the name key and digest of each text that a user deleted. Release 0.1.0 recorded no digest."""
    return {(key, digest and bytes(digest)) for key, digest in database.run("deleted_texts", name_keys=name_keys)}


def deleted_names(database: Database, name_keys: list[int]) -> set[int]:
    """Return the names that a user deleted and has not added again since. Crawls leave them out."""
    deleted = [row[0] for row in database.run("deleted_names", name_keys=name_keys)]
    return set(deleted) - get_versions(database, deleted).keys()


def count_by_collection(database: Database) -> dict[str, int]:
    """Return the number of documents in each collection, by name."""
    return {name: count for _, name, count in database.run("collections")}


def get_documents(database: Database, numbers: list[int]) -> dict[int, DocumentVersion]:
    """Return those of the documents that still exist, by number."""
    found = {}
    for number, id, *rest, why in database.run("documents", numbers=numbers):
        rest.append(why and msgspec.json.decode(why, type=Message))
        found[number] = DocumentVersion(number, msgspec.json.decode(id), *rest)
    return found


def sort_by_age(database: Database, numbers: list[int]) -> list[int]:
    """Return those of the documents that still exist, the earliest first."""
    return [row[0] for row in database.run("sort_by_age", numbers=numbers)]


def numbers_after(database: Database, collection: str | None, after: int, limit: int) -> list[int]:
    """Return the numbers of the next documents in the corpus, or in one collection."""
    key = None if collection is None else collection_key(collection)
    return [row[0] for row in database.run("numbers_after", after=after, limit=limit, collection=key)]


def _column(entries: Sequence[Entry], name: str) -> list[Any]:
    return list(map(attrgetter(name), entries))


def replace_nul(value: str | None) -> str | None:
    return value and value.replace("\0", "\ufffd")  # PostgreSQL's text can't hold NUL.
