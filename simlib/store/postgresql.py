"""The store on PostgreSQL: locks, `COPY` and storage settings."""

import io
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain, repeat
from types import SimpleNamespace
from typing import Any

import msgspec
import psycopg2
from psycopg2 import errorcodes
from psycopg2.extensions import parse_dsn

from simlib.errors import SimlibError
from simlib.store import sql
from simlib.store.database import insert_rows

# Either side notices in two minutes that the other's machine is gone. By the system's default, a client would wait for
# its answer, and the server would hold a writer's lock, for two hours.
KEEPALIVES = {"idle": 60, "interval": 10, "count": 6}
CONNECTION_DEFAULTS = {"connect_timeout": 10, "fallback_application_name": "simlib"}
# For each transaction, since a pooler may give the session to another program afterwards.
SETTINGS = {
    # Every query here is a look-up by key. Right after a load, the planner has no statistics to tell it so.
    "jit": "off",
    "enable_seqscan": "off",
    **{f"tcp_keepalives_{name}": value for name, value in KEEPALIVES.items()},
}
REMEDIES = {
    errorcodes.INSUFFICIENT_PRIVILEGE: "; its user must own simlib's tables, and may need GRANT CREATE ON SCHEMA",
    errorcodes.INVALID_SCHEMA_NAME: "; create the schema in its search_path, and grant its user USAGE and CREATE on it",
}
COPY_CHUNK = 1 << 20
_SET = "".join(f"; SET LOCAL {name} = {value}" for name, value in SETTINGS.items())
_COPY_HEADER, _COPY_TRAILER, _NULL = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff", b"\xff" * 4
_NUMBERS = {20: struct.Struct(">iq"), 23: struct.Struct(">ii"), 701: struct.Struct(">id")}  # bigint, integer, double
_DECODERS: dict[int, Callable[[bytes], Any]] = {
    17: bytes,  # bytea
    20: partial(int.from_bytes, signed=True),
    23: partial(int.from_bytes, signed=True),
    25: bytes.decode,  # text
    701: lambda field: struct.unpack(">d", field)[0],
}
_KEYED = struct.Struct(">6xq4x")  # amid the count of fields and the two lengths
_length, _length_at = struct.Struct(">i").pack, struct.Struct(">i").unpack_from


class PostgreSQL:
    def __init__(self, url: str) -> None:
        try:
            parts = parse_dsn(url)
        except psycopg2.Error:  # Its message would quote the password.
            raise SimlibError("the database URL is not of the form postgresql://user:password@host/name") from None
        # An unescaped @ in a password would put the rest of it here.
        if "@" in parts.get("host", "") + parts.get("port", "") + parts.get("dbname", ""):
            raise SimlibError("write @ and / in the database URL's password as %40 and %2F")
        self.location = f"postgresql://{parts.get('host', '')}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"
        usual = CONNECTION_DEFAULTS | {f"keepalives_{name}": value for name, value in KEEPALIVES.items()}
        self._parts: dict[str, Any] = usual | parts | {"client_encoding": "UTF8"}
        self._queries = {name: _convert_placeholders(query) for name, query in sql.queries().items()}
        with self._errors():
            self._connect()
            self.schema: str = self.execute("SELECT coalesce(current_schema(), '')")[0][0]

    def _connect(self) -> None:
        self._connection = psycopg2.connect(**self._parts)
        self._connection.autocommit = True
        self._cursor = self._connection.cursor()
        self._present: set[int] = set()

    def reading(self) -> AbstractContextManager[None]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def writing(self, lock: str = "documents") -> Iterator[None]:
        with self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED"):
            self.lock(lock)
            yield

    def lock(self, lock: str) -> None:
        self._cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(f"simlib {lock}".encode())])

    def run(self, query: str, /, **parameters: Any) -> list[Any]:
        return self.execute(self._bind_parameters(query, parameters))

    def execute(self, statement: str | bytes) -> list[Any]:
        self._cursor.execute(statement)
        return self._cursor.fetchall() if self._cursor.description else []

    def table_names(self) -> list[str]:
        return [name for (name,) in self.run("postgresql_tables")]

    def blobs(self, query: str, /, **parameters: Any) -> list[tuple[int, bytes]]:
        """Read with binary `COPY`. A plain query sends blobs in hexadecimal, which takes three times as long."""
        rows: list[bytes] = []  # The server sends a row at a time, after the header and before the trailer.
        statement = b"COPY (%b) TO STDOUT (FORMAT binary)" % self._bind_parameters(query, parameters).rstrip(b";\n")
        self._cursor.copy_expert(statement, SimpleNamespace(write=rows.append))
        rows[0] = rows[0].removeprefix(_COPY_HEADER)
        return [(_KEYED.unpack_from(row)[0], row[_KEYED.size :]) for row in rows[:-1]]

    def scan(self, query: str, take: Callable[[Sequence[Any]], None]) -> None:
        """Call `take` with each row of a query as it arrives. A cursor would send blobs in hexadecimal."""
        self._cursor.execute(f"{query} LIMIT 0")
        decoders = [_DECODERS[column.type_code] for column in self._cursor.description or ()]

        def write(message: bytes) -> None:
            if (row := message.removeprefix(_COPY_HEADER)) != _COPY_TRAILER:
                take(_parse_row(row, decoders))

        try:
            self._cursor.copy_expert(f"COPY ({query}) TO STDOUT (FORMAT binary)", SimpleNamespace(write=write))
        except BaseException:
            with suppress(psycopg2.Error):
                self._connection.cancel()  # Or the rollback would wait for all the remaining rows.
            raise

    def _bind_parameters(self, query: str, parameters: dict[str, Any]) -> bytes:
        values = {
            name: f"{{{msgspec.json.encode(value).decode()[1:-1]}}}" if isinstance(value, list) else value
            for name, value in parameters.items()
        }
        return bytes(self._cursor.mogrify(self._queries[query], values))

    def insert(self, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
        if not any(columns.values()):
            return
        self._cursor.execute(f"SELECT {', '.join(columns)} FROM {table} LIMIT 0")
        types = [column.type_code for column in self._cursor.description or ()]
        fields = chain.from_iterable(map(_encode_column, columns.values(), types))
        tuples = zip(repeat(struct.pack(">h", len(columns))), *fields, strict=False)
        data = b"".join(chain([_COPY_HEADER], chain.from_iterable(tuples), [_COPY_TRAILER]))
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT binary)"
        self._cursor.copy_expert(statement, io.BytesIO(data), COPY_CHUNK)

    def put(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            keys = ",".join(str(row[0]) for row in rows)
            self._cursor.execute(f"DELETE FROM {table} WHERE {columns[0]} = ANY(%s::bigint[])", [f"{{{keys}}}"])
            insert_rows(self, table, columns, rows)

    def now(self) -> float:
        return float(self.execute("SELECT extract(epoch FROM clock_timestamp())")[0][0])

    def announce(self, worker: int) -> None:
        """Take an advisory lock, which lasts as long as the session."""
        if worker not in self._present:
            self._cursor.execute("SELECT pg_advisory_lock(%s)", [worker])
            self._present.add(worker)

    def withdraw(self, worker: int) -> None:
        if worker in self._present:
            self._cursor.execute("SELECT pg_advisory_unlock(%s)", [worker])
            self._present.remove(worker)

    def is_present(self, worker: int) -> bool:
        return not self.execute(f"SELECT pg_try_advisory_xact_lock_shared({worker:d})")[0][0]

    def has_schema(self) -> bool:
        return bool(self.execute("SELECT 1 WHERE to_regclass('migrations') IS NOT NULL"))

    def migrate(self, script: str) -> None:
        if self._connection.get_parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
            raise SimlibError(f"{self.location} can't hold Chinese; create the database with ENCODING 'UTF8'")
        self._cursor.execute(script.replace("$key", "BIGINT PRIMARY KEY").replace("$by_key", ""))
        self._cursor.execute((sql.FOLDER / "postgresql.sql").read_text("utf-8"))

    def erasing(self) -> AbstractContextManager[None]:
        return nullcontext()  # The server's own vacuum reclaims deleted rows.

    def size(self) -> int:
        [(size,)] = self.execute(
            "SELECT coalesce(sum(pg_total_relation_size(oid)), 0) FROM pg_class "
            "WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
        )
        return int(size)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._errors():
            try:
                self._begin(begin + _SET)
                yield
            except BaseException:
                with suppress(psycopg2.Error):
                    self._cursor.execute("ROLLBACK")
                raise
            self._cursor.execute("COMMIT")

    def _begin(self, statement: str) -> None:
        """Begin, and reconnect if need be: only a statement shows that an idle connection has been cut."""
        try:
            self._cursor.execute(statement)
        except psycopg2.Error:
            if not self._connection.closed:
                raise
            self._connect()
            self._cursor.execute(statement)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg2.Error as error:
            cause = str(error).strip().partition("\n")[0] + REMEDIES.get(error.pgcode or "", "")
            raise SimlibError(f"can't use the corpus at {self.location}: {cause}", "store_down") from error


def _convert_placeholders(query: str) -> str:
    return re.sub(r"\bIN (%\(\w+\)s)", r"= ANY(\1::bigint[])", re.sub(r":(\w+)", r"%(\1)s", query))


def _parse_row(row: bytes, decoders: Sequence[Callable[[bytes], Any]]) -> list[Any]:
    """Parse one row of `COPY`'s binary form: a count of fields, then each one's length and bytes."""
    values: list[Any] = []
    at = 2
    for decode in decoders:
        (length,), at = _length_at(row, at), at + 4
        values.append(None if length < 0 else decode(row[at : (at := at + length)]))
    return values


def _encode_column(values: Sequence[Any], type_code: int) -> list[Iterable[bytes]]:
    """Encode one column's fields in `COPY`'s binary form, as one or two pieces a row."""
    if number := _NUMBERS.get(type_code):
        return [[_NULL if value is None else number.pack(number.size - 4, value) for value in values]]
    encoded = [value.encode() if type(value) is str else value for value in values]
    return [[_NULL if value is None else _length(len(value)) for value in encoded], [value or b"" for value in encoded]]
