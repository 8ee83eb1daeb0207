"""What the user can say about the input."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading input.

    Each field is the command-line flag of the same name. None leaves the choice to the reader.
    """

    collection: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    """A suffix without the dot, for standard input or oddly named files."""
    text_column: str | None = None
    id_column: str | None = None
    title_column: str | None = None
    url_column: str | None = None
    published_column: str | None = None
    label_column: str | None = None
    author_column: str | None = None
    first_seen_column: str | None = None
    id_scope_column: str | None = None
    collection_column: str | None = None
    """A row's collection comes from a column only when this names one."""
    date_order: DateOrder | None = None
    """How to read 01/02/2024."""


DEFAULTS = ReadOptions()
