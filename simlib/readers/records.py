"""Reads the comments and reviews of saved pages and of URLs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from simlib.document import STDIN, Problem
from simlib.errors import SimlibError, coded
from simlib.extract.records import find_records, outline_records
from simlib.extract.records.record import PageRecords, Record
from simlib.extract.records.sanitising import sanitise_html
from simlib.progress import Progress
from simlib.readers.articles import list_files, read_each, read_page_file
from simlib.readers.inputs import is_url
from simlib.readers.options import ReadOptions
from simlib.readers.paths import read


def extract_records(html: str, *, now: datetime | None = None) -> list[Record]:
    """Return a page's comments, reviews or forum posts. `now` is when it was served, for dates such as "3 days ago"."""
    try:
        return find_records(html, now=now)
    except ValueError as error:
        raise SimlibError(f"the page {error}") from error


def read_records(
    names: Sequence[str], encoding: str | None, progress: Progress, render: bool = False, outline: bool = False
) -> Iterator[PageRecords | Problem]:
    """Yield the records of each saved page or URL.

    A wrong path or encoding raises SimlibError at the call. A URL, being typed by the user, may be private.
    """
    options = ReadOptions(encoding=encoding, input_format="txt")  # The markup is wanted, and not its article.
    urls = list(filter(is_url, names))
    read([name for name in names if not is_url(name)], options)
    files = [file for name in names for file in ([name] if is_url(name) else list_files([name]))]

    def pages() -> Iterator[PageRecords | Problem]:
        with ExitStack() as stack:
            rendered = None
            if render:
                from simlib.fetching.renderer import open_renderer

                rendered = stack.enter_context(open_renderer(trusted=urls))
            reader = _RecordReader(options, rendered, outline)
            yield from read_each(files, reader.read, progress, spread=not render and not urls)

    return pages()


class _RecordReader(NamedTuple):
    """Reads one page's records. It can be sent to another process, unless it renders."""

    options: ReadOptions
    render: Callable[[str, str | None], str] | None
    outline: bool

    def read(self, name: str | Problem) -> list[PageRecords | Problem]:
        if isinstance(name, Problem):
            return [name]
        if not is_url(name):
            return [
                item if isinstance(item, Problem) else self.extract(item.file or name, item.text, None, _saved_at(name))
                for item in read_page_file(name, self.options)
            ]
        from simlib.readers.web import fetch_html

        try:
            url, html = fetch_html(name, allow_private=True)
        except SimlibError as error:
            return [Problem.of(name, None, coded("not_fetched", cause=error.message))]
        return [self.extract(name, html, url, None)]

    def extract(self, name: str, html: str, url: str | None, now: datetime | None) -> PageRecords | Problem:
        try:
            html = self.render(html, url) if self.render else html
            if not self.outline:
                return PageRecords(name, find_records(html, now=now, measured=bool(self.render)))
            records, tree = outline_records(html, now=now, measured=bool(self.render))
        except ValueError as error:
            return Problem(name, None, str(error))
        return PageRecords(name, records, sanitise_html(tree))


def _saved_at(path: str) -> datetime | None:
    """What "yesterday" on a saved page counts from."""
    with suppress(OSError, ValueError, OverflowError):
        return None if path == STDIN else datetime.fromtimestamp(Path(path).stat().st_mtime, UTC)
    return None
