"""Reads what Python callers give as documents: a `str` is a text, a `Path` a file or folder, and a mapping a row."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from simlib.document import Document, Problem
from simlib.errors import SimlibError
from simlib.progress import Progress
from simlib.readers.options import DEFAULTS, ReadOptions
from simlib.readers.paths import read
from simlib.readers.rows import read_mappings

Input = str | os.PathLike[str] | Mapping[str, Any] | Document | Problem
Inputs = Input | Iterable[Input]
MAX_PATH_CHARS = 4096
_READ = Document, Problem


def read_inputs(
    given: Inputs, options: ReadOptions = DEFAULTS, progress: Progress | None = None, every_file: bool = False
) -> Iterator[Document | Problem]:
    """Yield the documents and problems of one input or of many, in order."""
    items: Iterable[Any] = [given] if isinstance(given, str | os.PathLike | Mapping | Document | Problem) else given
    for kind, group in groupby(items, _kind):
        if kind == "files":
            yield from read(group, options, progress, every_file)
        elif kind == "read":
            yield from group
        else:
            yield from read_mappings(map(_to_row, group), options)


def read_arguments(
    names: Sequence[str], options: ReadOptions, progress: Progress | None = None
) -> Iterator[Document | Problem]:
    """Read the drafts that are named on the command line, where a URL may be a private address."""
    parts = []
    for are_urls, group in groupby(names, is_url):
        if are_urls:
            from simlib.readers.web import fetch

            parts.append(fetch(*group, allow_private=True))
        else:
            parts.append(read(group, options, progress, every_file=True))
    return chain.from_iterable(parts)


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _kind(item: object) -> str:
    return "read" if type(item) in _READ else "files" if isinstance(item, os.PathLike) else "rows"


def _to_row(item: Any) -> Any:
    if not isinstance(item, str):
        return item
    # Checking a file's name instead of the file would call it original.
    if len(item) < MAX_PATH_CHARS and ("." in item[1:-1] or os.sep in item[1:]) and os.path.exists(item):  # noqa: PTH110
        raise SimlibError(f"{item!r} is the name of a file: pass Path({item!r}) to read it, or a row to use it as text")
    return {"text": item}
