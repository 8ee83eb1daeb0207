"""Links from many reducers → components, in memory that goes by the linked documents and not by their links."""

import numpy as np

from simlib.duplicates.links import components, connect
from simlib.jit import Array

WAITING_BYTES = 64 << 20  # Fewer links than this are not worth a sort of their own.


class Components:
    """Every table may link the same documents again, so links are joined whenever they outweigh what is known."""

    def __init__(self, waiting_bytes: int = WAITING_BYTES) -> None:
        self._known, self._waiting, self._least = np.empty((0, 2), np.int64), bytearray(), waiting_bytes

    def add(self, links: bytes) -> None:
        self._waiting += links
        if len(self._waiting) > max(self._least, self._known.nbytes):
            self.labelled()

    def labelled(self) -> tuple[Array, Array]:
        """The linked documents' numbers in order, and for each the first of its component."""
        links = np.concatenate([self._known.ravel(), np.frombuffer(self._waiting, "<i8")])
        self._waiting = bytearray()
        numbers, pairs = np.unique(links, return_inverse=True)
        connect(parents := np.arange(len(numbers)), pairs.reshape(-1, 2))
        self._known = numbers[np.column_stack(components(parents))]
        return self._known[:, 0], self._known[:, 1]
