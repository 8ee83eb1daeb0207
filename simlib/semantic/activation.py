"""Turns embeddings on and off for a corpus, and says whether they are on."""

import os
from contextlib import closing, suppress

import msgspec

from simlib import settings
from simlib.errors import SimlibError
from simlib.language.folding import packed_folding
from simlib.progress import Progress
from simlib.semantic import neighbours, table
from simlib.semantic.embedding_index import EmbeddingIndex, load_scheme_model
from simlib.semantic.model import DEFAULT, load_model
from simlib.semantic.sentences import VERSION
from simlib.semantic.table import INDEX, Scheme
from simlib.store import documents
from simlib.store.connection import connect_database
from simlib.store.database import Database
from simlib.store.work_queue import count_pending


class SemanticStatus(msgspec.Struct, frozen=True):
    enabled: bool
    documents: int
    model: str | None = None
    embedded: int = 0
    pending: int = 0
    problem: str | None = None
    """Why the model can't be used on this machine."""


def enable(database: Database, given: str | os.PathLike[str] | None, progress: Progress, *, wait: bool = True) -> int:
    """Turn embeddings on, and return how many documents were embedded.

    With no model given, the corpus keeps its own. A model that can't be used changes nothing.
    """
    current = load_scheme(database)
    model = load_model((current.model if current else DEFAULT) if given is None else given, download=True)
    if (scheme := Scheme(model.name, model.digest, VERSION)) != current:
        model.embed(["A trial."])  # It must work before it replaces another.
        folding = packed_folding()
        with database.writing():
            current = table.read_scheme(database)
            # The same model in another place keeps its vectors.
            if is_new := not current or (current.digest, current.version) != (scheme.digest, scheme.version):
                table.drop(database)
                database.run("make_all_pending", stage=INDEX)
            database.run("set_index_scheme", name=INDEX, scheme=str(scheme), folding=folding)
        if is_new:
            neighbours.remove_graphs(database)
    if not wait:
        return 0
    index = EmbeddingIndex(database, scheme)
    done = index.catch_up(progress)
    index.link(progress)
    return done


def disable(database: Database) -> None:
    """Turn embeddings off, and erase the vectors."""
    with database.erasing(), database.writing():
        table.drop(database)
    neighbours.remove_graphs(database)


def status(database: Database) -> SemanticStatus:
    with database.reading():
        scheme, total = table.read_scheme(database), sum(documents.count_by_collection(database).values())
        pending = count_pending(database, INDEX)
    if not scheme:
        return SemanticStatus(False, total)
    try:
        load_scheme_model(scheme)
    except SimlibError as error:
        return SemanticStatus(True, total, scheme.model, total - pending, pending, str(error))
    return SemanticStatus(True, total, scheme.model, total - pending, pending)


def load_scheme(database: Database) -> Scheme | None:
    """Return the corpus's scheme, or None if embeddings are off. It opens its own transaction."""
    with database.reading():
        return table.read_scheme(database)


def scheme_for_check(database: Database, semantic: bool | str | None) -> Scheme | None:
    """Return the corpus's scheme, or None for off. Raise SimlibError if `CheckOptions.semantic` asks for another."""
    scheme = None if semantic is False else load_scheme(database)
    if not scheme and semantic not in (None, False):
        raise SimlibError("this corpus has no embeddings; turn them on with `simlib semantic enable`")
    if scheme and isinstance(semantic, str) and load_model(semantic, download=False).digest != scheme.digest:
        raise SimlibError(f"this corpus is embedded by {scheme.model}; `simlib semantic enable --model` changes that")
    return scheme


def model_for_comparison(semantic: bool | str | None) -> str | None:
    """Return the model that `CheckOptions.semantic` stands for where no corpus is searched, or None for off."""
    if isinstance(semantic, str):
        return semantic
    return None if semantic is False else _users_model() or (DEFAULT if semantic else None)


def _users_model() -> str | None:
    """Return the model of the user's corpus, if it can be reached. No store is made or upgraded for this."""
    with (
        suppress(SimlibError, OSError),
        closing(connect_database(settings.database_url())) as database,
        database.reading(),
    ):
        return scheme.model if database.has_schema() and (scheme := table.read_scheme(database)) else None
    return None
