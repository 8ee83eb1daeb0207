"""Converts JSON Lines to CSV or Parquet, in two streaming passes: one to learn the columns, one to write."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from simlib.batching import batches
from simlib.text.spreadsheet import ENCODING, escape_formula

BATCH_BYTES = 32 << 20  # a Parquet row group


def convert_rows(source: Path, destination: Path) -> None:
    """Convert a file of JSON Lines to the format that the destination's suffix names."""
    (_to_parquet if destination.suffix == ".parquet" else _to_csv)(source, destination)


def _read_batches(source: Path) -> Iterator[list[dict[str, Any]]]:
    with source.open("rb") as lines:
        yield from (list(map(msgspec.json.decode, batch)) for batch in batches(lines, len, BATCH_BYTES))


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def _cell(value: Any) -> object:
    return escape_formula(value) if isinstance(value, str) else _as_text(value)


def _to_csv(source: Path, destination: Path) -> None:
    names = {name: None for rows in _read_batches(source) for row in rows for name in row} or {"text": None}
    with destination.open("w", encoding=ENCODING, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(row.get(name)) for name in names] for rows in _read_batches(source) for row in rows)


def _to_parquet(source: Path, destination: Path) -> None:
    """Write Parquet.

    A column whose values have no one Parquet type is written as text, in JSON where it is not text already.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    types: dict[str, Any] = {}
    mixed = set()
    for rows in _read_batches(source):
        for name in {name: None for row in rows for name in row}:
            try:
                found = pa.schema({name: pa.array([row.get(name) for row in rows]).type})
                both = [found, pa.schema({name: types.get(name, pa.null())})]
                types[name] = pa.unify_schemas(both, promote_options="default").field(0).type
            except (pa.ArrowException, OverflowError):
                types[name] = pa.null()
                mixed.add(name)
    mixed |= {name for name, kind in types.items() if "struct<>" in str(kind)}  # Parquet has no empty object.
    schema = pa.schema({name: pa.string() if name in mixed else kind for name, kind in types.items()})
    with pq.ParquetWriter(destination, schema if types else pa.schema({"text": pa.string()})) as writer:
        for rows in _read_batches(source):
            columns = {name: [_as_text(r.get(name)) if name in mixed else r.get(name) for r in rows] for name in types}
            writer.write_table(pa.table(columns, schema))
