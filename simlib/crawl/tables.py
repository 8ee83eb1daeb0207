"""Queries on the crawler's tables: the frontier, links, hosts and URL patterns. Callers hold the transaction."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap

import msgspec
import numpy as np
from msgspec.structs import astuple

from simlib.crawl.state import Crawl, FrontierUrl, Host, Queue, UrlPattern
from simlib.jit import Array
from simlib.store.database import Database

_TABLES = {FrontierUrl: "frontier", Crawl: "crawls", Host: "hosts", UrlPattern: "crawl_patterns"}
_NUMBER = np.dtype("<i8")


def save(database: Database, rows: Iterable[FrontierUrl | Crawl | Host | UrlPattern]) -> None:
    """Insert or replace rows of one type. They are sorted, so that each page of the table is touched once."""
    if ordered := sorted(rows, key=lambda row: row.number):
        database.put(_TABLES[type(ordered[0])], ordered[0].__struct_fields__, [astuple(row) for row in ordered])


def get_crawl(database: Database, number: int) -> Crawl | None:
    return next((Crawl(*row) for row in database.run("crawls", numbers=[number])), None)


def get_host(database: Database, number: int) -> Host:
    return Host(*database.run("hosts", numbers=[number])[0])


def get_urls(database: Database, numbers: Iterable[int]) -> dict[int, FrontierUrl]:
    return {row[0]: FrontierUrl(*row) for row in database.run("known_urls", numbers=list(numbers))}


def get_queue_head(database: Database, crawl: int, host: int, queue: Queue, limit: int) -> list[FrontierUrl]:
    return list(starmap(FrontierUrl, database.run("head_of_queue", crawl=crawl, host=host, queue=queue, limit=limit)))


def get_new_numbers(database: Database, crawl: int) -> list[int]:
    """Return the numbers of the URLs that wait as "new"."""
    return [number for (number,) in database.run("numbers_in_queue", crawl=crawl, queue="new")]


def get_held_urls(database: Database, crawl: int, host: int, reason: str) -> list[FrontierUrl]:
    return [FrontierUrl(*row) for row in database.run("held_urls", crawl=crawl, host=host, reason=reason)]


def get_patterns(database: Database, numbers: Iterable[int]) -> dict[int, UrlPattern]:
    return {row[0]: UrlPattern(*row) for row in database.run("crawl_patterns", numbers=list(numbers))}


def save_links(database: Database, crawl: int, links: Mapping[int, Sequence[int]]) -> None:
    rows = [(page, crawl, np.array(targets, _NUMBER).tobytes()) for page, targets in links.items()]
    database.put("crawl_links", ("number", "crawl", "targets"), rows)


def get_links(database: Database, crawl: int) -> tuple[Array, Array]:
    """Return, for every link, the number of its page and of its target."""
    rows = database.blobs("crawl_links", crawl=crawl)
    pages = np.array([page for page, _ in rows], np.int64)
    counts = np.array([len(targets) // _NUMBER.itemsize for _, targets in rows], np.int64)
    return pages.repeat(counts), np.frombuffer(b"".join(targets for _, targets in rows), _NUMBER)


def clear_frontier(database: Database, crawl: Crawl) -> None:
    """Delete all that a crawl has learnt of its pages, and reset its counts of links. The caller saves `crawl`."""
    for query in ("forget_frontier", "forget_links", "forget_texts", "forget_patterns"):
        database.run(query, crawl=crawl.number)
    crawl.links = crawl.ranked = 0


def get_hosts_with_work(database: Database, crawl: int) -> list[tuple[Host, bool]]:
    """Return the hosts that have waiting pages, each with whether it has a batch of its own."""
    return [(Host(*row), batched) for batched, *row in database.run("hosts_with_work", crawl=crawl)]


def get_text_pages(database: Database, keys: Iterable[int]) -> dict[int, int]:
    """Return, for each text key that a crawl has seen, the number of the first page that had it."""
    return dict(database.run("crawl_texts", numbers=list(keys)))


def get_examples(database: Database, crawl: int) -> list[str] | None:
    """Return the example texts of a crawl's focus, or None if the crawl has not stored any list."""
    rows = database.run("crawl_examples", crawl=crawl)
    return msgspec.msgpack.decode(bytes(rows[0][0]), type=list[str]) if rows else None
