"""Checks every document against its text, and every text against its document."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from simlib.doctor.context import DROP, RESTORE, CheckupContext, Fault
from simlib.errors import SimlibError
from simlib.progress import Progress
from simlib.semantic import neighbours
from simlib.store import documents, texts
from simlib.store.database import Database
from simlib.store.texts import BLOCKS_PER_READ, Block
from simlib.text.printable import pluralise


class _BlockScan(NamedTuple):
    """Some blocks, and the documents up to the next one."""

    stop: int
    documents: int
    lost: list[int]
    stray: list[int]
    """The numbers of texts that have no document."""
    damaged: list[int]
    """The blocks that hold, or should hold, any of those."""


def check_texts(context: CheckupContext) -> Iterator[Fault]:
    database, lost, stray, starts = context.database, list[int](), 0, []
    total, first, done = sum(row[2] for row in context.rows("collections")), 0, 0
    while first < sys.maxsize:
        with database.reading():
            scan = _scan_blocks(database, first)
        if scan.damaged:
            starts.append(first)
            context.unreadable.update(scan.damaged)
        lost += scan.lost
        first, done, stray = scan.stop, done + scan.documents, stray + len(scan.stray)
        context.progress("Reading texts", done, max(done, total))
    context.checked["texts"] = f"{pluralise(done, 'document')}, each against its digest"
    drop = partial(_drop, starts)
    if lost:
        remedy = f"{RESTORE}; or remove them with {DROP}, and ingest them again (--full names them all)"
        problem = f"the text of {pluralise(len(lost), 'document')} is missing or altered"
        yield Fault(problem, remedy, drop, context.names(lost), is_loss=True)
    if stray:
        problem = f"the store holds {pluralise(stray, 'text')} of no known document"
        yield Fault(problem, f"{RESTORE}, or erase such text with {DROP}", drop, is_loss=True)


def _scan_blocks(database: Database, first: int, limit: int = BLOCKS_PER_READ) -> _BlockScan:
    blocks = [Block(*row) for row in database.blobs("blocks_from", first=first, limit=limit + 1)]
    stop = blocks.pop().first if len(blocks) > limit else sys.maxsize
    rows = database.run("digests_between", first=first, stop=stop)
    wanted = {number: (block, bytes(digest)) for number, block, digest in rows}
    found, damaged = dict[int, tuple[int, bytes]](), set()
    for block in blocks:
        try:
            held = texts.decompress_blocks([block])
            found |= {at: (block.first, documents.text_digest(text)) for at, text in held.items()}
        except SimlibError:
            damaged.add(block.first)
    lost = sorted(number for number in wanted if found.get(number) != wanted[number])
    stray = sorted(found.keys() - wanted.keys())
    damaged |= {wanted[number][0] for number in lost} | {found[at][0] for at in (*lost, *stray) if at in found}
    return _BlockScan(stop, len(wanted), lost, stray, sorted(damaged))


def _drop(starts: list[int], database: Database, progress: Progress) -> None:
    """Remove what is still damaged under the lock. It does not count as deleted, so drop folders bring it back."""
    for first in starts:
        with database.erasing(), database.writing():
            scan = _scan_blocks(database, first)
            gone = scan.lost + scan.stray
            for block in [Block(*row) for row in database.blobs("texts", numbers=scan.damaged)]:
                try:
                    left = list(texts.remove_texts([block], set(gone)))
                except SimlibError:
                    left = []
                database.run("delete_texts", number=block.first)
                texts.save(database, left)
            documents.remove(database, gone)
            database.run("forget_dropped_files")
        neighbours.remove_graphs(database, gone)
