"""Reads plain text and Markdown, exactly as written."""

from simlib.document import Document
from simlib.readers.content import OpenFile
from simlib.readers.encoding import whole_text
from simlib.readers.options import ReadOptions


def read_text(file: OpenFile, options: ReadOptions) -> Document:
    return Document("", whole_text(file.utf8))
