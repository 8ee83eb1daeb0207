"""Reads files, folders and standard input as a stream of documents and problems. Every command reads through this."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from simlib.document import DEFAULT, FILES, STDIN, Document, Problem
from simlib.errors import Message, SimlibError
from simlib.identity import content_id
from simlib.progress import Progress
from simlib.readers.content import OpenFile, read_document
from simlib.readers.encoding import lookup_codec
from simlib.readers.folders import walk_files
from simlib.readers.formats import FORMATS, ROW_FORMATS, explain_unsupported, format_of
from simlib.readers.jsonl import is_row
from simlib.readers.limits import OUT_OF_MEMORY, UnreadableError
from simlib.readers.options import DEFAULTS, ReadOptions
from simlib.readers.rows import rows_to_documents

# A few reports a second for the slow formats, and no measurable cost for the fast ones.
PROGRESS_BYTES = 1 << 20


def read(
    paths: Iterable[str | os.PathLike[str]],
    options: ReadOptions = DEFAULTS,
    progress: Progress | None = None,
    every_file: bool = False,
) -> Iterator[Document | Problem]:
    """Yield every document in `paths`, and a problem for whatever could not be read in full.

    A wrong path or option raises SimlibError at the call. Memory does not grow with the size of a file of rows. A
    folder's pictures, media and code are named in one warning; with `every_file`, each is an unread document.
    """
    names = [os.fspath(path) for path in paths]
    _check_options(options)
    for name in names:
        _check_path(name)
    return _read_all(names, options, progress, every_file)


def _check_options(options: ReadOptions) -> None:
    if options.input_format and _named_format(options) not in FORMATS:
        raise SimlibError(f"--input-format must be one of {', '.join(FORMATS)}, not {options.input_format!r}")
    if options.date_order not in (None, "dmy", "mdy"):
        raise SimlibError(f"--date-order must be dmy or mdy, not {options.date_order!r}")
    try:
        lookup_codec(options.encoding or "utf-8")
    except (LookupError, ValueError):
        raise SimlibError(f"--encoding {options.encoding!r} is unknown; try utf-8, gb18030 or big5") from None


def _check_path(name: str) -> None:
    try:
        if name != STDIN:
            os.stat(name)  # noqa: PTH116 - Path("") would mean the current folder.
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise SimlibError(f"{printable_path(name) or repr(name)} does not exist") from None
    except OSError as error:
        raise SimlibError(f"{printable_path(name)}: {_describe_error(error)}") from None


def _read_all(
    names: list[str], options: ReadOptions, progress: Progress | None, every_file: bool
) -> Iterator[Document | Problem]:
    meter = _ProgressMeter(progress, _total_bytes(names) if progress else None)
    meter.report()
    passed_over: list[str] = []
    for name, error in _expand_folders(names, None if every_file else passed_over):
        if error:
            yield Problem.of(printable_path(name), None, _describe_error(error), collection=options.collection)
        else:
            yield from _read_file(name, options, meter.advance)
    if passed_over:
        others = f", like {len(passed_over) - 1:,} more" if len(passed_over) > 1 else ""
        cause = f"was passed over as a picture, media or code{others}"
        yield Problem(printable_path(passed_over[0]), None, cause, lost=False, unread=False)
    meter.finish()


def _expand_folders(names: list[str], passed_over: list[str] | None) -> Iterator[tuple[str, OSError | None]]:
    """Yield each file, with any error. A folder's clutter goes to `passed_over` instead, unless that is None."""
    for name in names:
        if name != STDIN and Path(name).is_dir():
            # A file named "-" in "." must not be taken for standard input.
            inside = walk_files(Path(name), None if passed_over is None else passed_over.append)
            yield from (("./-" if str(path) == STDIN else str(path), error) for path, error in inside)
        else:
            yield name, None


def _read_file(name: str, options: ReadOptions, advance: Callable[[int], None]) -> Iterator[Document | Problem]:
    file = printable_path(name)
    path = None if name == STDIN else printable_path(os.path.abspath(name))  # noqa: PTH100 - resolve() follows links.
    kind = _named_format(options) or format_of(Path(name).name)
    try:
        with _open(name) as stream:
            opened = OpenFile(stream, advance, options.encoding)
            if not path and not kind:
                kind = "jsonl" if is_row(opened.first_line()) else "txt"
            if kind not in FORMATS:
                raise UnreadableError(explain_unsupported(kind))
            collection = _collection(path, kind, options)
            if kind in ROW_FORMATS:
                yield from rows_to_documents(FORMATS[kind].load_reader()(opened, options), file, collection, options)
                return
            found = read_document(opened, kind, options)
        identifier = path or content_id(found.text, found.url, found.title, found.author, found.published)
        is_file = bool(path)
        document = replace(found, id=identifier, collection=collection, file=file, has_own_id=is_file, is_file=is_file)
        if document.gap:
            yield Problem.of(file, None, document.gap, lost=False, id=document.id, collection=collection)
        yield document
    except (UnreadableError, OSError, MemoryError) as error:
        line = error.line if isinstance(error, UnreadableError) else None
        named = None if kind in ROW_FORMATS else path or STDIN
        yield Problem.of(file, line, _describe_error(error), id=named, collection=_collection(path, kind, options))


def _open(name: str) -> AbstractContextManager[io.BufferedIOBase]:
    if name != STDIN:
        return Path(name).open("rb")
    if sys.stdin is None:
        raise UnreadableError("standard input is closed")
    return nullcontext(cast(io.BufferedIOBase, sys.stdin.buffer))


def _named_format(options: ReadOptions) -> str | None:
    return format_of(f".{options.input_format}") if options.input_format else None


def _collection(path: str | None, kind: str, options: ReadOptions) -> str:
    return options.collection or (DEFAULT if path is None else path if kind in ROW_FORMATS else FILES)


def printable_path(name: str) -> str:
    """Return a path as text that can be printed and stored.

    Bytes that are not UTF-8 are spelled out, as in \xb5, so that different names stay different.
    """
    return os.fsencode(name).decode(errors="backslashreplace")


def _describe_error(error: UnreadableError | OSError | MemoryError) -> Message | str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    return f"can't be read ({error.strerror or error})" if isinstance(error, OSError) else error.message


def _total_bytes(names: list[str]) -> int | None:
    total = 0
    for name, _ in _expand_folders(names, []):
        with suppress(OSError):
            if name == STDIN or Path(name).is_fifo():
                return None
            total += Path(name).stat().st_size
    return total


@dataclass
class _ProgressMeter:
    progress: Progress | None
    total: int | None
    done: int = 0
    reported: int = 0

    def advance(self, count: int) -> None:
        self.done += count
        if self.done - self.reported >= PROGRESS_BYTES:
            self.report()

    def report(self) -> None:
        self.reported = self.done
        if self.progress:
            self.progress("Reading", self.done, self.total)

    def finish(self) -> None:
        # Files that were refused were not read to their ends.
        self.done = self.total or self.done
        self.report()
