"""A connection to the corpus's database, whichever kind it is, with its schema up to date."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Protocol

from simlib.errors import SimlibError
from simlib.store import sql

Lock = Literal["documents", "merging", "crawling"]


class Database(Protocol):
    location: str
    """Where it is, with no password."""
    schema: str
    """Which corpus it is, of those that share a location."""

    def reading(self) -> AbstractContextManager[None]:
        """A transaction that sees the store as it was at one moment."""

    def writing(self, lock: Lock = "documents") -> AbstractContextManager[None]:
        """A transaction that waits for others under the same lock, and is stored whole or not at all."""

    def lock(self, lock: Lock) -> None:
        """Take "documents" as well, in a transaction that holds "merging"."""

    def run(self, query: str, /, **parameters: Any) -> list[Any]:
        """Run a query of `sql/queries`, and return its rows."""

    def blobs(self, query: str, /, **parameters: Any) -> list[tuple[int, bytes]]:
        """`run` for a query whose rows are a number and a blob, by the quickest way that the database has."""

    def insert(self, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
        """Add rows, given column by column."""

    def put(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Add whole rows, or replace those with the same integer key, which is the first column."""

    def now(self) -> float:
        """Seconds since 1970, by the one clock that all users of the store share."""

    def announce(self, worker: int) -> None:
        """Make `worker` present, until it withdraws or this connection's process ends, however it does."""

    def withdraw(self, worker: int) -> None: ...

    def is_present(self, worker: int) -> bool:
        """Asked of a worker that another connection announced."""

    def has_schema(self) -> bool: ...

    def migrate(self, script: str) -> None: ...

    def erasing(self) -> AbstractContextManager[None]:
        """Around transactions that delete text: leave as little of it on disk as the database allows."""

    def size(self) -> int:
        """Bytes on disk."""

    def close(self) -> None: ...


def insert_rows(database: Database, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        database.insert(table, dict(zip(columns, zip(*rows, strict=True), strict=True)))


def is_postgresql(url: str) -> bool:
    return url.startswith(("postgresql://", "postgres://"))


def existing_database(url: str) -> Database:
    """As it is: nothing is made or upgraded."""
    return _connected(url, create=False)


def _connected(url: str, create: bool) -> Database:
    if url.startswith("sqlite:///"):
        from simlib.store.sqlite import SQLite

        return SQLite(url.removeprefix("sqlite:///"), create)
    if is_postgresql(url):
        from simlib.store.postgresql import PostgreSQL

        return PostgreSQL(url)
    raise SimlibError("the database URL must start with postgresql:// or sqlite:///")


def open_database(url: str) -> Database:
    database = _connected(url, create=True)
    try:
        _bring_up_to_date(database)
    except BaseException:
        database.close()
        raise
    return database


def migrations_done(database: Database) -> int:
    with database.reading():
        return int(database.run("last_migration")[0][0]) if database.has_schema() else 0


def _bring_up_to_date(database: Database) -> None:
    scripts, done = sql.migrations(), migrations_done(database)
    if done > len(scripts):
        raise SimlibError(f"{database.location} was written by a newer simlib; upgrade to open it")
    if done == len(scripts):
        return
    with database.writing():
        database.run("create_migrations")
        [(done,)] = database.run("last_migration")  # Another process may have got here first.
        for number, script in enumerate(scripts[done:], done + 1):
            database.migrate(script.read_text("utf-8"))
            database.insert("migrations", {"number": [number]})
