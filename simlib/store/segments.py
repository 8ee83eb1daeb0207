"""Segments: the immutable parts of an index from keys to documents."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from simlib.fingerprint.keys import DOC_BITS, DOC_MASK, KEY_BITS, hot_shingles
from simlib.jit import Array, unique_sorted
from simlib.store.counters import take_numbers
from simlib.store.database import Database
from simlib.store.keys import SUBJECT_KEY_BITS
from simlib.store.pages import Layout, Pages, find, pack, split_overflow

PAGE_POSTINGS = 384  # pages of 1–2 KB: a look-up reads little, and a load writes few rows
PAGES_PER_READ = 8192
_OVERFLOW_SHIFT, _SEGMENT_SHIFT = 32, 33  # in a page's number
_NARROW_KEYS = {"keywords": SUBJECT_KEY_BITS}  # the indexes that keep fewer than `KEY_BITS` of a key


class Segment(NamedTuple):
    number: int
    first_document: int
    last_document: int
    documents: int
    postings: int
    page_bits: int
    cap: int
    key_bits: int = KEY_BITS

    @property
    def layout(self) -> Layout:
        document_bits = max((self.last_document - self.first_document).bit_length(), 1)
        return Layout(self.page_bits, document_bits, self.first_document, self.key_bits)

    def first_page(self, overflow: bool) -> int:
        return self.number << _SEGMENT_SHIFT | overflow << _OVERFLOW_SHIFT


class Part(NamedTuple):
    """The postings of a segment whose keys have one prefix."""

    heads: Pages
    overflow: Pages
    postings: int
    hot: Array
    """The shingles in it that are hot."""


class Hits(NamedTuple):
    """The postings that a look-up found: for each, the index of its key among those asked for, and its document."""

    keys: Array
    documents: Array
    ranks: Array
    """How many earlier holders of the key its page has."""
    crowded: Array
    """For each key asked for, whether it may have further holders in the overflow."""


def list_segments(database: Database, index: str) -> list[Segment]:
    return [Segment._make((*row, _NARROW_KEYS.get(index, KEY_BITS))) for row in database.run("segments", index=index)]


def new_segment(database: Database, documents: Array, postings: int, cap: int, min_page_bits: int = 0) -> Segment:
    number = take_numbers(database, "segment")
    page_bits = max((postings // PAGE_POSTINGS).bit_length(), min_page_bits)
    return Segment(number, int(documents.min()), int(documents.max()), len(documents), postings, page_bits, cap)


def add_segment(database: Database, index: str, postings: Array, documents: Array, cap: int) -> None:
    """Store sorted postings, whose places point into `documents`. Those of a negative number are left out."""
    if (documents < 0).any():
        postings = postings[documents[postings & DOC_MASK] >= 0]
    if len(postings):
        segment = new_segment(database, documents[documents >= 0], len(postings), cap)
        segment = segment._replace(key_bits=_NARROW_KEYS.get(index, KEY_BITS))
        part = pack_part(segment, postings, documents, 0, 0)
        write_pages(database, segment, part)
        save_segment(database, index, segment, part.hot)


def save_segment(database: Database, index: str, segment: Segment, hot: Array) -> None:
    row = segment._asdict() | {"index_name": index, "hot": hot.astype("<u8").tobytes()}
    database.insert("segments", {name: [value] for name, value in row.items() if name != "key_bits"})


def pack_part(segment: Segment, postings: Array, documents: Array, prefix: int, prefix_bits: int) -> Part:
    """Pack sorted postings into pages and overflow pages, and find the hot shingles among them."""
    heads, tails = split_overflow(postings, DOC_BITS + prefix_bits, segment.cap)
    crowded = unique_sorted(tails >> np.uint64(prefix_bits) & ~DOC_MASK) | np.uint64(prefix << 64 - prefix_bits)
    pages, overflow = (pack(each, documents, prefix, prefix_bits, segment.layout) for each in (heads, tails))
    return Part(pages, overflow, len(postings), hot_shingles(crowded))


def write_pages(database: Database, segment: Segment, part: Part) -> None:
    for overflow, pages in ((False, part.heads), (True, part.overflow)):
        data = pages.words.view(np.uint8).data
        blobs = [data[start:end] for start, end in pairwise((pages.bounds * 8).tolist())]
        database.insert("pages", {"number": (pages.numbers + segment.first_page(overflow)).tolist(), "postings": blobs})


def delete_pages(database: Database, segment: Segment, first: int, last: int) -> None:
    for start in (segment.first_page(False), segment.first_page(True)):
        database.run("delete_pages_between", first=start + first, last=start + last)


def read_pages(database: Database, segment: Segment, first: int, last: int) -> Iterator[Pages]:
    """Yield a range of a segment's pages, and then the overflow pages of that range."""
    for start in (segment.first_page(False), segment.first_page(True)):
        yield _join_pages(database.blobs("pages_between", first=start + first, last=start + last), start)


def hot_keys(database: Database, segments: Sequence[Segment]) -> Array:
    """Return the sorted keys of the shingles that are hot in any of the segments."""
    rows = database.run("hot_keys", numbers=[segment.number for segment in segments])
    return unique_sorted(np.sort(np.frombuffer(b"".join(row[0] for row in rows), "<u8")))


def look_up(
    database: Database,
    segments: Sequence[Segment],
    keys: Array,
    overflow: bool = False,
    dispensable: Array | None = None,
) -> Hits:
    """Return each segment's earliest postings of distinct, sorted keys; or, with `overflow`, all the others.

    A `dispensable` key that is crowded in one segment is not looked up in smaller ones.
    """
    places, documents, ranks = ([np.empty(0, np.int64)] for _ in range(3))
    crowded, asked = np.zeros(len(keys), np.bool_), np.arange(len(keys))
    for segment in segments if dispensable is None else sorted(segments, key=lambda each: -each.postings):
        asked = asked if dispensable is None else asked[~(crowded & dispensable)[asked]]
        start, own = segment.first_page(overflow), keys[asked]
        page_of_key = (own >> np.uint64(1) >> np.uint64(63 - segment.page_bits)).view(np.int64)
        wanted = unique_sorted(page_of_key)
        for at in range(0, len(wanted), PAGES_PER_READ):
            part = wanted[at : at + PAGES_PER_READ]
            first, last = page_of_key.searchsorted([part[0], part[-1] + 1])
            pages = _join_pages(database.blobs("pages", numbers=(part + start).tolist()), start)
            found, holders = find(pages, segment.layout, own[first:last])
            counts = np.bincount(found, minlength=last - first)
            crowded[asked[first:last]] |= counts >= segment.cap
            ranks.append(np.arange(len(found)) - (np.cumsum(counts) - counts)[found])
            places.append(asked[found + first])
            documents.append(holders.copy())
    return Hits(np.concatenate(places), np.concatenate(documents), np.concatenate(ranks), crowded)


def _join_pages(rows: list[Any], start: int) -> Pages:
    blobs = [row[1] for row in rows]
    numbers = np.array([row[0] for row in rows], np.int64) - start
    return Pages(numbers, np.frombuffer(b"".join(blobs), "<u8"), np.cumsum([0, *map(len, blobs)]) // 8)
