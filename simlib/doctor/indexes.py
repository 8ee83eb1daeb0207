"""Checks the form of every segment and page. Kernels trust that form, so it is checked without them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import zstandard

from simlib.doctor.context import REPAIR, CheckupContext, Fault
from simlib.ingest.passage_index import PassageIndex
from simlib.language.folding import packed_folding, unpack_folding
from simlib.progress import Progress
from simlib.store.database import Database
from simlib.store.segments import PAGES_PER_READ, Segment, list_segments, read_pages
from simlib.store.work_queue import index_scheme
from simlib.text.printable import pluralise

_PAGES_PER_SEGMENT = Segment(1, 0, 0, 0, 0, 0, 0).first_page(False)


def check_segments(context: CheckupContext) -> Iterator[Fault]:
    database, total = context.database, 0
    for (index,) in context.rows("index_names"):
        with database.reading():
            listed, has_folding = list_segments(database, index), _has_folding(database, index)
        flaws = [] if has_folding else ["its folding table can't be read"]
        for done, segment in enumerate(listed, 1):
            with database.reading():
                if segment in list_segments(database, index) and (flaw := _find_flaw(database, segment)):
                    flaws.append(f"segment {segment.number} {flaw}")
            context.progress(f"Reading the index of {index}", done, len(listed))
        total += len(listed)
        if flaws:
            context.broken.add(index)
            yield Fault(f"the index of {index} is damaged", REPAIR, partial(rebuild, index), flaws)
    with database.reading():
        strays = _stray_segments(database)
    if strays:
        yield Fault(f"pages are left of {pluralise(len(strays), 'segment')} that no index has", REPAIR, _drop_strays)
    context.checked["segments"] = f"every page of {pluralise(total, 'segment')}"


def rebuild(index: str, database: Database, progress: Progress) -> None:
    """Empty an index and queue all documents for it.

    Passages are indexed at once, since matches rest on them. The other indexes are filled when next used.
    """
    with database.writing("merging"):
        database.lock("documents")
        database.run("delete_segments", numbers=[segment.number for segment in list_segments(database, index)])
        _delete_stray_pages(database)
        if not _has_folding(database, index):
            database.run("set_index_scheme", name=index, scheme=index_scheme(database, index), folding=packed_folding())
        database.run("make_all_pending", stage=index)
        if index == "passages" and index_scheme(database, "matches"):
            database.run("make_all_pending", stage="matches")  # It may have missed sources meanwhile.
    if index == "passages":
        PassageIndex(database).catch_up(progress)


def _has_folding(database: Database, index: str) -> bool:
    try:
        return all(len(unpack_folding(bytes(row[1]))) for row in database.run("index_scheme", name=index))
    except (zstandard.ZstdError, ValueError):
        return False


def _find_flaw(database: Database, segment: Segment) -> str | None:
    layout, held = segment.layout, 0
    most_pages = max(segment.postings, segment.documents) * PAGES_PER_READ  # far more than any writer makes
    if not (0 <= layout.page_bits < layout.key_bits and 1 << layout.page_bits <= most_pages and segment.cap > 0):
        return "has an impossible layout"
    if any(len(hot) % 8 for (hot,) in database.run("hot_keys", numbers=[segment.number])):
        return "has a torn list of hot keys"
    width, count = layout.key_bits - layout.page_bits + layout.document_bits, 1 << layout.page_bits
    try:
        for first in range(0, count, PAGES_PER_READ):
            for pages in read_pages(database, segment, first, min(first + PAGES_PER_READ, count)):
                entries = pages.words[pages.bounds[:-1]].astype(np.int64)
                if (np.diff(pages.bounds) != 1 + (entries * width + 63) // 64).any():
                    raise ValueError
                held += int(entries.sum())
    except (ValueError, IndexError):
        return "has a torn page"
    return None if held == segment.postings else f"holds {held:,} of its {segment.postings:,} postings"


def _stray_segments(database: Database) -> list[int]:
    """Return the segments that have pages but belong to no index, with one look-up for each segment."""
    known, found = {row[0] for row in database.run("segment_numbers")}, [-1]
    while (page := database.run("next_page", first=(found[-1] + 1) * _PAGES_PER_SEGMENT)[0][0]) is not None:
        found.append(page // _PAGES_PER_SEGMENT)
    return [number for number in found[1:] if number not in known]


def _drop_strays(database: Database, progress: Progress) -> None:
    with database.writing("merging"):
        database.lock("documents")
        _delete_stray_pages(database)


def _delete_stray_pages(database: Database) -> None:
    for number in _stray_segments(database):
        database.run("delete_pages_between", first=number * _PAGES_PER_SEGMENT, last=(number + 1) * _PAGES_PER_SEGMENT)
