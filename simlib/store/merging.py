"""Merging segments as they pile up, which also drops the postings of deleted documents."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from simlib.batching import map_in_order
from simlib.fingerprint.keys import DOC_BITS
from simlib.jit import unique_sorted
from simlib.progress import Progress
from simlib.store.database import Database
from simlib.store.pages import Pages, unpack
from simlib.store.segments import (
    Part,
    Segment,
    delete_pages,
    hot_keys,
    list_segments,
    new_segment,
    pack_part,
    read_pages,
    save_segment,
    write_pages,
)

FAN_IN = 4  # a posting is written again for each fourfold growth of the corpus; a look-up reads every segment
SLICE_POSTINGS = 1 << 20  # merged in memory at a time
# Larger segments are left alone, which bounds a merge's time and memory. The largest hold a million documents or so.
MAX_POSTINGS, MAX_DOCUMENTS = 1 << 27, 1 << 19
MIN_LIVE_SHARE = 0.75  # a segment with fewer of its documents left is written again


def merge_due(database: Database, index: str, progress: Progress) -> None:
    """Merge the segments that have piled up, and sort those again in which a date has been corrected."""
    while True:
        with database.reading():  # Most calls find nothing to do, and need not wait for the lock.
            if not _find_due(database, index):
                return
        with database.writing("merging"):
            if segments := _find_due(database, index):
                _merge(database, index, segments, progress)


def _find_due(database: Database, index: str) -> list[Segment]:
    segments, unsorted = list_segments(database, index), database.run("unsorted_segments", index=index)
    return _choose_by_tier(segments) or [segment for segment in segments if (segment.number,) in unsorted][:1]


def purge_deleted(database: Database, numbers: Sequence[int], progress: Progress) -> None:
    """Write again those segments that hold some of `numbers`, and have lost much."""
    with database.writing("merging"):
        for (index,) in database.run("index_names"):
            for segment in list_segments(database, index):
                first, last = segment.first_document, segment.last_document
                if any(first <= number <= last for number in numbers):
                    [(left,)] = database.run("count_between", first=first, last=last)
                    if left < MIN_LIVE_SHARE * segment.documents:
                        _merge(database, index, [segment], progress)
        database.run("drop_orphaned_keyword_frequencies")


def merge_all(database: Database, progress: Progress) -> None:
    """Merge each index into one segment. Its largest is left out if the others would add under a quarter to it."""
    with database.reading():
        names = [name for (name,) in database.run("index_names")]
    for index in names:
        with database.writing("merging"):
            segments = sorted(filter(_may_grow, list_segments(database, index)), key=lambda segment: segment.postings)
            if segments and sum(segment.postings for segment in segments[:-1]) * FAN_IN < segments[-1].postings:
                segments.pop()
            if len(segments) > 1:
                _merge(database, index, segments, progress)


def _may_grow(segment: Segment) -> bool:
    return segment.postings < MAX_POSTINGS and segment.documents < MAX_DOCUMENTS


def drop_segments(database: Database, segments: Sequence[Segment]) -> None:
    for segment in segments:
        delete_pages(database, segment, 0, 1 << segment.page_bits)
    database.run("delete_segments", numbers=[segment.number for segment in segments])


def _choose_by_tier(segments: Sequence[Segment]) -> list[Segment]:
    """Return the segments to merge: once enough are of about one size, those and all smaller ones.

    If the result would be merged again at once, that merge's other segments are taken too.
    """
    tiers = {segment: _tier(segment.postings) for segment in segments if _may_grow(segment)}
    chosen: list[Segment] = []
    while True:
        counts = Counter(tier for segment, tier in tiers.items() if segment not in chosen)
        counts[_tier(sum(segment.postings for segment in chosen))] += bool(chosen)
        if not (full := [tier for tier, count in counts.items() if count >= FAN_IN]):
            return chosen
        chosen = [segment for segment, tier in tiers.items() if tier <= max(full)]


def _tier(postings: int) -> int:
    return postings.bit_length() // (FAN_IN.bit_length() - 1)


def _merge(database: Database, index: str, old: Sequence[Segment], progress: Progress) -> None:
    _write_merged(database, index, old, progress)
    drop_segments(database, old)


def _write_merged(database: Database, index: str, old: Sequence[Segment], progress: Progress) -> None:
    """Merge one slice of the keys at a time, so that memory is bounded and new pages take the old ones' space.

    Each slice is merged in another thread, while the one before it is written and the next is read.
    """
    first, last = min(segment.first_document for segment in old), max(segment.last_document for segment in old)
    documents = np.array(database.run("numbers_by_age", first=first, last=last), np.int64).ravel()
    if not len(documents):
        return
    places = np.full(last - first + 1, -1)
    places[documents - first] = np.arange(len(documents))
    total = sum(segment.postings for segment in old)
    bits = max((total // SLICE_POSTINGS).bit_length(), len(documents).bit_length() - DOC_BITS)
    new = new_segment(database, documents, total, max(segment.cap for segment in old), bits)
    new = new._replace(key_bits=old[0].key_bits)

    def merged(numbered: tuple[int, list[tuple[Segment, Pages]]]) -> Part:
        prefix, taken = numbered
        postings = np.concatenate([unpack(pages, of.layout, places, first, prefix, bits) for of, pages in taken])
        postings.sort(kind="stable")  # which merges the runs, as each is in order
        return pack_part(new, postings, documents, prefix, bits)

    hot, kept = [hot_keys(database, old)], 0
    slices = ((prefix, _take_slice(database, old, prefix, bits)) for prefix in range(1 << bits))
    with ThreadPoolExecutor(1) as thread:
        for done, part in enumerate(map_in_order(thread, merged, slices, 2), 1):
            write_pages(database, new, part)
            hot.append(part.hot)
            kept += part.postings
            progress("Merging the index", done, 1 << bits)
    save_segment(database, index, new._replace(postings=kept), unique_sorted(np.sort(np.concatenate(hot))))


def _take_slice(database: Database, old: Sequence[Segment], prefix: int, bits: int) -> list[tuple[Segment, Pages]]:
    """Read the pages with keys that start with `prefix`, and delete those that no later slice needs."""
    taken = []
    for segment in old:
        start, end = prefix << segment.page_bits >> bits, prefix + 1 << segment.page_bits >> bits
        taken += [(segment, pages) for pages in read_pages(database, segment, start, max(end, start + 1))]
        delete_pages(database, segment, start, end)
    return taken
