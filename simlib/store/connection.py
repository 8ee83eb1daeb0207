"""Connects to a database of either kind, and brings its schema up to date."""

from contextlib import closing

from simlib.errors import SimlibError
from simlib.store import sql
from simlib.store.database import Database, is_postgresql


def connect_database(url: str, create: bool = False) -> Database:
    """Connect to a database as it is, without upgrading its schema."""
    if url.startswith("sqlite:///"):
        from simlib.store.sqlite import SQLite

        return SQLite(url.removeprefix("sqlite:///"), create)
    if is_postgresql(url):
        from simlib.store.postgresql import PostgreSQL

        return PostgreSQL(url)
    raise SimlibError("the database URL must start with postgresql:// or sqlite:///")


def open_database(url: str) -> Database:
    """Connect to a database, and create or upgrade its schema."""
    database = connect_database(url, create=True)
    try:
        _upgrade(database)
    except BaseException:
        database.close()
        raise
    return database


def expected_tables() -> dict[str, list[str]]:
    """Return the tables that the migrations make, each with its columns."""
    with closing(open_database("sqlite:///:memory:")) as model:
        return {name: [row[1] for row in model.execute(f"PRAGMA table_info({name})")] for name in model.table_names()}


def count_migrations(database: Database) -> int:
    """Return how many migrations the database has had."""
    with database.reading():
        return int(database.run("last_migration")[0][0]) if database.has_schema() else 0


def _upgrade(database: Database) -> None:
    scripts, done = sql.migrations(), count_migrations(database)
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
