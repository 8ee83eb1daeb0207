"""Watched collections: a digest of who has copied them, kept in the store and sent to a webhook."""

import asyncio
import sys
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from simlib.errors import SimlibError
from simlib.fetching.urls import normalise, url_host
from simlib.matches import table
from simlib.matches.listing import load_matches
from simlib.matches.results import Digest, DigestEntry, Watch
from simlib.store import documents
from simlib.store.database import Database, insert_rows
from simlib.store.selection import resolve_collection
from simlib.timestamps import to_iso

MIN_WORDS = 30  # a sentence or two in common is usually a quotation
MAX_ENTRIES = 100  # in one digest
EXCERPT = 300  # characters
_ALL = 1 << 30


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
    if min_words is not None and not 0 <= min_words < _ALL:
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


def list_digests(database: Database, collection: str | None = None, last: int = 1) -> list[Digest]:
    """The newest of one watch or of each."""
    with database.reading():
        chosen = read_watches(database) if collection is None else [get_watch(database, collection)]
        return [digest for each in chosen for digest in _read_digests(database, each, last, unsent=False)]


def make_digests(database: Database) -> list[Digest]:
    """One for each watch that has news."""
    with database.writing():
        [(last,)], made = database.run("counter", name="round"), []
        for each in read_watches(database):
            if _find_pairs(database, each, each.round + 1, last):
                [(number,)] = database.run("take_numbers", name="digest", count=1)
                row = (
                    number,
                    each.collection,
                    each.round + 1,
                    last,
                    int(database.now()) * 10**6,
                    int(bool(each.webhook)),
                )
                insert_rows(
                    database, "digests", ("number", "collection", "first_round", "last_round", "made", "unsent"), [row]
                )
                made += _read_digests(database, each, 1, unsent=False)
            database.put("watches", WatchRow._fields, [each._replace(round=last)])
    return made


def send_digests(database: Database) -> int:
    """All that are unsent, oldest first. Each arrives at least once; a webhook that fails holds up no other."""
    with database.reading():
        due = [
            (each, _read_digests(database, each, _ALL, unsent=True)) for each in read_watches(database) if each.webhook
        ]
    sent, errors = 0, []
    for each, waiting in due:
        for digest in reversed(waiting):
            if digest.count and (error := asyncio.run(_post(str(each.webhook), digest))):
                errors.append(f"the webhook of {each.name!r} failed ({error}); the next run sends its digest again")
                break
            with database.writing():
                database.run("digest_sent", number=digest.id)
            sent += bool(digest.count)
    if errors:
        raise SimlibError("; ".join(errors))
    return sent


async def _post(url: str, digest: Digest) -> str | None:
    from simlib.fetching.client import Fetcher, FetchError

    async with Fetcher([url]) as fetcher:
        try:
            status = await fetcher.post(url, msgspec.json.encode(digest))
        except FetchError as error:
            return error.reason
    return None if 200 <= status < 300 else f"it answered {status}"


def read_watches(database: Database) -> list[WatchRow]:
    return [WatchRow(*row) for row in database.run("watches")]


def get_watch(database: Database, collection: str) -> WatchRow:
    by_name = {each.name: each for each in read_watches(database)}
    if collection not in by_name:
        raise SimlibError(f"the collection {collection!r} is not watched; `simlib watch list` shows those that are")
    return by_name[collection]


def _describe(row: WatchRow) -> Watch:
    return Watch(row.name, row.webhook and url_host(row.webhook), row.min_words)


def _find_pairs(database: Database, each: WatchRow, first: int, last: int) -> list[tuple[int, int]]:
    return database.run(
        "matches_of_watch", collection=each.collection, min_words=each.min_words, first=first, last=last
    )


def _read_digests(database: Database, each: WatchRow, limit: int, unsent: bool) -> list[Digest]:
    found = []
    for number, first, last, made in database.run(
        "digests", collection=each.collection, unsent=int(unsent), limit=limit
    ):
        pairs = _find_pairs(database, each, first, last)
        shown = pairs[:MAX_ENTRIES]
        rows = {row[:2]: row for row in table.get_rows(database, [copy for copy, _ in shown])}
        notices = [
            DigestEntry(
                m.copy,
                m.source,
                m.score,
                m.words,
                m.order_uncertain,
                max((p.text for p in m.passages), key=len)[:EXCERPT],
            )
            for m in load_matches(database, [rows[pair] for pair in shown])
        ]
        found.append(Digest(number, each.name, to_iso(made), len(pairs), notices))
    return found
