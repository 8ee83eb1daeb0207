"""Reads CSV and TSV, as spreadsheets and people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from simlib.errors import SimlibError, coded
from simlib.readers.columns import find_columns, require_columns
from simlib.readers.content import OpenFile
from simlib.readers.encoding import UNDECODABLE
from simlib.readers.limits import MAX_BYTES, MAX_VALUES, ROW_TOO_LARGE, UnreadableError, too_many
from simlib.readers.options import ReadOptions
from simlib.readers.rows import BrokenRow, Row
from simlib.readers.streams import Line, split_lines

DELIMITERS = ",;\t|"
DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# A title, a few notes and blank lines; further down, a cell that says "text" is data.
HEADER_WITHIN_LINES = 30
MAX_HEADER_BYTES = 1 << 20  # Excel's 16,384 columns, with 64 bytes to a name
# The lines that an unclosed quote swallowed are read again. Unchecked, that could take quadratic time.
MAX_REREAD_LINES = 2_000_000
BAD_QUOTE = 'has a quote that is not closed where its cell ends; write a quote inside a cell as ""'


class _Header(NamedTuple):
    line: int
    names: list[str]
    delimiter: str

    @property
    def padded(self) -> bool:
        """Whether the file was typed with a space after each delimiter."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def read_tsv(file: OpenFile, options: ReadOptions) -> Iterator[Row | BrokenRow]:
    return read_csv(file, options, "\t")


def read_csv(file: OpenFile, options: ReadOptions, delimiter: str = ",") -> Iterator[Row | BrokenRow]:
    """Yield the rows below the header. `delimiter` is the one that the file's name suggests; the header decides."""
    remaining = split_lines(file.utf8)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    header, below = _find_header(remaining, delimiter, options)
    if header is None:
        return
    require_columns(header.names, options)
    names = _number_repeats(header.names)
    width = len(names)
    # Spreadsheets pad rows with empty cells, and other programs trim them.
    needed = max(place for place, name in enumerate(header.names, 1) if name.strip())
    for record in _parse_rows(_LineFeed(chain(below, remaining), header), header):
        if isinstance(record, BrokenRow):
            yield record
            continue
        line, values, raw = record
        is_empty_text = width == 1 and values == [""]
        if not (is_empty_text or any(value.strip() for value in values)) or (width > 1 and values == header.names):
            continue
        cells = dict(zip(names, values, strict=False))
        if any(values[width:]):
            cause = f"has {len(values)} cells where the header has {width}; quote cells that hold {header.delimiter!r}"
            yield BrokenRow(line, cause, raw, cells)
        elif len(values) < needed:
            lost = find_columns(list(cells), options).text is None
            yield BrokenRow(line, f"has only {len(values)} of the header's {needed} cells", raw, cells, lost)
            if not lost:
                yield line, cells, None
        else:
            yield line, cells, None


def _find_header(lines: Iterator[Line], usual: str, options: ReadOptions) -> tuple[_Header | None, list[Line]]:
    """The line that names the text column, or else the likeliest header; and the lines read from below it."""
    seen: list[Line] = []
    above: list[_Header] = []
    lone: _Header | None = None
    delimiters = usual + DELIMITERS
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        seen.append(line)
        if line is None or len(line) > MAX_HEADER_BYTES:
            if not lone and not above:
                raise UnreadableError(coded("large_header", limit=MAX_HEADER_BYTES >> 20), number)
            break
        text = line.decode(errors="replace")
        if declared := DECLARED_DELIMITER.fullmatch(text):
            delimiters = declared[1]
            continue
        readings = [_Header(number, next(csv.reader([text], delimiter=each)), each) for each in delimiters]
        for reading in readings:
            columns = find_columns(reading.names, options)
            if columns.text is None:
                continue
            # One telling name is not enough below a line that is as wide: that was the header, and this is data.
            widest = max(map(_count_names, above), default=0)
            if len(set(columns) - {None}) > 1 or (not lone and _count_names(reading) > max(1, widest)):
                return reading, []
            # The name alone on its line may yet prove to be a title.
            if not lone and widest <= 1:
                lone = reading
        if text.strip():
            above.append(max(readings, key=_count_names))
    likeliest = lone or max(above, key=_count_names, default=None)
    return likeliest, seen[likeliest.line :] if likeliest else []


def _count_names(header: _Header) -> int:
    return sum(bool(name.strip()) for name in header.names)


def _number_repeats(names: list[str]) -> list[str]:
    """Numbers repeated names, so that no cell hides another."""
    taken: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        taken[f"{name} ({place})" if name in taken else name] = None
    return list(taken)


class _OversizeError(SimlibError):
    """A row is past a limit. The message is the cause."""


class _LineFeed(Iterator[str]):
    """Lines for the CSV parser. It remembers those of the row being read, so that they can be read again."""

    def __init__(self, lines: Iterable[Line], header: _Header) -> None:
        self.delimiter = header.delimiter.encode()
        self.lines = iter(lines)
        self.again: deque[Line] = deque()
        self.row: list[Line] = []
        self.size = self.breaks = 0
        self.first_line = header.line + 1
        self.allowance = MAX_REREAD_LINES

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self.lines)
        self.row.append(line)
        self.size += len(line or b"")
        if line is None or self.size > MAX_BYTES:
            raise _OversizeError(ROW_TOO_LARGE)
        if self.size > MAX_VALUES:
            self.breaks += line.count(self.delimiter)
            if self.breaks + len(self.row) > MAX_VALUES:
                raise _OversizeError(f"{too_many('separators and line breaks')}; split it")
        return line.decode(errors="replace")

    def start_row(self) -> None:
        self.first_line += len(self.row)
        self.row, self.size, self.breaks = [], 0, 0

    def keep_first_line(self) -> None:
        self.allowance -= len(self.row) - 1
        if self.allowance < 0:
            raise UnreadableError("has too many unclosed quotes to read on; export it again", self.first_line)
        self.again.extendleft(reversed(self.row[1:]))
        del self.row[1:]

    def raw(self) -> bytes:
        return b"".join(filter(None, self.row)).rstrip(b"\r\n")


def _parse_rows(feed: _LineFeed, header: _Header) -> Iterator[tuple[int, list[str], bytes] | BrokenRow]:
    """Each row's first line, cells and bytes."""
    parser = csv.reader(feed, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True)
    while True:
        feed.start_row()
        try:
            values: list[str] | None = next(parser)
        except StopIteration:
            return
        except _OversizeError as error:
            if len(feed.row) > 1:
                # Where a cell of many lines ends can't be known without holding it.
                cause = coded("open_quote", cause=error.message)
                raise UnreadableError(cause, feed.first_line) from None
            yield BrokenRow(feed.first_line, error.message)
            continue
        except csv.Error:
            values = None
        if values is None or _swallowed_rows(feed, header):
            feed.keep_first_line()
            values = _split_unquoted(feed.raw(), header)
        raw = feed.raw()
        if values is None:
            yield BrokenRow(feed.first_line, BAD_QUOTE, raw, _leading_cells(raw, header))
        elif raw.decode(errors="ignore").encode() != raw:
            yield BrokenRow(feed.first_line, UNDECODABLE, raw, _leading_cells(raw, header))
        else:
            yield feed.first_line, values, raw


def _swallowed_rows(feed: _LineFeed, header: _Header) -> bool:
    """Return whether two stray quotes in a TSV file have joined lines that are each a whole row."""
    many = len(feed.row) > 1 and len(header.names) > 1
    return many and all(line and _split_unquoted(line, header) for line in feed.row)


def _split_unquoted(line: bytes, header: _Header) -> list[str] | None:
    """Many TSV files quote nothing, and a quote in them is just text."""
    if header.delimiter != "\t" or line.count(b"\t") + 1 != len(header.names):
        return None
    return line.decode(errors="replace").split("\t")


def _leading_cells(raw: bytes, header: _Header) -> dict[str, str]:
    """The cells of a broken row that come before the damage; its id is usually among them."""
    sound = re.split('["\ufffd]', raw.decode(errors="replace"), maxsplit=1)[0]
    return dict(zip(header.names, sound.split(header.delimiter)[:-1], strict=False))
