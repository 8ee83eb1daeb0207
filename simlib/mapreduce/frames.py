"""Files of values: each is its length, then MessagePack in a Zstandard frame with a checksum."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec
import zstandard

from simlib.errors import SimlibError

LENGTH_BYTES = 4


def encode_frame(value: Any) -> bytes:
    frame = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(msgspec.msgpack.encode(value))
    return len(frame).to_bytes(LENGTH_BYTES) + frame


def read_frames(stream: IO[bytes], name: str) -> Iterator[Any]:
    while length := stream.read(LENGTH_BYTES):
        try:
            value = msgspec.msgpack.decode(zstandard.decompress(stream.read(int.from_bytes(length))))
        except (zstandard.ZstdError, msgspec.DecodeError):
            raise SimlibError(f"{name} is damaged or cut short; copy or make it again") from None
        yield value
