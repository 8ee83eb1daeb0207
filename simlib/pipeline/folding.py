"""This machine's folding table, which is built once and kept in the user's cache."""

import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from unicodedata import unidata_version

import numpy as np
import zstandard

from simlib import settings
from simlib.kernel import Array
from simlib.text import folding


@cache
def packed_folding() -> bytes:
    recipe = zlib.crc32(Path(folding.__file__).read_bytes())
    path = settings.cache_folder() / f"folding-{unidata_version}-{recipe:08x}.zst"
    with suppress(OSError):
        return path.read_bytes()
    packed = zstandard.compress(_toggled(folding.build_table()).astype("<u4").tobytes())
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.urandom(8).hex()}")
        unfinished.write_bytes(packed)
        unfinished.replace(path)
    return packed


@cache
def unpacked(packed: bytes) -> Array:
    return _toggled(np.frombuffer(zstandard.decompress(packed), "<u4"))


def _toggled(table: Array) -> Array:
    """Its own inverse. Most characters fold to themselves, which this turns into zeros that compress away."""
    return table ^ np.arange(len(table), dtype=np.uint32)


def local_folding() -> Array:
    return unpacked(packed_folding())
