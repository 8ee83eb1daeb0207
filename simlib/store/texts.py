"""Stored texts: a Zstandard frame each. A batch is packed or unpacked in one call, without the GIL."""

from collections.abc import Sequence

import zstandard

LEVEL = 1  # level 3 takes half as long again, and saves a fiftieth


def compressed(texts: Sequence[bytes]) -> list[bytes]:
    compressor = zstandard.ZstdCompressor(level=LEVEL)
    if not any(texts):  # The batch call refuses these.
        return [compressor.compress(text) for text in texts]
    frames = compressor.multi_compress_to_buffer(list(texts))
    return [frames[at].tobytes() for at in range(len(texts))]


def decompressed(frames: Sequence[bytes]) -> list[bytes]:
    if not frames:
        return []
    texts = zstandard.ZstdDecompressor().multi_decompress_to_buffer(list(frames))
    return [texts[at].tobytes() for at in range(len(frames))]


def size_of(frame: bytes) -> int:
    """In bytes, once decompressed."""
    return zstandard.frame_content_size(frame)
