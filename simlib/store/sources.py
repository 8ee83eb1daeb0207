"""The sites and folders that are saved by name."""

from collections.abc import Sequence

import msgspec

from simlib.model import SimlibError
from simlib.model.crawling import Source
from simlib.store.database import Database


def save_source(database: Database, source: Source, examples: Sequence[str], replace: bool) -> None:
    with database.writing("crawling"):
        if database.run("delete_source", name=source.name) and not replace:
            raise SimlibError(f"there is a source named {source.name!r} already; --replace changes it")
        row = {"name": source.name, "source": msgspec.json.encode(source).decode()}
        database.insert("sources", {k: [v] for k, v in row.items()} | {"examples": [msgspec.msgpack.encode(examples)]})


def all_sources(database: Database) -> list[Source]:
    with database.reading():
        return [msgspec.json.decode(source, type=Source) for (source,) in database.run("sources")]


def source_named(database: Database, name: str) -> tuple[Source, list[str]]:
    """With the examples of its focus."""
    with database.reading():
        for source, examples in database.run("source", name=name):
            return msgspec.json.decode(source, type=Source), msgspec.msgpack.decode(bytes(examples), type=list[str])
    raise _unknown(name)


def remove_sources(database: Database, names: Sequence[str]) -> None:
    """All or none. Their documents stay."""
    with database.writing("crawling"):
        for name in dict.fromkeys(names):
            if not database.run("delete_source", name=name):
                raise _unknown(name)


def _unknown(name: str) -> SimlibError:
    return SimlibError(f"there is no source named {name!r}; `simlib sources list` shows them")
