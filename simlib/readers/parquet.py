"""Reads Parquet, a few rows at a time. A row's line is its position from 1."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from simlib.errors import coded
from simlib.readers.columns import find_columns, require_columns
from simlib.readers.content import OpenFile
from simlib.readers.limits import EXPANSION_TOO_LARGE, MAX_BYTES, MAX_VALUES, UnreadableError, is_bomb, too_many
from simlib.readers.options import ReadOptions
from simlib.readers.rows import BrokenRow, Row

# A batch is held twice, by Arrow and by Python. Larger ones are no faster.
BATCH_BYTES = 4 << 20
BATCH_ROWS = 256
# For a batch whose every row repeats the longest value that a dictionary could hold.
REPEATED_BYTES = 128 << 20
# Without a buffer, Arrow loads a whole row group, which may be the whole file.
BUFFER_BYTES = 1 << 20
BOMB = f"{EXPANSION_TOO_LARGE}; if that is intended, export it as JSON Lines"
UNCONVERTIBLE = (ValueError, OverflowError, pa.ArrowException)


def read_parquet(file: OpenFile, options: ReadOptions) -> Iterator[Row | BrokenRow]:
    with file.seekable(count=False) as stream:
        line = 0
        try:
            table = pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
            require_columns(table.schema_arrow.names, options)
            schema = _python_schema(table.schema_arrow, options)
            for batch in _read_batches(table, file.advance):
                for row in _convert_batch(batch.cast(schema, safe=False), line + 1):
                    line += 1
                    yield row
        except UnreadableError as error:
            raise UnreadableError(error.message, line + 1 if line else None) from error
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = f"is not a sound Parquet file ({str(error).strip()}); copy or export it again"
            raise UnreadableError(cause, line + 1 if line else None) from error


def _python_schema(schema: Any, options: ReadOptions) -> Any:
    """Python's times stop at microseconds, and older writers store strings as bare bytes."""
    read = find_columns(schema.names, options)
    for place, column in enumerate(schema):
        if pa.types.is_timestamp(column.type) and column.type.unit == "ns":
            schema = schema.set(place, column.with_type(pa.timestamp("us", column.type.tz)))
        elif column.name in read and column.name != read.id and column.type in (pa.binary(), pa.large_binary()):
            schema = schema.set(place, column.with_type(pa.large_string()))
    return schema


def _read_batches(file: Any, advance: Callable[[int], None]) -> Iterator[Any]:
    unpacked = packed = 0
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        columns = [group.column(place) for place in range(group.num_columns)]
        stored = sum(column.total_compressed_size for column in columns)
        packed += stored
        for batch in file.iter_batches(_batch_rows(group.num_rows, columns), row_groups=[number], use_threads=False):
            advance(stored * batch.num_rows // max(group.num_rows, 1))
            if is_bomb(unpacked := unpacked + batch.get_total_buffer_size(), packed):
                raise UnreadableError(BOMB)
            yield batch


def _batch_rows(rows: int, columns: list[Any]) -> int:
    """How many rows of a group can be held at once. Arrow unpacks a page whole, so sizes are judged beforehand."""
    size, values = sum(each.total_uncompressed_size for each in columns), sum(each.num_values for each in columns)
    if rows and size > rows * MAX_BYTES:
        raise UnreadableError(coded("large_rows", limit=MAX_BYTES >> 20))
    if rows and values > rows * MAX_VALUES:
        raise UnreadableError(f"{too_many('values in a row')}; leave out its longest lists")
    if any(is_bomb(each.total_uncompressed_size, each.total_compressed_size, 2 * MAX_BYTES) for each in columns):
        raise UnreadableError(BOMB)
    dictionaries = sum(
        each.total_uncompressed_size
        * (each.data_page_offset - each.dictionary_page_offset)
        // max(each.total_compressed_size, 1)
        for each in columns
        if each.has_dictionary_page and each.dictionary_page_offset
    )
    return max(1, min(BATCH_ROWS, BATCH_BYTES * rows // max(size, values, 1), REPEATED_BYTES // max(dictionaries, 1)))


def _convert_batch(batch: Any, first: int) -> list[Row | BrokenRow]:
    try:
        return [(line, cells, None) for line, cells in enumerate(batch.to_pylist(), first)]
    except UNCONVERTIBLE:
        return [_convert_row(batch, place, first + place) for place in range(batch.num_rows)]


def _convert_row(batch: Any, place: int, line: int) -> Row | BrokenRow:
    cells: dict[str, Any] = {}
    cause = None
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        try:
            cells[name] = column[place].as_py()
        except UNCONVERTIBLE as error:
            cause = f"its {name!r} can't be read ({error})"
    return BrokenRow(line, cause, cells=cells) if cause else (line, cells, None)
