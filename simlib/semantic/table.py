"""The embedded sentences of stored documents, and which model made them."""

import zlib
from collections import Counter
from collections.abc import Mapping

import msgspec
import numpy as np

from simlib.semantic.sentences import EmbeddedText
from simlib.store import sql
from simlib.store.database import Database, insert_rows
from simlib.store.work_queue import index_scheme

INDEX = "embeddings"
SHARD_BITS = 13  # A deletion has one shard's graph built again, in seconds; a look-up asks every shard.
TAG_BITS = 24


class Scheme(msgspec.Struct, frozen=True):
    model: str
    """Its name on Hugging Face, or its folder."""
    digest: str
    version: int

    def __str__(self) -> str:
        return msgspec.json.encode(self).decode()


def read_scheme(database: Database) -> Scheme | None:
    """Return the corpus's scheme, or None if embeddings are off."""
    scheme = index_scheme(database, INDEX)
    return msgspec.json.decode(scheme, type=Scheme) if scheme else None


def add(database: Database, found: Mapping[int, EmbeddedText]) -> None:
    """Store documents' sentences, and change the stamps of their shards."""
    rows, sums = [], Counter[int]()
    for number, (extents, vectors) in found.items():
        if len(extents):
            blob = len(extents).to_bytes(4, "little") + extents.astype("<i4").tobytes() + vectors.tobytes()
            tag = zlib.crc32(blob, number) % ((1 << TAG_BITS) - 1) + 1
            rows.append((number, number >> SHARD_BITS, tag, blob))
            sums[number >> SHARD_BITS] += tag
    insert_rows(database, "embeddings", ("document", "shard", "tag", "sentences"), rows)
    for shard, tags in sums.items():
        database.run("stamp_embedding_shard", number=shard, tags=tags)


def read_embeddings(database: Database, numbers: list[int]) -> dict[int, EmbeddedText]:
    return {number: _unpack(blob) for number, blob in database.blobs("embeddings", numbers=numbers)}


def _unpack(blob: bytes) -> EmbeddedText:
    count = int.from_bytes(blob[:4], "little")
    extents = np.frombuffer(blob, "<i4", 3 * count, 4).reshape(count, 3)
    return EmbeddedText(extents, np.frombuffer(blob, np.int8, offset=4 + extents.nbytes).reshape(count, -1))


def read_stamps(database: Database) -> dict[int, int]:
    """Return the stamp of each shard that holds anything: the sum of its rows' tags."""
    return dict(database.run("embedding_shards"))


def read_tags(database: Database, shard: int) -> dict[int, int]:
    """Return the tag, a checksum, of each document in a shard."""
    return dict(database.run("embedding_tags", first=shard << SHARD_BITS, stop=shard + 1 << SHARD_BITS))


def drop(database: Database) -> None:
    for query in sql.query_names("drop_embeddings_"):
        database.run(query)
