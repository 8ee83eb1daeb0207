"""Adds, changes and removes watches. A watch is an owner's claim to a collection's text."""

import sys
from collections.abc import Collection
from typing import NamedTuple

from simlib.errors import SimlibError
from simlib.fetching.urls import normalise, url_host
from simlib.matches import table
from simlib.matches.results import Watch
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.selection import resolve_collection

MIN_WORDS = 30  # a sentence or two in common is usually a quotation
MAX_MIN_WORDS = 1 << 30


class WatchRow(NamedTuple):
    collection: int
    name: str
    webhook: str | None
    min_words: int
    round: int


def watch(
    database: Database,
    collection: str,
    webhook: str | None = None,
    min_words: int | None = None,
    planned: Collection[str] = (),
) -> Watch:
    """Begin a watch, or change the settings that are given. An empty webhook removes it.

    The first digest covers all matches so far. `planned` are the collections that a source has yet to fill.
    """
    url = webhook and normalise(webhook)
    if webhook and (not url or "@" in webhook.partition("//")[2].partition("/")[0]):
        raise SimlibError("a webhook is an http or https URL, with no user name or password before its host")
    if min_words is not None and not 0 <= min_words < MAX_MIN_WORDS:
        raise SimlibError("the least number of words can't be negative, or that large")
    with database.writing():
        name = resolve_collection(
            {*documents.count_by_collection(database), *planned, *table.watched_collections(database)}, collection
        )
        key = documents.collection_key(name)
        if not (row := next((each for each in read_watches(database) if each.name == name), None)):
            row = WatchRow(key, name, None, MIN_WORDS, 0)
            _match_again(database, name)
        row = row._replace(
            webhook=row.webhook if webhook is None else url or None,
            min_words=row.min_words if min_words is None else min_words,
        )
        database.put("watches", WatchRow._fields, [row])
    return _describe(row)


def unwatch(database: Database, collection: str) -> None:
    with database.writing():
        key = get_watch(database, collection).collection
        database.run("delete_watch", collection=key)
        database.run("delete_digests", collection=key)
        _match_again(database, collection)


def _match_again(database: Database, collection: str) -> None:
    documents.match_again(database, documents.numbers_after(database, collection, 0, sys.maxsize))


def list_watches(database: Database) -> list[Watch]:
    with database.reading():
        return list(map(_describe, read_watches(database)))


def read_watches(database: Database) -> list[WatchRow]:
    return [WatchRow(*row) for row in database.run("watches")]


def get_watch(database: Database, collection: str) -> WatchRow:
    by_name = {each.name: each for each in read_watches(database)}
    if collection not in by_name:
        raise SimlibError(f"the collection {collection!r} is not watched; `simlib watch list` shows those that are")
    return by_name[collection]


def _describe(row: WatchRow) -> Watch:
    return Watch(row.name, row.webhook and url_host(row.webhook), row.min_words)
