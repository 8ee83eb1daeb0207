"""The index of keywords. `related` fills it, so that `ingest` has only to note what is pending."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from hashlib import sha256
from typing import TypeVar

import numpy as np
import zstandard

from simlib.batching import batches, group_chunks
from simlib.cache import cached_arrays
from simlib.document import DocumentVersion
from simlib.fingerprint.keys import SCHEME
from simlib.fingerprint.sorting import sort_hashes
from simlib.jit import CORES, Array, unique_sorted
from simlib.language.folding import unpack_folding
from simlib.language.lexicon import english_counts, jieba_file, load_lexicon
from simlib.progress import Progress
from simlib.related import idf
from simlib.related.keys import VERSION, make_index_keys
from simlib.related.keywords import Keywords, extract_keywords
from simlib.related.vectors import Frequencies, add_frequencies, no_frequencies
from simlib.store import documents
from simlib.store.database import Database, insert_rows
from simlib.store.index import Index
from simlib.store.keys import SUBJECT_KEY_BITS
from simlib.store.merging import MIN_LIVE_SHARE, drop_segments
from simlib.store.work_queue import EVERYTHING
from simlib.text import bags

CAP = 128  # a little more than a query's candidates; the holders of a commoner word would swell its page
CHUNK_BYTES = 1 << 19  # of text, for one core at a time

Rows = list[tuple[DocumentVersion, bytes]]
Outcome = TypeVar("Outcome")


class KeywordIndex(Index):
    """The stored documents' keyword keys and document frequencies.

    `user_words` become the corpus's dictionary. Opening it with other words than before starts over.
    """

    def __init__(self, database: Database, user_words: str | None = None) -> None:
        with database.reading():
            words = b"".join(row[1] for row in database.blobs("keyword_dictionary"))
        if user_words is not None and user_words.encode() != words:
            with database.writing():
                database.run("set_keyword_dictionary", words=(words := user_words.encode()))
        tables = f"{_english_checksum():08x}/{sha256(words).hexdigest()[:16]}"
        super().__init__(database, "keywords", f"{VERSION}/{SUBJECT_KEY_BITS}/{SCHEME}/{tables}", CAP)
        self.lexicon = load_lexicon(words.decode(), self.packed_folding)
        self._idfs = _load_idf_table(self.packed_folding)

    def find_keywords(self, texts: list[bytes]) -> Keywords:
        return extract_keywords(texts, self.lexicon, self._idfs)

    def frequencies(self) -> Frequencies:
        """Return the corpus's document frequencies.

        They belong to the segments: an index that starts over counts anew.
        """
        rows = self.database.blobs("keyword_frequencies") if self.segments() else []
        return Frequencies(rows[0][0], _unpack_counters(rows[0][1])) if rows else no_frequencies()

    def catch_up(self, progress: Progress, within: range = EVERYTHING) -> int:
        """Index the pending documents, and return how many.

        Deleted documents stay in the frequencies until they are a quarter of them; then it starts over.
        """
        database = self.database
        with database.reading():
            stale = self._is_stale()
        if stale:
            with database.writing("merging"):
                database.lock("documents")
                if self._is_stale():
                    drop_segments(database, self.segments())
                    database.run("make_all_pending", stage=self.name)
        return super().catch_up(progress, EVERYTHING if stale else within)

    def take(self, batch: Rows) -> None:
        numbers = np.array([stored.number for stored, _ in batch])
        order = np.argsort([stored.moment for stored, _ in batch], kind="stable")
        parts = list(map_chunks(batch, self._make_keys))
        ends = np.cumsum([len(terms.bounds) - 1 for terms, _, _ in parts])[:-1]
        places = np.split(np.argsort(order).astype(np.uint64), ends)
        postings = np.concatenate([keys | own[owners] for (_, keys, owners), own in zip(parts, places, strict=True)])
        sort_hashes(postings)
        with self.database.writing():
            taken, before = np.isin(numbers, self.finish(numbers.tolist())), self.frequencies()
            counters = before.counters.copy()
            for (terms, _, _), own in zip(parts, np.split(taken, ends), strict=True):
                add_frequencies(counters, terms, own)
            packed, count = zstandard.compress(counters.astype("<u4", copy=False).data, 1), int(taken.sum())
            self.database.run("drop_keyword_frequencies")
            row = 0, before.documents + count, packed
            insert_rows(self.database, "keyword_frequencies", ("number", "documents", "counters"), [row])
            self.add(unique_sorted(postings), np.where(taken, numbers, -1)[order])

    def _make_keys(self, rows: Rows) -> tuple[bags.Bags, Array, Array]:
        keywords = self.find_keywords([text for _, text in rows])
        return keywords.terms, *make_index_keys(keywords)

    def _is_stale(self) -> bool:
        [(counted,)] = self.database.run("documents_in_keyword_frequencies")
        stored = sum(documents.count_by_collection(self.database).values())
        return bool(self.segments()) and stored < MIN_LIVE_SHARE * (counted + self.pending())


def map_chunks(rows: Iterable[tuple[DocumentVersion, bytes]], work: Callable[[Rows], Outcome]) -> Iterator[Outcome]:
    """Work through texts on all cores, with few of them in memory."""
    with ThreadPoolExecutor(CORES) as pool:
        chunks = batches(rows, lambda row: len(row[1]), CHUNK_BYTES)
        for group in group_chunks(chunks, lambda chunk: sum(len(text) for _, text in chunk), 4 * CORES):
            yield from pool.map(work, group)


@lru_cache(1)
def _unpack_counters(packed: bytes) -> Array:
    return np.frombuffer(zstandard.decompress(packed), "<u4").astype(np.uint32)


@lru_cache(1)
def _english_checksum() -> int:
    return zlib.crc32(english_counts())


@lru_cache(2)
def _load_idf_table(packed_folding: bytes) -> Array:
    def build() -> list[Array]:
        chinese = jieba_file("analyse/idf.txt").read_text("utf-8")
        return [idf.idf_table(chinese, english_counts().decode("utf-8-sig"), unpack_folding(packed_folding))]

    sources = zlib.crc32(packed_folding, _english_checksum())
    return cached_arrays(f"rarities-{sources:08x}.bin", build)[0]
