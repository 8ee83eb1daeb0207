"""Turns text in any encoding into UTF-8, keeping whatever does not decode visible as invalid UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from simlib.errors import coded
from simlib.readers.limits import FILE_TOO_LARGE, MAX_BYTES, UnreadableError
from simlib.readers.streams import BLOCK_BYTES

UNDECODABLE = coded("undecodable")

# Files that go by the name on the left routinely hold characters that only the one on the right has.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
# What Chinese and English are saved in, and their neighbours. Rarer code pages fit even damaged UTF-8.
LIKELY = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "big5hkscs",
    "cp1252",
    "cp932",
    "cp949",
)
# A tenth of random bytes are control characters; a text may have a stray few.
BINARY_CONTROL_SHARE = 0.05
STRAY_CONTROLS = 4
CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
# Cut short for the detector, which would take English with a little Chinese in it for Latin-1.
LONG_ASCII = re.compile(rb"([\t-\r -~]{2})[\t-\r -~]+([\t-\r -~]{2})")
SURROGATE = re.compile("[\ud800-\udfff]")

# Undecodable bytes become 0xFF, which UTF-8 never holds: the row that has one is reported and the rest are read.
MARK_ERRORS = "simlib.mark"
codecs.register_error(MARK_ERRORS, lambda error: ("\udcff", getattr(error, "end", 0)))


def codec(name: str) -> str:
    """Python's name for an encoding, widened to its usual superset. Raises LookupError if there is none."""
    "".encode(name)  # Refuses codecs that are not for text, such as hex.
    found = codecs.lookup(name).name
    return SUPERSETS.get(found, found)


def as_utf8(content: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """The same text as UTF-8, with no byte-order mark."""
    blocks = iter(content)
    at_start = True
    for head in blocks:
        # ASCII says nothing of the encoding, so the choice waits for a block that does.
        if encoding or not head.isascii() or (at_start and b"\0" in head):
            break
        at_start = False
        yield head
    else:
        return
    if len(head) >= BLOCK_BYTES:
        # What is not ASCII may start at the very end of the block.
        head += next(blocks, b"")
    name = codec(encoding or _detect(head))
    rest: Iterator[bytes] = chain([head], blocks)
    if name not in ("utf-8", "utf-8-sig"):
        rest = _transcoded(rest, name)
    first = next(rest)
    yield first.removeprefix(codecs.BOM_UTF8) if at_start else first
    yield from rest


def decode(content: Iterable[bytes], encoding: str | None = None) -> str:
    """One whole text, exactly, or UnreadableError."""
    return whole_text(as_utf8(content, encoding))


def whole_text(utf8: Iterable[bytes]) -> str:
    data = bytearray()
    for block in utf8:
        data += block
        if len(data) > MAX_BYTES:
            raise UnreadableError(FILE_TOO_LARGE)
    if len(data) - len(data.translate(None, CONTROLS)) > max(STRAY_CONTROLS, BINARY_CONTROL_SHARE * len(data)):
        raise UnreadableError(coded("binary"))
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise UnreadableError(UNDECODABLE, data.count(b"\n", 0, error.start) + 1) from error


def well_formed(value: Any) -> Any:
    """A string, or nested lists and dicts, with U+FFFD for each lone surrogate, so that it can be written as UTF-8."""
    if isinstance(value, str):
        if value.isascii() or not SURROGATE.search(value):
            return value
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [well_formed(item) for item in value]
    return value


def _detect(sample: bytes) -> str:
    with suppress(UnicodeDecodeError):  # The detector would agree, but takes a tenth of a second to load.
        if b"\0" not in sample and codecs.utf_8_decode(sample, "strict", len(sample) < BLOCK_BYTES):
            return "utf-8"
    from chardet import detect

    telling = sample if b"\0" in sample else LONG_ASCII.sub(rb"\1\2", sample)
    name = detect(telling, include_encodings=LIKELY, no_match_encoding=None)["encoding"]
    return "utf-8" if name in (None, "ascii") else str(name)  # What then fails to decode is reported, row by row.


def _transcoded(content: Iterable[bytes], name: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(name)(MARK_ERRORS)
    try:
        for block in content:
            yield decoder.decode(block).encode(errors="surrogateescape")
        yield decoder.decode(b"", final=True).encode(errors="surrogateescape")
    except UnicodeError as error:
        raise UnreadableError(f"is not {name} ({error}); name its encoding with --encoding") from error
