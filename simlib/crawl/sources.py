"""Saves sites and drop folders by name, and removes them with what their crawls have kept."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import abspath
from pathlib import Path

from simlib.crawl import source_table
from simlib.crawl.plan import SavedSource
from simlib.crawl.requests import Request
from simlib.crawl.runs import retire_crawl
from simlib.errors import SimlibError
from simlib.store.database import Database

MAX_NAME_LENGTH = 200


def add_site(database: Database, name: str, request: Request, replace: bool = False) -> SavedSource:
    source = SavedSource(name=_validate_name(name), kind="site", plan=request.plan, examples=len(request.examples))
    with _changing(database):
        source_table.save_source(database, source, request.examples, replace)
    return source


def add_folder(
    database: Database,
    name: str,
    path: str | os.PathLike[str],
    collection: str | None = None,
    replace: bool = False,
    stable_ids: bool = False,
) -> SavedSource:
    """Save a drop folder. Its documents go to the collection of the source's own name, unless another is given."""
    if not Path(path).is_dir():
        raise SimlibError(f"{path} is not a folder; a site's address begins with https:// or http://")
    absolute = abspath(path)  # noqa: PTH100 - ids keep symbolic links
    name, collection = _validate_name(name), collection or name
    source = SavedSource(name=name, kind="folder", path=absolute, collection=collection, stable_ids=stable_ids)
    with _changing(database):
        source_table.save_source(database, source, [], replace)
    return source


def remove_sources(database: Database, names: Sequence[str]) -> None:
    """Remove all of these sources, or none if one is unknown. Their documents stay."""
    with _changing(database):
        for name in dict.fromkeys(names):
            source_table.delete_source(database, name)


@contextmanager
def _changing(database: Database) -> Iterator[None]:
    """Open a transaction that retires the crawls which it leaves without a source. Two sources may share one."""
    with database.erasing(), database.writing("crawling"):
        before = _get_crawl_numbers(database)
        yield
        for number in before - _get_crawl_numbers(database):
            retire_crawl(database, number)


def _get_crawl_numbers(database: Database) -> set[int]:
    saved = source_table.get_sources_with_examples(database)
    return {Request(source.plan, examples).crawl for source, examples in saved if source.plan}


def _validate_name(name: str) -> str:
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise SimlibError(f"a source's name is 1 to {MAX_NAME_LENGTH} printable characters; got {name!r}")
    return name
