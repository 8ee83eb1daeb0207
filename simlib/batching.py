"""Cutting a stream into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from simlib.model import Document, Problem

Item = TypeVar("Item")
DOCUMENT_CHARACTERS = 200  # what a document is taken to weigh besides its text, which bounds a batch of tiny ones
LONG_BYTES = 4 << 20  # more than the longest novels


def characters(item: Document | Problem) -> int:
    return DOCUMENT_CHARACTERS + (len(item.text) if isinstance(item, Document) else 0)


def without_problems(items: Iterable[Item | Problem], tell: Callable[[Problem], object]) -> Iterator[Item]:
    """Each problem is told as its place in the stream is reached."""
    for item in items:
        if isinstance(item, Problem):
            tell(item)
        else:
            yield item


def in_flight(chunks: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Groups of chunks to work on at once. No group has two with a very long text, which takes much memory."""
    return batches(chunks, lambda chunk: most if size(chunk) > LONG_BYTES else 1, most)


def batches(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Each batch ends with the item that brings its size up to `limit`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
