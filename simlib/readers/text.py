"""Reads plain text and Markdown, exactly as written."""

from simlib.document import Document
from simlib.readers.content import OpenFile
from simlib.readers.encoding import join_text
from simlib.readers.options import ReadOptions


def read_text(file: OpenFile, options: ReadOptions) -> Document:
    return Document("", join_text(file.utf8))
