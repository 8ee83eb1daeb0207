"""Stored texts. Those of consecutive documents share a block: a MessagePack list in a Zstandard frame.

Short texts compress twice as fast together, and a fifth smaller. A deleted text's place in the list holds nil.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

import msgspec
import zstandard

from simlib.batching import batches
from simlib.document import DocumentVersion
from simlib.errors import SimlibError
from simlib.store.database import Database

BLOCK_BYTES = 12_000  # unpacks in a third of the time that its text takes to align
BLOCKS_PER_READ, UNPACKED_BYTES = 64, 1 << 19
_PARAMETERS = zstandard.ZstdCompressionParameters.from_level(1, min_match=6, hash_log=13, write_content_size=True)
_DECODER = msgspec.msgpack.Decoder(list[bytes | None])


class Block(NamedTuple):
    first: int
    """The number of its first document."""
    frame: bytes

    @property
    def size(self) -> int:
        return zstandard.frame_content_size(self.frame)


def compress_texts(texts: Sequence[bytes]) -> list[tuple[int, bytes]]:
    """Compress texts in groups. Return each group's number of texts and its frame."""
    groups: list[list[bytes]] = []
    room = 0
    for text in texts:
        if len(text) >= room:
            groups.append([])
            room = BLOCK_BYTES
        groups[-1].append(text)
        room -= len(text) + 1
    return list(zip(map(len, groups), _compress(groups), strict=True))


def decompress_blocks(blocks: Sequence[Block]) -> dict[int, bytes]:
    """Return the texts in the blocks, by document number."""
    return {
        number: text
        for block, texts in zip(blocks, _decompress(blocks), strict=True)
        for number, text in enumerate(texts, block.first)
        if text is not None
    }


def remove_texts(blocks: Iterable[Block], numbers: Collection[int]) -> Iterator[Block]:
    """Yield the blocks with some documents' texts removed. A block that would be empty is left out."""
    for block in blocks:
        left = [None if at in numbers else text for at, text in enumerate(_decompress([block])[0], block.first)]
        if any(text is not None for text in left):
            yield Block(block.first, _compress([left])[0])


def read_blocks(database: Database, documents: Iterable[DocumentVersion]) -> Iterator[Block]:
    """Yield the blocks that hold these documents' texts, in order of number, reading a few at a time."""
    numbers = sorted({document.block for document in documents})
    for at in range(0, len(numbers), BLOCKS_PER_READ):
        yield from starmap(Block, database.blobs("texts", numbers=numbers[at : at + BLOCKS_PER_READ]))


def read_texts(database: Database, documents: dict[int, DocumentVersion]) -> Iterator[tuple[DocumentVersion, bytes]]:
    """Yield each document with its text, in order of number."""
    for blocks in batches(read_blocks(database, documents.values()), lambda block: block.size, UNPACKED_BYTES):
        yield from (
            (documents[number], text) for number, text in decompress_blocks(blocks).items() if number in documents
        )


def save(database: Database, blocks: Sequence[Block]) -> None:
    database.insert("texts", {"number": [block.first for block in blocks], "texts": [block.frame for block in blocks]})


def erase(database: Database, documents: dict[int, DocumentVersion]) -> None:
    for block in read_blocks(database, documents.values()):
        database.run("delete_texts", number=block.first)
        save(database, list(remove_texts([block], documents)))


# These two take many frames to a call, which lets go of the GIL once for all of them.
def _compress(groups: Sequence[Sequence[bytes | None]]) -> list[bytes]:
    if not groups:
        return []
    compressor = zstandard.ZstdCompressor(compression_params=_PARAMETERS)
    frames = compressor.multi_compress_to_buffer(list(map(msgspec.msgpack.encode, groups)))
    return [frames[at].tobytes() for at in range(len(groups))]


def _decompress(blocks: Sequence[Block]) -> list[list[bytes | None]]:
    if not blocks:
        return []
    try:
        lists = zstandard.ZstdDecompressor().multi_decompress_to_buffer([block.frame for block in blocks])
        return [_DECODER.decode(lists[at]) for at in range(len(blocks))]  # type: ignore[arg-type]
    except (zstandard.ZstdError, msgspec.DecodeError, ValueError) as error:
        raise SimlibError("a stored text is damaged; `simlib doctor` says which, and what to do") from error
