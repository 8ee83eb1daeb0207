"""A unit is the input of one map task: consecutive files, or a shard of a large one."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from simlib.batching import batches
from simlib.document import Document, Problem
from simlib.duplicates.rows import encode_row
from simlib.errors import SimlibError
from simlib.mapreduce.filesystem import open_streams, split_streams
from simlib.mapreduce.frames import encode_frame, read_frames
from simlib.mapreduce.records import ORDINAL_BITS
from simlib.readers.formats import format_of
from simlib.readers.options import ReadOptions
from simlib.readers.paths import read

BLOCK_BYTES = 1 << 20  # compressed at a time


class Piece(msgspec.Struct, frozen=True):
    size: int
    file: str | None = None
    """As messages name it. None for a shard, which holds documents that the driver has read."""
    path: str | None = None
    """What its id or collection is made of."""


class Unit(msgspec.Struct, frozen=True):
    number: int
    places: list[str]
    """Files that hold the pieces end to end."""
    pieces: list[Piece]

    @property
    def first_document(self) -> int:
        return self.number << ORDINAL_BITS

    def changed(self) -> SimlibError:
        return SimlibError(f"{self.places[0]} or a file after it changed during the run")

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)


def parse_unit(payload: Any) -> Unit:
    return msgspec.convert(payload, Unit)


def encode_shards(items: Iterable[Document | Problem], options: ReadOptions) -> Iterator[tuple[int, bytes]]:
    """Yield frames of items, each after the size of its rows.

    Details are in JSON, as an id may be too large a number for MessagePack.
    """

    def pack(item: Document | Problem) -> tuple[bytes, str | None, bytes]:
        if isinstance(item, Problem):
            return msgspec.json.encode(item), None, b""
        return msgspec.json.encode(replace(item, text="", row=None)), item.text, encode_row(item, options)

    for batch in batches(map(pack, items), lambda item: len(item[2] or item[0]), BLOCK_BYTES):
        yield sum(len(item[2]) for item in batch), encode_frame(batch)


def read_unit(unit: Unit, options: ReadOptions) -> Iterator[Document | Problem]:
    """Yield just what the reader would give for the unit's original files."""
    with tempfile.TemporaryDirectory() as folder:
        for piece, copy in zip(unit.pieces, _fetch_pieces(unit, Path(folder).absolute()), strict=True):
            yield from _read_shard(copy) if piece.file is None else _read_copy(copy, piece, options)
            copy.unlink()


def _fetch_pieces(unit: Unit, folder: Path) -> list[Path]:
    names = ((piece.file or "").rpartition("/")[2] for piece in unit.pieces)
    copies = [folder / f"{at}.{format_of(name)}" for at, name in enumerate(names)]
    if not split_streams(open_streams(unit.places), zip(copies, (piece.size for piece in unit.pieces), strict=True)):
        raise unit.changed()
    return copies


def _read_shard(path: Path) -> Iterator[Document | Problem]:
    document, problem = msgspec.json.Decoder(Document).decode, msgspec.json.Decoder(Problem).decode
    with path.open("rb") as stream:
        for details, text, row in chain.from_iterable(read_frames(stream, "a staged shard")):
            yield problem(details) if text is None else replace(document(details), text=text, row=row)


def _read_copy(copy: Path, piece: Piece, options: ReadOptions) -> Iterator[Document | Problem]:
    name = str(copy)
    for item in read([name], options):
        names = {field: piece.path for field in ("id", "collection") if getattr(item, field) == name}
        yield replace(item, file=piece.file, **names)
