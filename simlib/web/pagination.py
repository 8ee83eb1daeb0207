"""Lists the corpus's documents, duplicate groups and matches a page at a time, and finds and deletes documents."""

import re
from collections.abc import Sequence
from itertools import starmap

from simlib.corpus import Corpus
from simlib.document import Document, DocumentVersion, Id
from simlib.duplicates.duplicate_index import make_group, read_groups
from simlib.errors import SimlibError
from simlib.matches import listing
from simlib.matches.listing import MAX_NUMBER
from simlib.matches.results import ReviewFilter
from simlib.readers.dates import parse_date
from simlib.related.results import Related
from simlib.store import documents, texts
from simlib.store.database import Database
from simlib.store.documents import Version
from simlib.web.responses import DocumentInfo, DocumentPage, GroupPage, MatchPage

OPENING = 200  # characters


def list_documents(corpus: Corpus, collection: str | None, after: str | None, limit: int) -> DocumentPage:
    """Return a page of documents, newest first, each with the opening of its text."""
    database, [before] = corpus.database, parse_cursor(after, MAX_NUMBER)
    _require_collection(database, collection)
    with database.reading():
        key = None if collection is None else documents.collection_key(collection)
        numbers = [row[0] for row in database.run("numbers_before", before=before, collection=key, limit=limit + 1)]
        found = texts.read_texts(database, documents.get_documents(database, numbers[:limit]))
        items = [_to_info(stored, text[: 4 * OPENING].decode(errors="ignore")[:OPENING]) for stored, text in found]
    items.sort(key=lambda item: -item.number)
    return DocumentPage(items, str(numbers[limit - 1]) if len(numbers) > limit else None)


def read_document(corpus: Corpus, number: int) -> DocumentInfo:
    database, numbers = corpus.database, [number] if 0 < number < MAX_NUMBER else []
    with database.reading():
        for stored, text in texts.read_texts(database, documents.get_documents(database, numbers)):
            return _to_info(stored, text.decode())
    raise listing.no_document(number)


def find_document(corpus: Corpus, collection: str, id: Id, version: int | None, id_scope: str | None) -> DocumentInfo:
    """Return a document by its id, by default in its current version. An unambiguous id needs no scope."""
    database, key = corpus.database, documents.name_key(collection, id, id_scope)
    with database.reading():
        versions: Sequence[Version | DocumentVersion] = documents.get_versions(database, [key])[key]
        if not versions and id_scope is None:
            versions = scoped = documents.find_by_id(database, [collection], id)
            if len({each.id_scope for each in scoped}) > 1:
                raise SimlibError(f"rows of several files have the id {id!r}; give `id_scope`", "ambiguous_id")
    for each in reversed(versions):
        if version in (None, each.version):
            return read_document(corpus, each.number)
    raise SimlibError(f"collection {collection!r} has no such document; it may be deleted", "no_document")


def related_to(corpus: Corpus, number: int, level: int | None, limit: int) -> Related:
    found = read_document(corpus, number)
    itself = Document(found.id, found.text, found.collection, found.title, id_scope=found.id_scope)
    return corpus.related(itself, level=level, limit=limit)


def delete_document(corpus: Corpus, number: int) -> int:
    """Delete a document with all its versions, and return how many there were."""
    found = read_document(corpus, number)
    return corpus.delete(found.id, collection=found.collection, id_scope=found.id_scope or "")


def delete_collection(corpus: Corpus, collection: str) -> int:
    _require_collection(corpus.database, collection)
    return corpus.delete(collection=collection)


def list_groups(corpus: Corpus, after: str | None, limit: int) -> GroupPage:
    """Group the pending documents as the daily job does, and return a page of duplicate groups."""
    from simlib.daily import stages

    [start] = parse_cursor(after, 0)
    stages.group(corpus)
    found = list(starmap(make_group, read_groups(corpus.database, start, limit + 1).items()))
    return GroupPage(found[:limit], str(found[limit - 1].group) if len(found) > limit else None)


def list_matches(
    corpus: Corpus,
    shown: ReviewFilter,
    after: str | None,
    limit: int,
    collection: str | None = None,
    since: str | None = None,
    min_score: float = 0,
) -> MatchPage:
    _require_collection(corpus.database, collection)
    if since is not None:
        require_date("since", since)
    start = parse_cursor(after, MAX_NUMBER, 0, 0)
    found = list(listing.list_with_cursors(corpus.database, since, collection, min_score, limit + 1, shown, start))
    following = "-".join(map(str, found[limit - 1][0])) if len(found) > limit else None
    return MatchPage([match for _, match in found[:limit]], following)


def _require_collection(database: Database, name: str | None) -> None:
    """Raise if a collection is named and does not exist. The name is exact, and never a path."""
    if name is None:
        return
    with database.reading():
        if name not in documents.count_by_collection(database):
            raise SimlibError(f"there is no collection {name!r}", "no_collection", collection=name)


def require_date(name: str, given: str) -> None:
    """Raise `bad_date`, which names the field, unless `given` is a clear date."""
    try:
        parse_date(given)
    except ValueError as error:
        raise SimlibError(f"{name}: {error}; write it as 2024-03-31", "bad_date", given=given) from None


def parse_cursor(after: str | None, *start: int) -> list[int]:
    """Return the numbers in a page's `next`, or `start` for the first page."""
    if not after:
        return list(start)
    if not re.fullmatch("-".join(["[0-9]{1,18}"] * len(start)), after):
        raise SimlibError("`after` takes the `next` of the page before", "bad_page")
    return list(map(int, after.split("-")))


def _to_info(stored: DocumentVersion, text: str) -> DocumentInfo:
    s = stored
    details = s.title, s.url, s.published, s.first_seen_date, s.author, s.category
    return DocumentInfo(s.number, s.id, s.collection, s.version, *details, text, id_scope=s.id_scope)
