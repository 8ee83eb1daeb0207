"""Makes the digests of watched collections, and sends them to their webhooks."""

import asyncio
import sys

import msgspec

from simlib.errors import SimlibError
from simlib.matches import table
from simlib.matches.listing import load_matches
from simlib.matches.results import Digest, DigestEntry
from simlib.matches.watches import WatchRow, get_watch, read_watches
from simlib.store.counters import read_counter, take_numbers
from simlib.store.database import Database, insert_rows
from simlib.timestamps import to_iso

MAX_ENTRIES = 100  # in one digest
EXCERPT = 300  # characters
_COLUMNS = "number", "collection", "first_round", "last_round", "made", "unsent"


def list_digests(database: Database, collection: str | None = None, last: int = 1) -> list[Digest]:
    """Return the newest digests of one watch, or of each."""
    with database.reading():
        chosen = read_watches(database) if collection is None else [get_watch(database, collection)]
        return [digest for watch in chosen for digest in _read_digests(database, watch, last)]


def make_digests(database: Database) -> list[Digest]:
    """Store and return a digest for each watch that has new matches."""
    with database.writing():
        last, now, made = read_counter(database, "round"), int(database.now()) * 10**6, []
        for watch in read_watches(database):
            if _find_pairs(database, watch, watch.round + 1, last):
                number, unsent = take_numbers(database, "digest"), int(bool(watch.webhook))
                insert_rows(
                    database, "digests", _COLUMNS, [(number, watch.collection, watch.round + 1, last, now, unsent)]
                )
                made += _read_digests(database, watch, 1)
            database.put("watches", WatchRow._fields, [watch._replace(round=last)])
    return made


def send_digests(database: Database) -> int:
    """Send the unsent digests, oldest first. Each arrives at least once; a webhook that fails holds up no other."""
    with database.reading():
        due = [(w, _read_digests(database, w, sys.maxsize, unsent=True)) for w in read_watches(database) if w.webhook]
    sent, errors = 0, []
    for watch, waiting in due:
        for digest in reversed(waiting):
            if digest.count and (error := asyncio.run(_post(str(watch.webhook), digest))):
                errors.append(f"the webhook of {watch.name!r} failed ({error}); the next run sends its digest again")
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


def _find_pairs(database: Database, watch: WatchRow, first: int, last: int) -> list[table.Pair]:
    return database.run("matches_of_watch", **watch._asdict(), first=first, last=last)


def _read_digests(database: Database, watch: WatchRow, limit: int, unsent: bool = False) -> list[Digest]:
    found, rounds = [], database.run("digests", collection=watch.collection, unsent=int(unsent), limit=limit)
    for number, first, last, made in rounds:
        pairs = _find_pairs(database, watch, first, last)
        rows = {row[:2]: row for row in table.get_rows(database, [copy for copy, _ in pairs[:MAX_ENTRIES]])}
        entries = []
        for m in load_matches(database, [rows[pair] for pair in pairs[:MAX_ENTRIES]]):
            excerpt = max((passage.text for passage in m.passages), key=len)[:EXCERPT]
            entries.append(DigestEntry(m.copy, m.source, m.score, m.words, m.order_uncertain, excerpt))
        found.append(Digest(number, watch.name, to_iso(made), len(pairs), entries))
    return found
