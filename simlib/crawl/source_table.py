"""Queries on the table of sites and folders that are saved by name."""

from collections.abc import Iterator, Sequence
from itertools import starmap

import msgspec

from simlib.crawl.plan import SavedSource
from simlib.errors import SimlibError
from simlib.identity import site_name
from simlib.store.database import Database


def save_source(database: Database, source: SavedSource, examples: Sequence[str], replace: bool) -> None:
    """Store a source. The caller holds the transaction, as for the next two functions."""
    if database.run("delete_source", name=source.name) and not replace:
        raise SimlibError(f"there is a source named {source.name!r} already; --replace changes it")
    row = {"name": source.name, "source": msgspec.json.encode(source).decode()}
    database.insert("sources", {k: [v] for k, v in row.items()} | {"examples": [msgspec.msgpack.encode(examples)]})


def delete_source(database: Database, name: str) -> None:
    if not database.run("delete_source", name=name):
        raise _unknown_source_error(name)


def get_sources_with_examples(database: Database) -> Iterator[tuple[SavedSource, list[str]]]:
    return starmap(_decode, database.run("sources_with_examples"))


def list_sources(database: Database) -> list[SavedSource]:
    with database.reading():
        return [msgspec.json.decode(source, type=SavedSource) for (source,) in database.run("sources")]


def get_source(database: Database, name: str) -> tuple[SavedSource, list[str]]:
    """Return a source, and the examples of its focus."""
    with database.reading():
        for row in database.run("source", name=name):
            return _decode(*row)
    raise _unknown_source_error(name)


def _decode(source: str, examples: bytes) -> tuple[SavedSource, list[str]]:
    return msgspec.json.decode(source, type=SavedSource), msgspec.msgpack.decode(bytes(examples), type=list[str])


def _unknown_source_error(name: str) -> SimlibError:
    return SimlibError(f"there is no source named {name!r}; `simlib sources list` shows them")


def list_planned_collections(database: Database) -> set[str]:
    """Return the collections that the saved sources fill."""
    names = set()
    for source in list_sources(database):
        plan = source.plan
        names.update([plan.collection or site_name(url) for url in plan.urls] if plan else [source.collection])
    return set(filter(None, names))
