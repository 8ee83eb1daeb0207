"""An open file as the reader of a format sees it, and the call that hands it to that reader."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, cast

from simlib.document import Document
from simlib.readers.encoding import to_utf8
from simlib.readers.formats import FORMATS
from simlib.readers.limits import MAX_BYTES, TEXT_TOO_LARGE, UnreadableError, exceeds_limit
from simlib.readers.options import ReadOptions
from simlib.readers.streams import is_compressed, read_blocks, split_lines


class OpenFile:
    """An open file or pipe, to be read once: as `utf8` blocks, or through `seekable`."""

    def __init__(self, stream: io.BufferedIOBase, advance: Callable[[int], None], encoding: str | None) -> None:
        self.stream = stream
        self.advance = advance
        self.content = read_blocks(stream, advance)
        self.utf8 = to_utf8(self.content, encoding)

    def first_line(self) -> bytes:
        """Return the first line that is not blank, which stays in `utf8` to be read."""
        head: list[bytes] = []

        def remembered() -> Iterator[bytes]:
            size = 0
            while size <= MAX_BYTES and (block := next(self.utf8, None)) is not None:
                size += len(block)
                head.append(block)
                yield block

        first = next((line for line in split_lines(remembered()) if line is None or line.strip()), None)
        self.utf8 = chain(head, self.utf8)
        return first or b""

    @contextmanager
    def seekable(self, count: bool = True) -> Iterator[IO[bytes]]:
        """Give the content as a stream that can be read out of order. A pipe or a compressed file is copied to disk.

        The whole file counts as progress at once, unless `count` is false and the reader calls `advance` itself.
        """
        if self.stream.seekable() and self.stream.tell() == 0:
            compressed = is_compressed(self.stream.read(8))
            size = self.stream.seek(0, io.SEEK_END)
            self.stream.seek(0)
            if not compressed:
                self.advance(size if count else 0)
                yield cast(IO[bytes], self.stream)
                return
        import tempfile

        # The copy is counted as it is made, and must not be counted again as it is read.
        self.advance = lambda count: None
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.content)
            copy.seek(0)
            yield copy


def read_document(file: OpenFile, kind: str, options: ReadOptions) -> Document:
    """Read a file that is one document, in the format named `kind`. The caller sets its id and collection."""
    document: Document = FORMATS[kind].load_reader()(file, options)
    if exceeds_limit(document.text):
        raise UnreadableError(TEXT_TOO_LARGE)
    return document
