"""Lists the corpus's documents, duplicate groups and matches a page at a time, and finds and deletes documents."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter

from simlib.corpus import Corpus
from simlib.document import Document, DocumentVersion, Id
from simlib.duplicates.duplicate_index import group_of
from simlib.errors import SimlibError
from simlib.matches import listing
from simlib.matches.listing import LAST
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
    database, [before] = corpus.database, parse_cursor(after, LAST)
    with database.reading():
        collections_among(database, collection)
        key = None if collection is None else documents.collection_key(collection)
        numbers = [row[0] for row in database.run("numbers_before", before=before, collection=key, limit=limit + 1)]
        found = texts.read_texts(database, documents.get_documents(database, numbers[:limit]))
        items = [_to_info(stored, text[: 4 * OPENING].decode(errors="ignore")[:OPENING]) for stored, text in found]
    items.sort(key=lambda item: -item.number)
    return DocumentPage(items, str(numbers[limit - 1]) if len(numbers) > limit else None)


def document(corpus: Corpus, number: int) -> DocumentInfo:
    database, numbers = corpus.database, [number] if 0 < number < LAST else []
    with database.reading():
        for stored, text in texts.read_texts(database, documents.get_documents(database, numbers)):
            return _to_info(stored, text.decode())
    raise listing.no_document(number)


def find_document(
    corpus: Corpus, collection: str, id: Id, version: int | None, id_scope: str | None = None
) -> DocumentInfo:
    """Return a document by its collection and id. With no version, return the current one."""
    with corpus.database.reading():
        number = number_of(corpus.database, collection, id, version, id_scope)
    if number is None:
        raise SimlibError(f"collection {collection!r} has no such document; it may be deleted", "no_document")
    return document(corpus, number)


def number_of(database: Database, collection: str, id: Id, version: int | None, id_scope: str | None) -> int | None:
    """Return a document's number, or None. The scope may be left out where the id alone is unambiguous."""
    key = documents.name_key(collection, id, id_scope)
    versions: Sequence[Version | DocumentVersion] = documents.versions_of(database, [key])[key]
    if not versions and id_scope is None:
        versions = scoped = documents.with_id(database, [collection], id)
        if len({each.id_scope for each in scoped}) > 1:
            raise SimlibError(f"rows of several files have the id {id!r}; give `id_scope`", "ambiguous_id")
    return next((each.number for each in reversed(versions) if version in (None, each.version)), None)


def related_to(corpus: Corpus, number: int, level: int | None, limit: int) -> Related:
    found = document(corpus, number)
    itself = Document(found.id, found.text, found.collection, found.title, id_scope=found.id_scope)
    return corpus.related(itself, level=level, limit=limit)


def delete_document(corpus: Corpus, number: int) -> int:
    """Delete a document with all its versions, and return how many there were."""
    found = document(corpus, number)
    return corpus.delete(found.id, collection=found.collection, id_scope=found.id_scope or "")


def delete_collection(corpus: Corpus, collection: str) -> int:
    with corpus.database.reading():
        collections_among(corpus.database, collection)
    return corpus.delete(collection=collection)


def list_groups(corpus: Corpus, after: str | None, limit: int) -> GroupPage:
    """Group the pending documents as the daily job does, and return a page of duplicate groups."""
    from simlib.daily import stages

    database, [start] = corpus.database, parse_cursor(after, 0)
    stages.group(corpus)
    with database.reading():
        rows = database.run("members_of_groups_after", after=start, limit=limit + 1)
        stored = documents.get_documents(database, [row[1] for row in rows])
    found = [group_of(key, [(stored[at], alike) for _, at, alike in own]) for key, own in groupby(rows, itemgetter(0))]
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
    with corpus.database.reading():
        collections_among(corpus.database, collection)
    if since is not None:
        require_date("since", since)
    start = parse_cursor(after, LAST, 0, 0)
    found = list(listing.placed(corpus.database, since, collection, min_score, limit + 1, shown, start))
    following = "-".join(map(str, found[limit - 1][0])) if len(found) > limit else None
    return MatchPage([match for _, match in found[:limit]], following)


def collections_among(database: Database, only: str | None) -> Collection[str]:
    """Return all collections' names, or the one given if it exists. The name is exact, and never a path."""
    names = documents.collections(database)
    if only is not None and only not in names:
        raise SimlibError(f"there is no collection {only!r}", "no_collection", collection=only)
    return names if only is None else [only]


def require_date(name: str, given: str) -> None:
    try:
        parse_date(given)
    except ValueError as error:
        raise SimlibError(f"{name}: {error}; write it as 2024-03-31", "bad_date", given=given) from None


def parse_cursor(after: str | None, *start: int) -> list[int]:
    if not after:
        return list(start)
    if not re.fullmatch("-".join(["[0-9]{1,18}"] * len(start)), after):
        raise SimlibError("`after` takes the `next` of the page before", "bad_page")
    return list(map(int, after.split("-")))


def _to_info(stored: DocumentVersion, text: str) -> DocumentInfo:
    s = stored
    details = s.title, s.url, s.published, s.first_seen_date, s.author, s.category
    return DocumentInfo(s.number, s.id, s.collection, s.version, *details, text, id_scope=s.id_scope)
