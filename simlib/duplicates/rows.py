"""Encodes a document as a line of `kept.jsonl`, and keeps the little else that `dedup` remembers of it."""

from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from simlib.document import Document, Id
from simlib.duplicates.results import Removal
from simlib.readers.columns import find_columns
from simlib.readers.options import ReadOptions

_encode = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode
_decode = msgspec.json.Decoder(dict).decode


class RowName(NamedTuple):
    id: Id
    collection: str
    file: str | None
    line: int | None


def encode_name(document: Document) -> bytes:
    """Return what identifies a document in the output, in JSON: an id may be too large a number for MessagePack."""
    return msgspec.json.encode((document.id, document.collection, document.file, document.line))


def decode_name(data: bytes) -> RowName:
    return RowName(*msgspec.json.decode(data))


def encode_row(document: Document, options: ReadOptions) -> bytes:
    """Return the row with all its columns. A document that was a file gets the usual ones."""
    if type(document.row) is bytes:
        return document.row
    if document.row is not None:
        return _encode(document.row)
    details = {name: getattr(document, name) for name in ("title", "url", "published", "label", "author")}
    known = {name: value for name, value in details.items() if value is not None}
    return _encode({"id": document.id, **known, options.text_column or "text": document.text})


def decode_text(line: bytes, options: ReadOptions) -> str:
    cells: dict[str, Any] = _decode(line)
    return str(cells[_text_column(tuple(cells), options)])


@lru_cache(256)
def _text_column(names: tuple[str, ...], options: ReadOptions) -> str:
    return str(find_columns(names, options).text)


def make_removal(name: RowName, kept: RowName, similarity: float) -> Removal:
    return Removal(name.id, name.collection, kept.id, kept.collection, similarity, *name[2:], *kept[2:])
