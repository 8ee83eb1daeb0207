"""The index of passages, which `ingest` fills and `check` reads."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from simlib.batching import batches
from simlib.document import DocumentVersion
from simlib.fingerprint.keys import SCHEME
from simlib.fingerprint.postings import compute_keys
from simlib.ingest.batches import sort_postings
from simlib.jit import CORES, Array
from simlib.language.terms import load_language
from simlib.store.database import Database
from simlib.store.index import Index
from simlib.store.segments import hot_keys
from simlib.text.terms import Language
from simlib.text.tokens import pack_texts

CAP = 16
CHUNK_BYTES = 1 << 20  # of text, for one core at a time


class PassageIndex(Index):
    def __init__(self, database: Database) -> None:
        super().__init__(database, "passages", SCHEME, CAP, is_essential=True)
        self._hot: tuple[object, Array] = None, np.empty(0, np.uint64)

    @cached_property
    def language(self) -> Language:
        return load_language(self.packed_folding)

    def known_hot(self) -> Array:
        """Return the keys of the hot shingles. They are read again only when the segments have changed."""
        with self.database.reading():
            if (segments := self.segments()) != self._hot[0]:
                self._hot = segments, hot_keys(self.database, segments)
        return self._hot[1]

    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        numbers, chunks = [stored.number for stored, _ in batch], batches((t for _, t in batch), len, CHUNK_BYTES)
        with ThreadPoolExecutor(CORES) as pool:
            parts = list(pool.map(lambda chunk: compute_keys(pack_texts(chunk), self.language), chunks))
        moments = [stored.moment for stored, _ in batch]
        postings, order = sort_postings(parts, moments, self.known_hot(), self.cap, self.folding)
        with self.database.writing():
            self.add(postings, np.where(np.isin(numbers, self.finish(numbers)), numbers, -1)[order])
