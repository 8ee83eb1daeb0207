"""Turns text in any encoding into UTF-8, keeping whatever does not decode visible as invalid UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from simlib.read.limits import MAX_BYTES, UnreadableError, too_large
from simlib.read.streams import BLOCK_BYTES

UNDECODABLE = "has bytes that are not valid in the file's encoding; repair it, or name the encoding with --encoding"
BINARY = "holds binary data, not text; if it is text, name its encoding with --encoding"

# Files that go by the name on the left routinely hold characters that only the one on the right has.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
# Half the bytes of English in UTF-16 are NUL, and all of them are valid UTF-8. Other text has next to none.
WIDE_NUL_SHARE = 0.1
# Legacy Chinese read as UTF-8 gives about one accidental character to four errors; damaged UTF-8 gives many to one.
CHARACTERS_PER_ERROR = 2
# A tenth of random bytes are control characters; a text may have a stray few.
BINARY_CONTROL_SHARE = 0.05
STRAY_CONTROLS = 4
CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
# As far as chardet looks for a page's own word on its encoding.
DECLARED_WITHIN_BYTES = 4096
NOT_ASCII = re.compile(rb"[\x80-\xff]+")
LONG_ASCII = re.compile(rb"([\0-\x7f]{4})[\0-\x7f]+([\0-\x7f]{4})")
# Eight in a row do not arise by chance in another encoding, so they give away files that were joined unconverted.
HAN_IN_UTF8 = re.compile(rb"[\xe4-\xe9][\x80-\xbf]{2}(?:[\xe4-\xe9][\x80-\xbf]{2}){7}")
# English saved on Chinese Windows has only these quotes, dashes and stops beyond ASCII, and chardet goes by letters.
GBK_PUNCTUATION = re.compile(rb"\xa1[\xa1-\xa3\xaa\xad-\xb1]|\xa3[\xa1\xa8\xa9\xac\xba\xbb\xbf]")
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
        if encoding or not head.isascii() or (at_start and _is_wide(head)):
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
            raise UnreadableError(too_large("the text"))
    if len(data) - len(data.translate(None, CONTROLS)) > max(STRAY_CONTROLS, BINARY_CONTROL_SHARE * len(data)):
        raise UnreadableError(BINARY)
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


def _is_wide(sample: bytes) -> bool:
    return b"\0" in sample and sample.count(0) > WIDE_NUL_SHARE * len(sample)


def _detect(sample: bytes) -> str:
    if sample.startswith(codecs.BOM_UTF8) or (not _is_wide(sample) and _is_utf8(sample)):
        return "utf-8"
    if not _is_wide(sample) and GBK_PUNCTUATION.sub(b"", sample).isascii():
        return "gb18030"
    from chardet import EncodingEra, detect

    # The mainframe and DOS code pages fit almost any bytes, and nobody saves prose in them.
    eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    sample = _telling_part(sample)
    name = detect(sample, encoding_era=eras, max_bytes=len(sample), prefer_superset=True, compat_names=False)[
        "encoding"
    ]
    if name is None:
        raise UnreadableError(BINARY)
    return name


def _telling_part(sample: bytes) -> bytes:
    """Chardet takes English with a little GBK or Big5 in it for Latin-1, unless most of the English is cut out."""
    if b"\0" in sample or b"charset" in sample[:DECLARED_WITHIN_BYTES]:
        return sample
    runs = NOT_ASCII.findall(sample)
    # Accented letters mostly stand alone, and it is the words around them that tell their encoding.
    alone = sum(len(run) == 1 for run in runs)
    return sample if alone * 2 > sum(map(len, runs)) else LONG_ASCII.sub(rb"\1\2", sample)


def _is_utf8(sample: bytes) -> bool:
    """Whether it is UTF-8, whole or a little damaged. A detector would take the latter for some other encoding."""
    text, used = codecs.utf_8_decode(sample, "replace", False)
    errors = text.count("\ufffd") - sample.count("\ufffd".encode())
    characters = len(text) - len(text.encode("ascii", "ignore")) - errors
    # With nothing else to go on, an unfinished last character is the accent of "café" in Latin-1.
    if not characters and used < len(sample):
        return False
    return characters >= CHARACTERS_PER_ERROR * errors or bool(HAN_IN_UTF8.search(sample))


def _transcoded(content: Iterable[bytes], name: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(name)(MARK_ERRORS)
    try:
        for block in content:
            if HAN_IN_UTF8.search(block):
                raise UnreadableError(f"holds UTF-8 text, so it is not all {name}; save it in one encoding")
            yield decoder.decode(block).encode(errors="surrogateescape")
        yield decoder.decode(b"", final=True).encode(errors="surrogateescape")
    except UnicodeError as error:
        raise UnreadableError(f"is not {name} ({error}); name its encoding with --encoding") from error
