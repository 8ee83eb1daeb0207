"""Makes documents of rows, whatever format they came in."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from simlib.document import DEFAULT, Document, Id, Problem
from simlib.errors import Message
from simlib.identity import content_id
from simlib.readers.columns import Columns, describe_missing, find_columns, named_columns
from simlib.readers.dates import parse_date
from simlib.readers.encoding import replace_surrogates
from simlib.readers.limits import TEXT_TOO_LARGE, exceeds_limit
from simlib.readers.options import DEFAULTS, ReadOptions

# A file has a few sets of keys, unless its keys are data; then remembering them all would be a leak.
MAX_CACHED_LAYOUTS = 256
# When a file starts with more rows than this that have no text column, the fault is the file's and is told once.
MAX_TEXTLESS_ROWS = 20

Row = tuple[int, dict[str, Any], bytes | None]
"""Its first line, its cells, and the JSON that they came from if that is fit to write out again."""


class BrokenRow(msgspec.Struct, frozen=True):
    """A row that could not be read in full, and why."""

    line: int
    cause: str | Message
    raw: bytes | None = None
    cells: dict[str, Any] = {}
    """As far as they can be made out."""
    lost: bool = True


def read_mappings(rows: Iterable[Mapping[str, Any]], options: ReadOptions = DEFAULTS) -> Iterator[Document | Problem]:
    """Read rows that are already in Python. Their file is "rows", and their line is their position from 1."""
    numbered = (_python_row(line, row) for line, row in enumerate(rows, 1))
    return rows_to_documents(numbered, "rows", options.collection or DEFAULT, options)


def rows_to_documents(
    rows: Iterable[Row | BrokenRow], file: str, collection: str, options: ReadOptions
) -> Iterator[Document | Problem]:
    """Yield a document or a problem for every row, except that a file with no text column is one problem."""
    layouts: dict[tuple[str, ...], Columns] = {}
    unseen = named_columns(options)
    names: tuple[str, ...] = ()
    textless = _Textless()
    bad_dates: list[str] = []
    started = False

    def read_date(value: Any) -> str | None:
        """Return a cell's date. One that can't be read counts as none, and its cause is added to `bad_dates`."""
        written = _string(value)
        try:
            return parse_date(written, options.date_order) if written and written.strip() else None
        except ValueError as error:
            bad_dates.append(str(error))
            return None

    for row in rows:
        if isinstance(row, BrokenRow):
            yield _problem(row, file, collection, options)
            continue
        line, cells, raw = row
        names = tuple(cells)
        columns = layouts.get(names)
        if columns is None:
            if len(layouts) == MAX_CACHED_LAYOUTS:
                layouts.clear()
            columns = layouts[names] = find_columns(names, options)
            unseen = {field: name for field, name in unseen.items() if getattr(columns, field) is None}

        if columns.text is None:
            cause = f"has no {describe_missing('text', names, options)}"
            problem = _problem(BrokenRow(line, cause, raw or _to_json(cells), cells), file, collection, options)
            if started:
                yield problem
            else:
                textless.add(problem)
            continue
        if not started:
            started = True
            yield from textless.problems(collection, whole_file=False)

        text = cells[columns.text]
        if not isinstance(text, str) or exceeds_limit(text):
            yield _problem(_without_text(row, columns.text), file, collection, options)
            continue
        home = collection if columns.collection is None else _name(cells[columns.collection]) or collection
        title = None if columns.title is None else _string(cells[columns.title])
        url = None if columns.url is None else _string(cells[columns.url])
        author = None if columns.author is None else _string(cells[columns.author])
        published = None if columns.published is None else read_date(cells[columns.published])
        first_seen = None if columns.first_seen is None else read_date(cells[columns.first_seen])
        own_id = None if columns.id is None else _id(cells[columns.id])
        identifier = content_id(text, url, title, author, published) if own_id is None else own_id
        while bad_dates:
            yield Problem(file, line, bad_dates.pop(0), lost=False, id=identifier, collection=home)
        label = None if columns.label is None else _string(cells[columns.label])
        scope = None if columns.id_scope is None else _name(cells[columns.id_scope])
        details = title, url, published, label, None, file, line, raw or cells, author, first_seen, scope
        yield Document(identifier, text, home, *details, own_id is not None)

    if not started:
        yield from textless.problems(collection, whole_file=True)
        return
    for name in unseen:
        yield Problem(file, None, f"has no {describe_missing(name, names, options)}", lost=False, collection=collection)


class _Textless(msgspec.Struct):
    """The rows at the start of a file that have no text column, held until it is clear whether any row has."""

    first: list[Problem] = []
    count: int = 0

    def add(self, problem: Problem) -> None:
        self.count += 1
        if self.count <= MAX_TEXTLESS_ROWS:
            self.first.append(problem)

    def problems(self, collection: str, whole_file: bool) -> list[Problem]:
        if self.count <= (1 if whole_file else MAX_TEXTLESS_ROWS):
            return self.first
        example = self.first[0]
        cause = f"each of {'its' if whole_file else 'its first'} {self.count:,} rows {example.cause}"
        return [Problem(example.file, None, cause, collection=collection)]


def _python_row(line: int, row: object) -> Row | BrokenRow:
    if not isinstance(row, Mapping):
        return BrokenRow(line, f"is a {type(row).__name__}, not a mapping such as {{'text': …}}")
    try:
        return line, replace_surrogates(dict(row)), None
    except RecursionError:
        return BrokenRow(line, "is nested too deeply")


def _without_text(row: Row, column: str) -> BrokenRow:
    line, cells, raw = row
    value = cells[column]
    if isinstance(value, str):
        return BrokenRow(line, TEXT_TOO_LARGE, None, cells)
    held = "null" if _is_null(value) else f"of type {type(value).__name__}"
    return BrokenRow(line, f"has no text: its {column!r} is {held}, not a string", raw or _to_json(cells), cells)


def _problem(row: BrokenRow, file: str, collection: str, options: ReadOptions) -> Problem:
    columns = find_columns(list(row.cells), options)
    own_id = None if columns.id is None else _id(row.cells[columns.id])
    home = None if columns.collection is None else _string(row.cells[columns.collection])
    return Problem.of(file, row.line, row.cause, lost=row.lost, id=own_id, collection=home or collection, raw=row.raw)


def _id(value: Any) -> Id | None:
    if type(value) is str:
        return value or None
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return value
    # A NumPy number, as pandas gives them.
    if hasattr(value, "item") and getattr(value, "ndim", None) == 0:
        return _id(value.item())
    return _string(value)


def _name(value: Any) -> str | None:
    name = _string(value)
    return name and name.replace("\0", "\ufffd")  # No store can hold it in a name.


def _string(value: Any) -> str | None:
    if type(value) is str:
        return value or None
    if _is_null(value):
        return None
    if isinstance(value, bool | list | dict):
        return _to_json(value).decode()
    return value.hex() if isinstance(value, bytes) else str(value)


def _is_null(value: Any) -> bool:
    """None, or what pandas puts in an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value)) or repr(value) in ("NaT", "<NA>")


def _to_json(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=str)
    except (TypeError, ValueError, RecursionError):
        return ascii(value).encode()
