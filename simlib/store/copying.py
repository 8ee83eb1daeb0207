"""Copying a whole corpus to another database, table by table."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from simlib.errors import SimlibError
from simlib.progress import Progress, no_progress
from simlib.store import documents
from simlib.store.connection import connect_database, expected_tables, open_database
from simlib.store.counters import read_counter
from simlib.store.database import Database, insert_rows, is_postgresql

BATCH_BYTES = 4 << 20
FIELD_BYTES = 64  # what a value takes in memory besides its characters
# These say which indices of a search engine are a corpus's own. The target keeps those that it has.
ENGINE_PREFIX = "search_"
# These gain rows when a command merely runs on an empty corpus.
BOOKKEEPING = {"migrations", "counters", "indexes", "keyword_dictionary", "keyword_frequencies"}


def copy_corpus(source: Database, url: str, progress: Progress = no_progress) -> int:
    """Copy one snapshot of a corpus to an empty database, in one transaction. Return the number of documents."""
    schema = {table: columns for table, columns in expected_tables().items() if not table.startswith(ENGINE_PREFIX)}
    if is_postgresql(url) or Path(url.removeprefix("sqlite:///")).exists():
        with closing(connect_database(url)) as found, found.reading():  # Opening it would upgrade it first.
            _require_other(source, found)
            _require_empty(found, list(schema))
    with closing(open_database(url)) as target, source.reading(), target.writing():
        _require_empty(target, list(schema))
        engine_counter = read_counter(target, "search")
        total = sum(source.execute(f"SELECT count(*) FROM {table}")[0][0] for table in schema)
        done = 0

        def advance(rows: int) -> None:
            nonlocal done
            progress("Copying", done := done + rows, total)

        for table, columns in schema.items():
            _copy_table(source, target, table, columns, advance)
        target.run("end_leases")
        target.run("raise_search_counter", value=engine_counter)
        for generation, *_ in target.run("search_generations"):
            target.run("fill_outbox", generation=generation)
        if read_counter(target, "titles_indexed"):
            target.run("index_titles")
        return sum(documents.count_by_collection(target).values())


def _copy_table(
    source: Database, target: Database, table: str, columns: Sequence[str], advance: Callable[[int], None]
) -> None:
    rows: list[Sequence[Any]] = []
    size = 0

    def flush() -> None:
        nonlocal size
        insert_rows(target, table, columns, rows)
        advance(len(rows))
        rows.clear()
        size = 0

    def take(row: Sequence[Any]) -> None:
        nonlocal size
        rows.append(row)
        size += FIELD_BYTES * len(row) + sum(len(value) for value in row if isinstance(value, (str, bytes)))
        if size >= BATCH_BYTES:
            flush()

    target.execute(f"DELETE FROM {table}")
    source.scan(f"SELECT {', '.join(columns)} FROM {table}", take)
    flush()


def _require_other(source: Database, target: Database) -> None:
    def address(database: Database) -> object:
        location = database.location
        return (location, database.schema) if is_postgresql(location) else Path(location).resolve()

    if address(source) == address(target):
        raise SimlibError(f"{target.location} is the corpus itself; give the URL of the database to copy it to")


def _require_empty(target: Database, copied: list[str]) -> None:
    """Other programs' tables may share a PostgreSQL schema, but not a SQLite file."""
    for table in target.table_names():
        is_data = table in copied if is_postgresql(target.location) else not table.startswith(ENGINE_PREFIX)
        quoted = table.replace('"', '""')
        if is_data and table not in BOOKKEEPING and target.execute(f'SELECT 1 FROM "{quoted}" LIMIT 1'):
            raise SimlibError(f"{target.location} already holds data, in its table {table}; copy to an empty database")
