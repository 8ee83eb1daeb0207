"""Finding the stored documents that a user names."""

import sys
from collections.abc import Collection, Iterable, Sequence
from os.path import abspath

from simlib.document import Document, DocumentVersion, Id
from simlib.errors import SimlibError
from simlib.identity import is_same_document
from simlib.store import documents
from simlib.store.database import Database


def select_documents(database: Database, ids: Sequence[Id], collection: str | None, id_scope: str | None) -> list[int]:
    """Return the numbers of all versions of these ids; with no ids, of the whole collection.

    An id that is unknown or ambiguous is an error. An empty `id_scope` chooses the document that has none.
    """
    if not ids and (collection is None or id_scope is not None):
        raise SimlibError("name some ids, or a whole collection")
    names: Collection[str] = documents.count_by_collection(database)
    if collection is not None:
        names = [resolve_collection(names, collection)]
    if not ids:
        return documents.numbers_after(database, next(iter(names)), 0, sys.maxsize)
    return sorted({each.number for id in ids for each in _find_versions(database, names, id, id_scope)})


def resolve_collection(names: Collection[str], name: str) -> str:
    """Return the stored name of a collection. A file of rows may be given by a relative path."""
    for candidate in spellings(name):
        if candidate in names:
            return candidate
    raise SimlibError(f"there is no collection {name!r}; `simlib status` lists them")


def spellings(name: Id) -> tuple[str, str]:
    """Return a name as it is, and as the absolute path that it may stand for."""
    return str(name), abspath(str(name))  # noqa: PTH100 - ids keep symbolic links


def qualified_name(id: Id, collection: str, id_scope: str | None) -> str:
    """Return the name that tells a source from others with its id."""
    return ":".join(filter(None, (collection, id_scope, str(id))))


def source_names(names: Iterable[Id]) -> set[str]:
    """Return all spellings of the ids, qualified names and URLs by which a user leaves sources out."""
    return {form for name in names for form in spellings(name)}


def is_named(source: Document | DocumentVersion, names: set[str]) -> bool:
    """Return whether `names` holds the source's id, URL or qualified name."""
    return bool(names) and not names.isdisjoint(
        (str(source.id), source.url, qualified_name(source.id, source.collection, source.id_scope))
    )


def require_unambiguous(names: set[str], sources: Iterable[DocumentVersion]) -> None:
    """Raise SimlibError if one of `names` is the id of different documents."""
    first: dict[str, DocumentVersion] = {}
    for source in sources:
        if str(source.id) in names and not is_same_document(other := first.setdefault(str(source.id), source), source):
            both = " or ".join(repr(qualified_name(s.id, s.collection, s.id_scope)) for s in (other, source))
            raise SimlibError(f"the source {source.id!r} is ambiguous; name it in full, such as {both}")


def _find_versions(
    database: Database, collections: Collection[str], id: Id, id_scope: str | None
) -> list[DocumentVersion]:
    scopes = None if id_scope is None else spellings(id_scope)
    for candidate in spellings(id):
        found = documents.find_by_id(database, collections, candidate)
        found = [each for each in found if scopes is None or (each.id_scope or "") in scopes]
        for flag, choices in (
            ("--collection", {each.collection for each in found}),
            ("--id-scope", {each.id_scope or "''" for each in found}),
        ):
            if len(choices) > 1:
                raise SimlibError(f"id {id!r} is ambiguous; choose with {flag} among {', '.join(sorted(choices))}")
        if found:
            return found
    raise SimlibError(f"no document has the id {id!r}; nothing was changed")
