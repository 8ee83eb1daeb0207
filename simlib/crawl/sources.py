"""Saving sites and drop folders by name, and removing them with what their crawls have kept."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import abspath
from pathlib import Path

from simlib.crawl import source_table
from simlib.crawl.plan import SavedSource
from simlib.crawl.requests import Request
from simlib.crawl.runs import retire
from simlib.errors import SimlibError
from simlib.store.database import Database

LONGEST_NAME = 200


def add_site(database: Database, name: str, request: Request, replace: bool = False) -> SavedSource:
    source = SavedSource(name=_name(name), kind="site", plan=request.plan, examples=len(request.examples))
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
    """Its documents go to the collection of the source's own name, unless another is given."""
    if not Path(path).is_dir():
        raise SimlibError(f"{path} is not a folder; a site's address begins with https:// or http://")
    absolute = abspath(path)  # noqa: PTH100 - ids keep symbolic links
    source = SavedSource(
        name=_name(name), kind="folder", path=absolute, collection=collection or name, stable_ids=stable_ids
    )
    with _changing(database):
        source_table.save_source(database, source, [], replace)
    return source


def remove_sources(database: Database, names: Sequence[str]) -> None:
    """All or none. Their documents stay."""
    with _changing(database):
        for name in dict.fromkeys(names):
            source_table.delete_source(database, name)


@contextmanager
def _changing(database: Database) -> Iterator[None]:
    """A transaction that retires the crawls which it leaves without a source. Two sources may share one."""
    with database.erasing(), database.writing("crawling"):
        before = _crawls(database)
        yield
        for number in before - _crawls(database):
            retire(database, number)


def _crawls(database: Database) -> set[int]:
    return {
        Request(source.plan, examples).crawl for source, examples in source_table.with_examples(database) if source.plan
    }


def _name(name: str) -> str:
    if not name.strip() or len(name) > LONGEST_NAME or not name.isprintable():
        raise SimlibError(f"a source's name is 1 to {LONGEST_NAME} printable characters; got {name!r}")
    return name
