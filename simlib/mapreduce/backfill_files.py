"""A backfill's output: parts that hold batches and problems, and a manifest that is written last."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np

from simlib.document import Problem
from simlib.errors import SimlibError
from simlib.ingest.batches import Batch
from simlib.ingest.passage_index import PassageIndex
from simlib.mapreduce import filesystem, hdfs
from simlib.mapreduce.frames import encode_frame, read_frames
from simlib.store.documents import Entry

MANIFEST = "backfill.json"
# Raise it with any change to the frames below, to `Entry` that old output does not fit, or to how texts are packed.
FORMAT = 1


class Manifest(msgspec.Struct, frozen=True):
    format: int
    scheme: str
    folding: str
    """The table's SHA-256."""
    sizes: list[int]
    """Of the parts, in order."""


def make_manifest(index: PassageIndex, sizes: list[int]) -> Manifest:
    return Manifest(FORMAT, index.scheme, sha256(index.folding.astype("<u4").tobytes()).hexdigest(), sizes)


def encode_problem(problem: Problem) -> bytes:
    return encode_frame([msgspec.json.encode(problem)])


def encode_batch(batch: Batch) -> bytes:
    """Encode a batch. Entries are in JSON, as an id may be too large a number for MessagePack."""
    arrays = batch.postings.astype("<u8", copy=False).data, batch.order.astype("<i8").data
    return encode_frame([msgspec.json.encode(batch.entries), batch.frames, *arrays])


def read_output(folder: str, index: PassageIndex) -> Iterator[Batch | Problem]:
    """Return the batches and problems in a backfill's output.

    Output that is unfinished, or that this index can't take, raises SimlibError at the call.
    """
    if filesystem.is_remote(folder):
        sizes = {path.rpartition("/")[2]: size for path, size in hdfs.list_files(folder) or []}
    else:
        sizes = {path.name: path.stat().st_size for path in Path(folder).glob("*")}
    if MANIFEST not in sizes:
        raise SimlibError(f"{folder} has no {MANIFEST}, so it is not the output of a finished `simlib backfill`")
    try:
        text = b"".join(stream.read() for stream in filesystem.open_streams([f"{folder}/{MANIFEST}"]))
        found = msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise SimlibError(f"{folder}/{MANIFEST} is damaged ({error})") from None
    expected = make_manifest(index, found.sizes)
    for field, what in (("format", "file format"), ("scheme", "fingerprint scheme"), ("folding", "folding table")):
        if getattr(found, field) != getattr(expected, field):
            raise SimlibError(f"{folder} was made with another {what} than this store's; run `simlib backfill` again")
    parts = {filesystem.part_name(number): size for number, size in enumerate(found.sizes)}
    for name in sorted({*parts, *(name for name in sizes if name.startswith("part-"))}):
        if sizes.get(name) != parts.get(name):
            raise SimlibError(f"{folder}/{name} is missing, or not as the backfill left it; copy or make it again")
    return _read_parts(folder)


def _read_parts(folder: str) -> Iterator[Batch | Problem]:
    for stream in filesystem.open_parts(folder):
        for details, *rest in read_frames(stream, f"a part of {folder}"):
            if not rest:
                yield msgspec.json.decode(details, type=Problem)
                continue
            entries, (frames, postings, order) = msgspec.json.decode(details, type=list[Entry]), rest
            # A copy, since postings are packed in place.
            yield Batch(entries, entries, frames, np.frombuffer(postings, "<u8").copy(), np.frombuffer(order, "<i8"))
