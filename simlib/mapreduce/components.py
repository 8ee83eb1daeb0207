"""Joins the links from many reducers into components. Memory grows with the linked documents, not with their links."""

import numpy as np

from simlib.duplicates.links import connect, find_components
from simlib.jit import Array

WAITING_BYTES = 64 << 20  # Fewer links than this are not worth a sort of their own.


class Components:
    """Connected components of a stream of links.

    Every table may link the same documents again, so links are joined whenever they outweigh what is known.
    """

    def __init__(self, waiting_bytes: int = WAITING_BYTES) -> None:
        self._known, self._waiting, self._min_bytes = np.empty((0, 2), np.int64), bytearray(), waiting_bytes

    def add(self, links: bytes) -> None:
        self._waiting += links
        if len(self._waiting) > max(self._min_bytes, self._known.nbytes):
            self.merge()

    def merge(self) -> tuple[Array, Array]:
        """Join the waiting links.

        Return the linked documents' numbers in order, and the first of each one's component.
        """
        links = np.concatenate([self._known.ravel(), np.frombuffer(self._waiting, "<i8")])
        self._waiting = bytearray()
        numbers, pairs = np.unique(links, return_inverse=True)
        connect(parents := np.arange(len(numbers)), pairs.reshape(-1, 2))
        self._known = numbers[np.column_stack(find_components(parents))]
        return self._known[:, 0], self._known[:, 1]
