"""Reads bytes in blocks and lines of bounded size, and decompresses gzip, xz and zstd."""

import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from simlib.errors import coded
from simlib.readers.limits import (
    EXPANSION_TOO_LARGE,
    FILE_TOO_LARGE,
    HARMLESS_BYTES,
    MAX_BYTES,
    UnreadableError,
    is_bomb,
)

# Enough text to tell an encoding by, yet small enough to stay in the processor's cache.
BLOCK_BYTES = 256 << 10
GZIP_START = b"\x1f\x8b"
XZ_START = b"\xfd7zXZ\x00"
# The second is a skippable frame, which the parallel compressor writes first.
ZSTD_STARTS = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")

# A line takes as long to read as this many bytes take to unpack.
LINE_BYTES = 500
# zstd's own limit, and twice what `xz -9` uses. The decompressor needs a little more than its window.
MAX_WINDOW_BYTES = 128 << 20
# zstandard takes no limit on its output, so it is given little at a time: this much unpacks to 64 MB at most.
ZSTD_INPUT_BYTES = 2 << 10
WINDOW_TOO_LARGE = coded("large_window", limit=MAX_WINDOW_BYTES >> 20)

Line = bytes | None
"""None stands for a line over the limit."""


class _CountingReader(io.RawIOBase):
    """A stream that tells how many bytes each read takes from it."""

    def __init__(self, stream: io.BufferedIOBase, advance: Callable[[int], None]) -> None:
        self.stream = stream
        self.advance = advance
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        count = self.stream.readinto(buffer)
        self.taken += count
        self.advance(count)
        return count


def is_compressed(head: bytes) -> bool:
    return head.startswith((GZIP_START, XZ_START, *ZSTD_STARTS))


def read_blocks(stream: io.BufferedIOBase, advance: Callable[[int], None] = lambda _: None) -> Iterator[bytes]:
    """Yield a stream's content in blocks, decompressed if its first bytes show that it is compressed.

    Damage raises UnreadableError, after all that comes before it has been yielded.
    """
    content, damage = _decompress(io.BufferedReader(source := _CountingReader(stream, advance)))
    parts: list[bytes] = []
    held = unpacked = suspect = 0
    try:
        for part in content:
            parts.append(part)
            held += len(part)
            if held >= BLOCK_BYTES:
                yield (block := b"".join(parts))
                unpacked += held
                parts, held = [], 0
                if is_bomb(unpacked, source.taken, harmless=0):
                    suspect += LINE_BYTES * max(block.count(b"\n"), block.count(b"\r"))
                    if max(unpacked, suspect) > HARMLESS_BYTES:
                        raise UnreadableError(f"{EXPANSION_TOO_LARGE}; if that is intended, decompress it first")
    except damage as error:
        yield b"".join(parts)
        if "memory" in str(error).lower():  # Neither lzma nor zstandard gives a code.
            raise UnreadableError(WINDOW_TOO_LARGE) from error
        fault = "cut short" if isinstance(error, EOFError) else f"damaged ({error})"
        raise UnreadableError(f"the compressed file is {fault}, and the rest is lost; copy it again") from error
    yield b"".join(parts)


def _decompress(stream: "io.BufferedReader[_CountingReader]") -> tuple[Iterator[bytes], tuple[type[Exception], ...]]:
    """The content, and the errors that mean it is damaged."""
    head = stream.peek()
    if head.startswith(GZIP_START):
        import gzip

        return _read_parts(gzip.GzipFile(fileobj=stream)), (EOFError, gzip.BadGzipFile, zlib.error)
    if head.startswith(XZ_START):
        return _read_xz(stream), (EOFError, lzma.LZMAError)
    if head.startswith(ZSTD_STARTS):
        import zstandard

        return _read_zstd(stream), (EOFError, zstandard.ZstdError)
    return _read_parts(stream), ()


def _read_parts(stream: io.BufferedIOBase) -> Iterator[bytes]:
    # Unlike read, read1 never discards good bytes on meeting bad ones.
    return iter(partial(stream.read1, BLOCK_BYTES), b"")


def _read_xz(stream: io.BufferedIOBase) -> Iterator[bytes]:
    """`LZMAFile` takes no limit on memory, and a header may ask for 4 GB."""
    member = None
    while packed := stream.read1(io.DEFAULT_BUFFER_SIZE):
        while member or (packed := packed.lstrip(b"\0")):  # Zeros may pad the members.
            member = member or lzma.LZMADecompressor(memlimit=MAX_WINDOW_BYTES + (1 << 20))
            yield member.decompress(packed, BLOCK_BYTES)
            packed = b""
            if member.eof:
                packed, member = member.unused_data, None
            elif member.needs_input:
                break
    if member:
        raise EOFError


def _read_zstd(stream: io.BufferedIOBase) -> Iterator[bytes]:
    """The library's stream reader would take a file that is cut short for a whole one."""
    import zstandard

    decompressor, frame = zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW_BYTES), None
    while packed := stream.read1(ZSTD_INPUT_BYTES):
        while packed:
            frame = frame or decompressor.decompressobj()
            content = frame.decompress(packed)
            for start in range(0, len(content), BLOCK_BYTES):
                yield content[start : start + BLOCK_BYTES]
            packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise EOFError


def join_blocks(blocks: Iterable[bytes]) -> bytearray:
    """Join blocks. Raises UnreadableError as soon as they pass the limit of a file."""
    data = bytearray()
    for block in blocks:
        data += block
        if len(data) > MAX_BYTES:
            raise UnreadableError(FILE_TOO_LARGE)
    return data


def split_lines(content: Iterable[bytes]) -> Iterator[Line]:
    """Yield each line with its end (LF, CR LF or CR), or None for a line over the limit, which is never kept."""
    started: list[bytes] = []
    size = count = 0
    try:
        for block in _with_whole_line_ends(content):
            found = block.splitlines(keepends=True) if b"\r" in block else io.BytesIO(block).readlines()
            rest = b"" if block.endswith((b"\n", b"\r")) else found.pop()
            if found:
                count += len(found)
                yield None if size + len(found[0]) > MAX_BYTES else b"".join([*started, found[0]])
                yield from found[1:]
                started, size = [], 0
            size += len(rest)
            if size <= MAX_BYTES:
                started.append(rest)
    except UnreadableError as error:
        raise UnreadableError(error.message, count + 1 if count else None) from error
    if size:
        yield None if size > MAX_BYTES else b"".join(started)


def _with_whole_line_ends(content: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, in blocks that are not empty and never part a CR from its LF."""
    held = b""
    for block in content:
        block = held + block
        block, held = (block[:-1], b"\r") if block.endswith(b"\r") else (block, b"")
        if block:
            yield block
    if held:
        yield held
