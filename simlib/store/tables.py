"""Whole tables, by name, in either database. The named queries can't do this: they don't take a table as a value."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from simlib.store.database import Database, is_postgresql, open_database

Row = Sequence[Any]


def schema() -> dict[str, list[str]]:
    """Return the columns of each table that the migrations make. A database may hold other programs' tables too."""
    with closing(open_database("sqlite:///:memory:")) as model:
        cursors = {table: execute(model, f"SELECT * FROM {table}") for table in names(model)}
        return {table: [column[0] for column in cursor.description] for table, cursor in cursors.items()}


def names(database: Database) -> list[str]:
    return [
        row[0] for row in database.run("postgresql_tables" if is_postgresql(database.location) else "sqlite_tables")
    ]


def execute(database: Database, statement: str) -> Any:
    """Run a statement in the caller's transaction, and return the driver's cursor."""
    cursor = database._connection.cursor()  # type: ignore[attr-defined]
    cursor.execute(statement)
    return cursor


def scan(database: Database, table: str, columns: Sequence[str], take: Callable[[Row], None]) -> None:
    """Call `take` with each row of a table. One row at a time is in memory."""
    query = f"SELECT {', '.join(columns)} FROM {table}"
    if is_postgresql(database.location):
        database.scan(query, take)  # type: ignore[attr-defined]
        return
    for row in execute(database, query):
        take(row)
