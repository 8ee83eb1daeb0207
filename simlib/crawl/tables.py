"""The rows of crawls: their addresses, links, hosts and patterns. Callers hold the transaction."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import astuple

from simlib.crawl.state import Crawl, Host, KnownUrl, Pattern, Queue
from simlib.jit import Array
from simlib.store.database import Database

_TABLES = {KnownUrl: "frontier", Crawl: "crawls", Host: "hosts", Pattern: "crawl_patterns"}
_NUMBER = np.dtype("<i8")


def save(database: Database, rows: Iterable[KnownUrl | Crawl | Host | Pattern]) -> None:
    """Rows of one type. Sorted, they touch each page of the table once."""
    if ordered := sorted(rows, key=lambda row: row.number):
        database.put(_TABLES[type(ordered[0])], ordered[0].__struct_fields__, [astuple(row) for row in ordered])


def crawl_of(database: Database, number: int) -> Crawl | None:
    return next((Crawl(*row) for row in database.run("crawls", numbers=[number])), None)


def host_of(database: Database, number: int) -> Host:
    return Host(*database.run("hosts", numbers=[number])[0])


def known_urls(database: Database, numbers: Iterable[int]) -> dict[int, KnownUrl]:
    return {row[0]: KnownUrl(*row) for row in database.run("known_urls", numbers=list(numbers))}


def head_of_queue(database: Database, crawl: int, host: int, queue: Queue, limit: int) -> list[KnownUrl]:
    return _urls(database.run("head_of_queue", crawl=crawl, host=host, queue=queue, limit=limit))


def held_urls(database: Database, crawl: int, host: int, reason: str) -> list[KnownUrl]:
    return _urls(database.run("held_urls", crawl=crawl, host=host, reason=reason))


def patterns(database: Database, numbers: Iterable[int]) -> dict[int, Pattern]:
    return {row[0]: Pattern(*row) for row in database.run("crawl_patterns", numbers=list(numbers))}


def save_links(database: Database, crawl: int, links: Mapping[int, Sequence[int]]) -> None:
    rows = [(page, crawl, np.array(targets, _NUMBER).tobytes()) for page, targets in links.items()]
    database.put("crawl_links", ("number", "crawl", "targets"), rows)


def links_of(database: Database, crawl: int) -> tuple[Array, Array]:
    """For every link, the number of its page and of its target."""
    rows = database.blobs("crawl_links", crawl=crawl)
    pages = np.array([page for page, _ in rows], np.int64)
    counts = np.array([len(targets) // _NUMBER.itemsize for _, targets in rows], np.int64)
    return pages.repeat(counts), np.frombuffer(b"".join(targets for _, targets in rows), _NUMBER)


def forget(database: Database, crawl: int) -> None:
    for query in ("forget_frontier", "forget_links", "forget_texts", "forget_patterns"):
        database.run(query, crawl=crawl)


def _urls(rows: list[Any]) -> list[KnownUrl]:
    return [KnownUrl(*row) for row in rows]
