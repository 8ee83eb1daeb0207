"""Tables that take seconds to build, kept in the user's cache. Where it can't be written, each process builds them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import msgspec
import numpy as np

from simlib import settings
from simlib.code_hash import code_hash
from simlib.files import write_atomically
from simlib.jit import Array

ALIGNMENT = 64  # a cache line
DATA_PACKAGES = ("confusable-homoglyphs", "jieba", "opencc", "symspellpy")  # whose files the tables are made from


def cached_bytes(name: str, build: Callable[[], bytes]) -> bytes:
    """Return what `build` returns, from the cache if it is there. `name` must tell apart the inputs of `build`."""
    path = _cache_path(name, build)
    with suppress(OSError):
        return path.read_bytes()
    _save(path, [content := build()])
    return content


def cached_arrays(name: str, build: Callable[[], Sequence[Array]]) -> Sequence[Array]:
    """Return cached arrays, mapped into memory so that a short job reads only what it touches."""
    path = _cache_path(name, build)
    with suppress(OSError):
        return _map_arrays(path)
    arrays = build()
    layout = msgspec.json.encode([(array.dtype.str, array.shape) for array in arrays]) + b"\n"
    parts = [layout, *(array.tobytes() for array in arrays)]
    _save(path, [piece for part in parts for piece in (part, bytes(-len(part) % ALIGNMENT))])
    return arrays


def _cache_path(name: str, build: Callable[[], object]) -> Path:
    """Name the file for the code and the data that go into it, so that an upgrade of either builds a new one."""
    return settings.cache_folder() / f"{code_hash(build)}-{_data_versions()}-{name}"


@cache
def _data_versions() -> str:
    return "-".join(found.version for package in DATA_PACKAGES for found in distributions(name=package))


def _map_arrays(path: Path) -> list[Array]:
    with path.open("rb") as file:
        layout = file.readline()
        # Copy on write: for a read-only array numba would compile each kernel a second time.
        content, at, arrays = np.asarray(np.memmap(file, mode="c")), len(layout), []
    for dtype, shape in msgspec.json.decode(layout):
        at += -at % ALIGNMENT
        arrays.append(np.ndarray(shape, dtype, content.data, at))
        at += arrays[-1].nbytes
    return arrays


def _save(path: Path, parts: Sequence[bytes]) -> None:
    with suppress(OSError):
        write_atomically(path, parts)
