"""The store on SQLite."""

import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from simlib import private
from simlib.errors import SimlibError
from simlib.store import sql

PAGE_SIZE = 16384  # a look-up reads a whole one; rows of a few kilobytes leave an eighth of it empty
CACHE_KB = 32768
ROWS_PER_INSERT = 64  # each statement gives up the GIL. OR ROLLBACK spares it a journal of its own.
LOCK_WAIT_S = 5  # between looks at whether the user has pressed Ctrl-C; a writer waits for as long as it takes
_CREATING = threading.Lock()  # Closing a new file would drop the locks that another thread had taken on it.
_ADVICE = {
    sqlite3.SQLITE_FULL: "; make room and run it again. What was stored is safe",
    sqlite3.SQLITE_IOERR: "; if the disk is full, make room and run it again",
    sqlite3.SQLITE_CORRUPT: "; see `simlib doctor`, and restore a backup",
    sqlite3.SQLITE_NOTADB: "; check the path, or restore a backup",
}


class SQLite:
    def __init__(self, path: str, create: bool = True) -> None:
        self.location, self.schema = path, "main"
        self._present: dict[int, sqlite3.Connection] = {}
        self._queries = {
            name: re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", query)
            for name, query in sql.queries().items()
        }
        with self._errors():
            if create and path not in ("", ":memory:"):
                with _CREATING:
                    private.make_file(Path(path).resolve())  # SQLite gives its -wal and -shm files the same mode.
            elif not create and not Path(path).exists():
                raise SimlibError(f"there is no corpus at {path}; check SIMLIB_HOME, or begin with `simlib ingest`")
            self._connection = sqlite3.connect(path, timeout=LOCK_WAIT_S, isolation_level=None, check_same_thread=False)
            of_file = (f"page_size = {PAGE_SIZE}", "journal_mode = WAL") if create else ()
            for pragma in (*of_file, f"cache_size = -{CACHE_KB}", "secure_delete = FAST"):
                self._execute_when_free(f"PRAGMA {pragma}")

    def reading(self) -> AbstractContextManager[None]:
        return self._transaction("BEGIN")

    def writing(self, lock: str = "documents") -> AbstractContextManager[None]:
        return self._transaction("BEGIN IMMEDIATE")

    def lock(self, lock: str) -> None:
        """Do nothing, since SQLite has one lock for all writers."""

    def run(self, query: str, /, **parameters: Any) -> list[Any]:
        values = {
            name: msgspec.json.encode(value).decode() if isinstance(value, list) else value
            for name, value in parameters.items()
        }
        return self._connection.execute(self._queries[query], values).fetchall()

    blobs = run

    def execute(self, statement: str) -> list[Any]:
        return self._connection.execute(statement).fetchall()

    def scan(self, query: str, take: Callable[[Sequence[Any]], None]) -> None:
        for row in self._connection.execute(query):
            take(row)

    def table_names(self) -> list[str]:
        return [name for (name,) in self.run("sqlite_tables")]

    def insert(self, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
        values, row = list(chain.from_iterable(zip(*columns.values(), strict=True))), ", ".join("?" * len(columns))
        step = ROWS_PER_INSERT * len(columns)
        for part in (values[at : at + step] for at in range(0, len(values), step)):
            rows = ", ".join([f"({row})"] * (len(part) // len(columns)))
            self._connection.execute(f"INSERT OR ROLLBACK INTO {table} ({', '.join(columns)}) VALUES {rows}", part)

    def put(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        places = ", ".join("?" * len(columns))
        self._connection.executemany(f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({places})", rows)

    def now(self) -> float:
        return time.time()

    def announce(self, worker: int) -> None:
        """Lock an empty database of the worker's own. On every platform, the system frees that lock."""
        if worker not in self._present:
            path = self._lock_file(worker)
            for other in path.parent.glob("*-worker-*"):  # Asking deletes the files of dead workers.
                if number := re.fullmatch(r".*-worker-([0-9a-f]+)", other.name):
                    self.is_present(int(number[1], 16))
            self._present[worker] = sqlite3.connect(path, check_same_thread=False)
            self._present[worker].executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")

    def withdraw(self, worker: int) -> None:
        if connection := self._present.pop(worker, None):
            connection.close()
        self._lock_file(worker).unlink(missing_ok=True)

    def is_present(self, worker: int) -> bool:
        with closing(sqlite3.connect(self._lock_file(worker), timeout=0)) as connection:
            try:
                connection.execute("PRAGMA schema_version")
            except sqlite3.OperationalError:
                return True
        self.withdraw(worker)
        return False

    def _lock_file(self, worker: int) -> Path:
        return Path(f"{Path(self.location).resolve()}-worker-{worker:x}")

    def has_schema(self) -> bool:
        return "migrations" in self.table_names()

    def migrate(self, script: str) -> None:
        script = script.replace("$key", "INTEGER PRIMARY KEY").replace("$by_key", "WITHOUT ROWID")
        for statement in sql.statements(script):
            self._connection.execute(statement)

    @contextmanager
    def erasing(self) -> Iterator[None]:
        self._connection.execute("PRAGMA secure_delete = ON")
        try:
            yield
        finally:
            with self._errors():
                self._connection.execute("PRAGMA secure_delete = FAST")
                self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self) -> int:
        return int(self.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0])

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._errors():
            self._execute_when_free(begin)
            with self._connection:
                yield

    def _execute_when_free(self, statement: str) -> None:
        while True:
            try:
                self._connection.execute(statement)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.01)  # Turning on the write-ahead log fails at once if another process is doing so.
            else:
                return

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
            raise SimlibError(f"can't use the corpus at {self.location}: {error}{advice}", "store_down") from error
