"""Arrays and records that are kept in files, so that memory does not grow with the input.

The files have no names, so a killed process leaves no copy of a text behind.
"""

import mmap
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simlib.jit import Array

SPILL_BYTES = 128 << 20  # larger arrays are files
COPY_BYTES = 1 << 20


def allocator(folder: Path) -> Callable[[Any, Any], Array]:
    """Return a function like `np.empty` that keeps a large array in a nameless file, paged in as needed."""

    def allocate(shape: tuple[int, ...], dtype: Any) -> Array:
        if (size := int(np.prod(shape)) * np.dtype(dtype).itemsize) < SPILL_BYTES:
            return np.empty(shape, dtype)
        with tempfile.TemporaryFile(dir=folder) as file:
            # A full disk must fail here: under a mapped file with holes, it would kill the process without a word.
            file.writelines(bytes(min(COPY_BYTES, size - at)) for at in range(0, size, COPY_BYTES))
            return np.asarray(np.memmap(file, dtype, "w+", shape=shape))

    return allocate


class Column:
    """An array that grows at its end."""

    def __init__(self, folder: Path, dtype: Any, width: int | None = None) -> None:
        self._dtype, self._row = dtype, () if width is None else (width,)
        self._file = tempfile.TemporaryFile(buffering=1 << 16, dir=folder)  # noqa: SIM115
        self.size = 0

    def append(self, values: Any) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)
        self.size += len(values)

    def mapped(self) -> Array:
        """Map the array into memory. What is read counts as the process's memory while the result is held."""
        self._file.flush()
        if not self.size:
            return np.empty((0, *self._row), self._dtype)
        data = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(data, self._dtype).reshape(self.size, *self._row)

    def close(self) -> None:
        self._file.close()


class Lines:
    """A file of lines, read back by number from any thread."""

    def __init__(self, folder: Path, name: str | None = None) -> None:
        """Create the file in `folder`. It is temporary unless it is given a `name`."""
        self._file = (folder / name).open("w+b", 0) if name else tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115
        self._ends, self._size = Column(folder, np.int64), 0
        self._ends.append([0])

    def reserve(self, lines: Sequence[bytes]) -> int:
        """Number the lines, and return the place at which any thread may then `write` them."""
        start, ends = self._size, np.cumsum(np.fromiter(map(len, lines), np.int64, len(lines)) + 1) + self._size
        self._ends.append(ends)
        self._size = int(ends[-1])
        return start

    def write(self, lines: Iterable[bytes], place: int) -> None:
        self._write(b"\n".join([*lines, b""]), place)

    def bounds(self) -> Array:
        """Return the lines' offsets. Line `n`, with its line end, lies between offsets `n` and `n + 1`."""
        return self._ends.mapped()

    def read(self, bounds: Array, numbers: Array) -> Iterator[bytes]:
        places, handle = zip(bounds[numbers].tolist(), bounds[numbers + 1].tolist(), strict=True), self._file.fileno()
        return (os.pread(handle, end - start - 1, start) for start, end in places)

    def keep_only(self, kept: Array) -> None:
        """Remove the lines that are not `kept`, in place. Lines can't be read by number afterwards."""
        bounds, handle, place, first = self.bounds(), self._file.fileno(), 0, 0
        while first < len(kept):
            last = max(int(bounds.searchsorted(bounds[first] + COPY_BYTES)) - 1, first + 1)
            own = bounds[first : last + 1] - bounds[first]
            if place == bounds[first] and kept[first:last].all():
                place += int(own[-1])
            else:
                data = memoryview(os.pread(handle, own[-1], bounds[first]))
                edges = own[np.flatnonzero(np.diff(kept[first:last], prepend=False, append=False))].reshape(-1, 2)
                place += self._write(b"".join([data[start:end] for start, end in edges.tolist()]), place)
            first = last
        self._file.truncate(place)

    def close(self) -> None:
        self._file.close()
        self._ends.close()

    def _write(self, data: bytes, place: int) -> int:
        view, done = memoryview(data), 0
        while done < len(data):  # A nearly full disk takes part of a write, and fails on the next.
            done += os.pwrite(self._file.fileno(), view[done:], place + done)
        return done
