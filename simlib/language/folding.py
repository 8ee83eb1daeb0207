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
    """Return this machine's folding table, compressed as an index stores it."""
    name = f"folding-{unidata_version}.zst"
    return cached_bytes(name, lambda: zstandard.compress(_xor_index(folding.build_folding()).astype("<u4").tobytes()))


@cache
def unpack_folding(packed: bytes) -> Array:
    """Decompress a folding table."""
    return _xor_index(np.frombuffer(zstandard.decompress(packed), "<u4"))


def _xor_index(table: Array) -> Array:
    """XOR each entry with its index, which is its own inverse.

    Most characters fold to themselves, so this turns them into zeros that compress away.
    """
    return table ^ np.arange(len(table), dtype=np.uint32)


def local_folding() -> Array:
    """Return this machine's folding table."""
    return unpack_folding(packed_folding())
