"""A store's tables as plain values, which either kind of database and any later simlib can load."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg2

from simlib.store import sql
from simlib.store.connection import connect_database
from simlib.store.database import insert_rows, is_postgresql


@contextmanager
def raw(url):
    """A cursor that goes round simlib."""
    connection = psycopg2.connect(url) if is_postgresql(url) else sqlite3.connect(url.removeprefix("sqlite:///"))
    with closing(connection), connection:
        yield connection.cursor()


@contextmanager
def schema_in(server, name):
    """The URL of an empty store there, whose sessions go by the same name."""
    with raw(server) as cursor:
        cursor.execute(f"CREATE SCHEMA {name}")
    try:
        yield f"{server}?options=-csearch_path%3D{name}&application_name={name}"
    finally:
        with raw(server) as cursor:
            cursor.execute(f"DROP SCHEMA {name} CASCADE")


def dumped(url):
    """For each table, its columns and its rows."""
    with raw(url) as cursor:
        cursor.execute(sql.queries()["postgresql_tables" if is_postgresql(url) else "sqlite_tables"])
        return {name: _table(cursor, name) for (name,) in sorted(cursor.fetchall())}


def _table(cursor, name):
    cursor.execute(f"SELECT * FROM {name} ORDER BY 1")
    rows = [[bytes(value) if isinstance(value, memoryview) else value for value in row] for row in cursor.fetchall()]
    return [column[0] for column in cursor.description], rows


def load(tables, url, migrations=None):
    """With the schema that the dump had; or with an earlier one, and as much as that holds."""
    with closing(connect_database(url, create=True)) as database:
        with database.writing():
            database.run("create_migrations")
            for number, script in enumerate(sql.migrations()[: migrations or len(tables["migrations"][1])], 1):
                database.migrate(script.read_text("utf-8"))
                database.insert("migrations", {"number": [number]})
        empty = dumped(url)
        with raw(url) as cursor:
            cursor.execute("DELETE FROM counters")
        with database.writing():
            for name in empty.keys() - {"migrations"}:
                (columns, rows), (known, initial) = tables[name], empty[name]
                rows = [row for row in rows if name != "counters" or row[0] in dict(initial)]
                insert_rows(database, name, known, [[row[columns.index(each)] for each in known] for row in rows])
