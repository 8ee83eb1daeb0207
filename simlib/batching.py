"""Working through a stream with a bounded part of it in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from simlib.document import Document, Problem

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")
DOCUMENT_CHARACTERS = 200  # what a document is taken to weigh besides its text, which bounds a batch of tiny ones
LONG_BYTES = 4 << 20  # more than the longest novels


def count_characters(item: Document | Problem) -> int:
    """Return the characters that an item counts for in a batch."""
    return DOCUMENT_CHARACTERS + (len(item.text) if isinstance(item, Document) else 0)


def skip_problems(items: Iterable[Item | Problem], tell: Callable[[Problem], object]) -> Iterator[Item]:
    """Yield the items that are not problems. Call `tell` with each problem as the stream reaches it."""
    for item in items:
        if isinstance(item, Problem):
            tell(item)
        else:
            yield item


def group_chunks(chunks: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Group chunks to work on at once. No group has two with a very long text, which takes much memory."""
    return batches(chunks, lambda chunk: most if size(chunk) > LONG_BYTES else 1, most)


def map_in_order(
    pool: "Executor", work: Callable[[Item], Result], items: Iterable[Item], most: int
) -> Iterator[Result]:
    """Yield the results as `Executor.map` does, but with only `most` items in memory at once."""
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(pool.submit(work, item))
        if len(running) >= most:
            yield running.popleft().result()
    yield from (future.result() for future in running)


def batches(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Group items into lists. Each ends with the item that brings its size up to `limit`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
