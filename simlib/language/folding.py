"""This machine's folding table, which is built once and kept in the user's cache."""

from functools import cache
from unicodedata import unidata_version

import numpy as np
import zstandard

from simlib.cache import cached_bytes
from simlib.jit import Array
from simlib.text import folding


@cache
def packed_folding() -> bytes:
    name = f"folding-{unidata_version}.zst"
    return cached_bytes(name, lambda: zstandard.compress(_toggled(folding.build_table()).astype("<u4").tobytes()))


@cache
def unpacked(packed: bytes) -> Array:
    return _toggled(np.frombuffer(zstandard.decompress(packed), "<u4"))


def _toggled(table: Array) -> Array:
    """Its own inverse. Most characters fold to themselves, which this turns into zeros that compress away."""
    return table ^ np.arange(len(table), dtype=np.uint32)


def local_folding() -> Array:
    return unpacked(packed_folding())
