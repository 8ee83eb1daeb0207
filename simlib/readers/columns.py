"""Finds which of a row's columns holds each field of a document."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from simlib.readers.limits import UnreadableError
from simlib.readers.options import ReadOptions

# Enough to recognise the file by, on one line of a terminal or two.
MAX_LISTED_COLUMNS = 20


class Columns(NamedTuple):
    """The name of the column for each field of a document; None where there is none."""

    text: str | None
    id: str | None
    title: str | None
    url: str | None
    published: str | None
    label: str | None
    author: str | None
    first_seen: str | None
    id_scope: str | None
    collection: str | None


def named_columns(options: ReadOptions) -> dict[str, str]:
    """Return the columns that the user named, by field."""
    return {field: name for field in Columns._fields if (name := getattr(options, f"{field}_column")) is not None}


def find_columns(names: Sequence[Any], options: ReadOptions) -> Columns:
    """Match column names to a document's fields.

    An exact name wins; failing that, the first that differs only as "First Seen" does from "first_seen".
    """
    wanted = {field: field for field in Columns._fields if field != "collection"} | named_columns(options)
    loosely = {_fold(name): name for name in reversed(names)}
    found = {field: name if name in names else loosely.get(_fold(name)) for field, name in wanted.items()}
    return Columns(*map(found.get, Columns._fields))


def require_columns(names: Sequence[str], options: ReadOptions) -> None:
    """Refuse a table that lacks the text or a column that the user named, or has two columns for one field."""
    columns = find_columns(names, options)
    for field, name in columns._asdict().items():
        if name is None and (field == "text" or field in named_columns(options)):
            raise UnreadableError(f"has no {describe_missing(field, names, options)}")
        if names.count(name) > 1:
            raise UnreadableError(f"has several columns named {name!r}; rename all but one")


def describe_missing(field: str, names: Iterable[Any], options: ReadOptions) -> str:
    """Describe a missing column, in words that continue the sentence "it has no …"."""
    shown = [repr(str(name)[:40]) for name in names]
    listed = ", ".join(shown[:MAX_LISTED_COLUMNS] + ["…"] * (len(shown) > MAX_LISTED_COLUMNS)) or "none"
    wanted = named_columns(options).get(field, field)
    return f"column {wanted!r} (its columns: {listed}); name the right one with --{field.replace('_', '-')}-column"


def _fold(name: Any) -> str:
    return str(name).strip().casefold().replace(" ", "_").replace("-", "_")
