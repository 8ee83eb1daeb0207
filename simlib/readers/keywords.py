"""The fields of `ReadOptions` as keyword arguments of the public calls. A test holds the two together."""

from typing import TypedDict

from simlib.readers.options import DateOrder


class ReadKeywords(TypedDict, total=False):
    collection: str | None
    encoding: str | None
    input_format: str | None
    text_column: str | None
    id_column: str | None
    title_column: str | None
    url_column: str | None
    published_column: str | None
    label_column: str | None
    author_column: str | None
    first_seen_column: str | None
    id_scope_column: str | None
    collection_column: str | None
    date_order: DateOrder | None
