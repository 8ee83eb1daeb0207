"""The limits on the size of input, and the error for input that can't be read."""

import unicodedata

from simlib.errors import BAD_INPUT, Message, SimlibError, coded

MAX_BYTES = 64 << 20  # of a row or a page as saved, with its escapes and markup
MAX_TEXT_BYTES = 16 << 20  # five times the longest novels; fingerprinting takes up to 40 times as much memory
MAX_VALUES = 4_000_000  # in a row, or nodes in an XML part. Parsed, each takes up to 200 bytes, however short it is.
# Text compresses about 4 to 1 and files of repeated rows some 100 to 1; gzip's ceiling, on one repeated byte, is 1,030.
MAX_EXPANSION = 1000
# Anything smaller unpacks in a second or two, however well it is compressed.
HARMLESS_BYTES = 8 * MAX_BYTES
MAX_NFKC_BYTES = 33  # the bytes that one character may stand for: ﷺ is four words


class UnreadableError(SimlibError):
    """A file, or the rest of it, can't be read. The message is the cause, written for the user."""

    def __init__(self, cause: str | Message, line: int | None = None) -> None:
        super().__init__(cause, BAD_INPUT)
        self.line = line


def too_many(what: str, limit: int = MAX_VALUES) -> str:
    """Return the cause for input that has more of something than its limit."""
    return f"has more than the limit of {limit:,} {what}"


TEXT_TOO_LARGE = coded("large_text", limit=MAX_TEXT_BYTES >> 20)
FILE_TOO_LARGE = coded("large_file", limit=MAX_BYTES >> 20)
ROW_TOO_LARGE = coded("large_row", limit=MAX_BYTES >> 20)
EXPANSION_TOO_LARGE = f"unpacks to over {MAX_EXPANSION} times its size, which is the limit"
OUT_OF_MEMORY = "takes more memory to read than this process is allowed; split it"


def is_bomb(unpacked: int, packed: int, harmless: int = HARMLESS_BYTES) -> bool:
    """Return whether data has unpacked to too many times its size, as a decompression bomb does."""
    return unpacked > max(harmless, MAX_EXPANSION * packed)


def exceeds_limit(text: str) -> bool:
    """Return whether a text is too large to be a document.

    A character such as ㌖ counts as the several that it is matched as.
    """
    if text.isascii() or not MAX_TEXT_BYTES // MAX_NFKC_BYTES < len(text) <= MAX_TEXT_BYTES:
        return len(text) > MAX_TEXT_BYTES
    import numpy as np

    counts = np.bincount(np.frombuffer(text.encode("utf-32-le"), "<u4"))
    return sum(_size(chr(point)) * int(counts[point]) for point in np.flatnonzero(counts).tolist()) > MAX_TEXT_BYTES


def _size(character: str) -> int:
    return max(len(character.encode()), len(unicodedata.normalize("NFKC", character).encode()))
