"""Reads the comments and reviews of saved pages and of URLs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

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

Render = Callable[[str, str | None], str]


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
                from simlib.fetching.renderer import Renderer

                rendered = stack.enter_context(Renderer(trusted=urls)).render
            reader = partial(_read_one, options=options, render=rendered, outline=outline)
            yield from read_each(files, reader, progress, spread=not render and not urls)

    return pages()


def _read_one(
    name: str | Problem, options: ReadOptions, render: Render | None, outline: bool
) -> list[PageRecords | Problem]:
    if isinstance(name, Problem):
        return [name]
    if is_url(name):
        from simlib.fetching.client import FetchError
        from simlib.readers.limits import UnreadableError
        from simlib.readers.web import fetch_html

        try:
            url, html = fetch_html(name, allow_private=True)
        except (FetchError, UnreadableError) as error:
            return [Problem.of(name, None, coded("not_fetched", cause=error.message))]
        return [_extract_page(name, html, url, None, render, outline)]
    return [
        item
        if isinstance(item, Problem)
        else _extract_page(item.file or name, item.text, None, _saved_at(name), render, outline)
        for item in read_page_file(name, options)
    ]


def _saved_at(path: str) -> datetime | None:
    """What "yesterday" on a saved page counts from."""
    with suppress(OSError, ValueError, OverflowError):
        return None if path == STDIN else datetime.fromtimestamp(Path(path).stat().st_mtime, UTC)
    return None


def _extract_page(
    name: str, html: str, url: str | None, now: datetime | None, render: Render | None, outline: bool
) -> PageRecords | Problem:
    try:
        html = render(html, url) if render else html
        if not outline:
            return PageRecords(name, find_records(html, now=now, measured=bool(render)))
        records, tree = outline_records(html, now=now, measured=bool(render))
    except ValueError as error:
        return Problem(name, None, str(error))
    return PageRecords(name, records, sanitise_html(tree))
