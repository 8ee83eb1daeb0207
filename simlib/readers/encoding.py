"""Turns text in any encoding into UTF-8, keeping whatever does not decode visible as invalid UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from simlib.errors import coded
from simlib.readers.limits import UnreadableError
from simlib.readers.streams import BLOCK_BYTES, join_blocks

UNDECODABLE = coded("undecodable")

# Files that go by the name on the left routinely hold characters that only the one on the right has.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
# What browsers take these names to mean, when a page declares them.
WEB_MEANINGS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# What Chinese and English are saved in, and their neighbours. Rarer code pages fit even damaged UTF-8.
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
DETECTED_ENCODINGS = (*UNICODE, "gb18030", "big5hkscs", "cp1252", "cp932", "cp949")
# A tenth of random bytes are control characters; a text may have a stray few.
BINARY_CONTROL_SHARE = 0.05
STRAY_CONTROLS = 4
CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
# Cut short for the detector, which would take English with a little Chinese in it for Latin-1.
LONG_ASCII = re.compile(rb"([\t-\r -~]{2})[\t-\r -~]+([\t-\r -~]{2})")
META_CHARSET = re.compile(rb"""<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
META_WITHIN_BYTES = 4096
# Windows and browsers have a euro sign in these encodings, where Python's codecs and the detector have none.
EURO_SIGNS = {"big5hkscs": b"\xa3\xe1", "gb18030": b"\x80"}
SURROGATE = re.compile("[\ud800-\udfff]")

# Undecodable bytes become 0xFF, which UTF-8 never holds: the row that has one is reported and the rest are read.
MARK_ERRORS = "simlib.mark"


def _mark_error(error: Any) -> tuple[str, int]:
    euro = EURO_SIGNS.get(error.encoding)
    if euro and error.object.startswith(euro, error.start):
        after = error.start + len(euro)
        # At the end of a text, the error also covers the digits after the sign, which the codec would drop.
        return "€" + error.object[after : error.end].decode(error.encoding, MARK_ERRORS), max(after, error.end)
    return "\udcff", error.end


codecs.register_error(MARK_ERRORS, _mark_error)


def lookup_codec(name: str) -> str:
    """Return Python's name for an encoding, widened to its usual superset. Raises LookupError if there is none."""
    "".encode(name)  # Refuses codecs that are not for text, such as hex.
    found = codecs.lookup(name).name
    return SUPERSETS.get(found, found)


def declared_encoding(label: str | None) -> str | None:
    """Return the encoding that a page or a server declares, as browsers understand the label.

    Return None for one that the detector can tell by itself, since pages often declare the wrong one of those.
    """
    with suppress(LookupError, ValueError):
        name = lookup_codec(label or "utf-8")
        if (name := WEB_MEANINGS.get(name, name)) not in (*DETECTED_ENCODINGS, "cp950"):
            return name
    return None


def meta_encoding(html: bytes) -> str | None:
    """Return the `declared_encoding` of a page's meta tag."""
    found = META_CHARSET.search(html, 0, META_WITHIN_BYTES)
    return declared_encoding(found[1].decode()) if found else None


def to_utf8(content: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """Yield the same text as UTF-8, with no byte-order mark. With no `encoding`, it is detected."""
    blocks = iter(content)
    at_start, declared = True, None
    for head in blocks:
        if at_start and head[:META_WITHIN_BYTES].lstrip().startswith(b"<"):
            declared = meta_encoding(head)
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
    name = lookup_codec(encoding or _detect(head, declared))
    rest: Iterator[bytes] = chain([head], blocks)
    if name not in ("utf-8", "utf-8-sig"):
        rest = _transcode(rest, name)
    first = next(rest)
    yield first.removeprefix(codecs.BOM_UTF8) if at_start else first
    yield from rest


def join_text(utf8: Iterable[bytes]) -> str:
    """Join UTF-8 blocks into one text. Raises UnreadableError if it is too large, binary or not valid."""
    data = join_blocks(utf8)
    if len(data) - len(data.translate(None, CONTROLS)) > max(STRAY_CONTROLS, BINARY_CONTROL_SHARE * len(data)):
        raise UnreadableError(coded("binary"))
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise UnreadableError(UNDECODABLE, data.count(b"\n", 0, error.start) + 1) from error


def replace_surrogates(value: Any) -> Any:
    """Replace each lone surrogate in a string, or in nested lists and dicts, so that it can be written as UTF-8."""
    if isinstance(value, str):
        if value.isascii() or not SURROGATE.search(value):
            return value
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {replace_surrogates(key): replace_surrogates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [replace_surrogates(item) for item in value]
    return value


def _detect(sample: bytes, declared: str | None) -> str:
    """Valid UTF-8 comes before what is `declared`, since a page keeps its meta tag when it is saved as UTF-8."""
    with suppress(UnicodeDecodeError):  # The detector would agree, but takes a tenth of a second to load.
        if b"\0" not in sample and codecs.utf_8_decode(sample, "strict", len(sample) < BLOCK_BYTES):
            return "utf-8"
    if declared:
        return declared
    from chardet import detect

    telling = sample if b"\0" in sample else LONG_ASCII.sub(rb"\1\2", sample).replace(EURO_SIGNS["big5hkscs"], b"")
    name = detect(telling, include_encodings=DETECTED_ENCODINGS, no_match_encoding=None)["encoding"]
    return "utf-8" if name in (None, "ascii") else str(name)  # What then fails to decode is reported, row by row.


def _transcode(content: Iterable[bytes], name: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(name)(MARK_ERRORS)
    try:
        for block in content:
            yield decoder.decode(block).encode(errors="surrogateescape")
        yield decoder.decode(b"", final=True).encode(errors="surrogateescape")
    except UnicodeError as error:
        raise UnreadableError(f"is not {name} ({error}); name its encoding with --encoding") from error
