"""Hands an open file to the reader of its format. Readers with heavy libraries are imported on first use."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, cast

from simlib.document import Document
from simlib.readers.csv import delimited_rows
from simlib.readers.encoding import as_utf8, whole_text
from simlib.readers.jsonl import jsonl_rows
from simlib.readers.limits import MAX_BYTES, TEXT_TOO_LARGE, UnreadableError, exceeds_limit
from simlib.readers.options import ReadOptions
from simlib.readers.rows import BrokenRow, Row
from simlib.readers.streams import CountingReader, blocks, is_compressed, lines


class OpenFile:
    """An open file or pipe, to be read once: as `utf8` blocks, or through `seekable`."""

    def __init__(self, stream: io.BufferedIOBase, advance: Callable[[int], None], encoding: str | None) -> None:
        self.stream = stream
        self.advance = advance
        self.content = blocks(CountingReader(stream, advance))
        self.utf8 = as_utf8(self.content, encoding)

    def first_line(self) -> bytes:
        """The first line that is not blank, which stays in `utf8` to be read."""
        head: list[bytes] = []

        def remembered() -> Iterator[bytes]:
            size = 0
            while size <= MAX_BYTES and (block := next(self.utf8, None)) is not None:
                size += len(block)
                head.append(block)
                yield block

        first = next((line for line in lines(remembered()) if line is None or line.strip()), None)
        self.utf8 = chain(head, self.utf8)
        return first or b""

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The content, for formats that are read out of order. A pipe or a compressed file is first copied to disk."""
        if self.stream.seekable() and self.stream.tell() == 0:
            compressed = is_compressed(self.stream.read(8))
            self.stream.seek(0)
            if not compressed:
                yield cast(IO[bytes], self.stream)
                return
        import tempfile

        # The copy is counted as it is made, and must not be counted again as it is read.
        self.advance = lambda count: None
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.content)
            copy.seek(0)
            yield copy


def rows_of(opened: OpenFile, kind: str, options: ReadOptions) -> Iterator[Row | BrokenRow]:
    if kind == "jsonl":
        return jsonl_rows(lines(opened.utf8))
    if kind == "parquet":
        return _parquet_rows(opened, options)
    return delimited_rows(lines(opened.utf8), "\t" if kind == "tsv" else ",", options)


def document_of(opened: OpenFile, kind: str) -> Document:
    """What a one-document file says. Its id and collection are the caller's to set."""
    document = _document(opened, kind)
    if exceeds_limit(document.text):
        raise UnreadableError(TEXT_TOO_LARGE)
    return document


def _document(opened: OpenFile, kind: str) -> Document:
    if kind in ("txt", "md"):
        return Document("", whole_text(opened.utf8))
    if kind == "html":
        return _page(whole_text(opened.utf8))
    if kind == "pdf":
        from simlib.readers.pdf_process import read_pdf as reader
    else:
        from simlib.readers.docx import read_word as reader
    with opened.seekable() as stream:
        opened.advance(stream.seek(0, io.SEEK_END))
        stream.seek(0)
        return reader(stream)


def _page(html: str) -> Document:
    from simlib.extract.page import read_page

    try:
        article = read_page(html).article
    except ValueError as error:
        raise UnreadableError(str(error)) from error
    return Document(
        "", article.text, title=article.title, url=article.url, published=article.published, author=article.author
    )


def _parquet_rows(opened: OpenFile, options: ReadOptions) -> Iterator[Row | BrokenRow]:
    from simlib.readers.parquet import parquet_rows

    with opened.seekable() as stream:
        yield from parquet_rows(stream, options, opened.advance)
