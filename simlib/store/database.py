"""The protocol of a database, which SQLite and PostgreSQL both follow."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Protocol

Lock = Literal["documents", "merging", "crawling"]


class Database(Protocol):
    location: str
    """Where it is, with no password."""
    schema: str
    """Which corpus it is, of those that share a location."""

    def reading(self) -> AbstractContextManager[None]:
        """Open a transaction that sees the store as it was at one moment."""

    def writing(self, lock: Lock = "documents") -> AbstractContextManager[None]:
        """Open a transaction that waits for others under the same lock, and is stored whole or not at all."""

    def lock(self, lock: Lock) -> None:
        """Take "documents" as well, in a transaction that holds "merging"."""

    def run(self, query: str, /, **parameters: Any) -> list[Any]:
        """Run a query of `sql/queries`, and return its rows."""

    def blobs(self, query: str, /, **parameters: Any) -> list[tuple[int, bytes]]:
        """Run a query whose rows are a number and a blob, by the quickest way that the database has."""

    def execute(self, statement: str) -> list[Any]:
        """Run SQL that names a table or column at run time, which a named query can't do. Return its rows."""

    def scan(self, query: str, take: Callable[[Sequence[Any]], None]) -> None:
        """Call `take` with each row of a query, with one row in memory at a time."""

    def table_names(self) -> list[str]:
        """Return the names of all tables, which may include other programs'."""

    def insert(self, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
        """Add rows, given column by column."""

    def put(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Add whole rows, or replace those with the same integer key, which is the first column."""

    def now(self) -> float:
        """Return the seconds since 1970, by the one clock that all users of the store share."""

    def announce(self, worker: int) -> None:
        """Mark `worker` as alive until it withdraws, or until this connection's process ends in any way."""

    def withdraw(self, worker: int) -> None: ...

    def is_present(self, worker: int) -> bool:
        """Return whether a worker that another connection announced is still alive."""

    def has_schema(self) -> bool: ...

    def migrate(self, script: str) -> None: ...

    def erasing(self) -> AbstractContextManager[None]:
        """Wrap transactions that delete text, to leave as little of it on disk as the database allows."""

    def size(self) -> int:
        """Return the number of bytes on disk."""

    def close(self) -> None: ...


def insert_rows(database: Database, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        database.insert(table, dict(zip(columns, zip(*rows, strict=True), strict=True)))


def is_postgresql(url: str) -> bool:
    return url.startswith(("postgresql://", "postgres://"))
