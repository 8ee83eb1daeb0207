"""Checks what the corpus needs besides its database: the search engine, the model, disk space and kernels."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from numba.core.caching import FunctionCache

from simlib import settings
from simlib.doctor.context import REPAIR, CheckupContext, Fault, note
from simlib.errors import SimlibError
from simlib.fingerprint.shingles import winnow
from simlib.search import publish
from simlib.search.client import PROBE_S, SearchClient
from simlib.search.generations import Generations
from simlib.search.indices import Indices
from simlib.semantic import activation
from simlib.store.counters import read_counter
from simlib.store.database import is_postgresql
from simlib.store.documents import count_by_collection
from simlib.text.printable import pluralise

MIN_FREE_BYTES = 256 << 20  # a batch with its postings, in the write-ahead log and again in the store


def check_engine(context: CheckupContext) -> Iterator[Fault]:
    if not (url := context.elasticsearch_url):
        context.checked["search engine"] = "none is set up"
        if context.rows("search_generations"):
            yield note("the corpus has had an engine", "set SIMLIB_ELASTICSEARCH_URL, and run `simlib publish`")
        return
    identity = context.rows("search_identity")
    try:
        with SearchClient("Elasticsearch", url) as server:
            server.call("GET", "/", timeout=PROBE_S)
            loss = _find_loss(context, Indices(server, identity[0][0])) if identity else None
    except SimlibError as error:
        yield Fault(str(error), "start the engine, or correct SIMLIB_ELASTICSEARCH_URL; then run `simlib publish`")
        return
    context.checked["search engine"] = f"{server.location}, against the store"
    if loss:
        yield loss
    elif waiting := publish.count_unpublished(context.database):
        yield note(f"{pluralise(waiting, 'document')} not yet in the search engine", "run `simlib publish`")


def _find_loss(context: CheckupContext, indices: Indices) -> Fault | None:
    def rebuilt(problem: str) -> Fault:
        url = str(context.elasticsearch_url)
        return Fault(problem, REPAIR, lambda database, progress: publish.rebuild(database, url, progress))

    survey = Generations(context.database, indices).survey()
    if survey.is_ahead:  # Not mended: the indices may be another copy's, which is in use.
        remedy = "after a restore, run `simlib publish --rebuild`; for a copy, add a /prefix to the engine's URL"
        return Fault("the engine's indices are newer than this database", remedy)
    if not survey.known:
        return None
    if not survey.sound:
        return rebuilt("the engine has lost this corpus's indices, or their latest rows")
    if not survey.held[live := survey.sound[0].number].is_live:
        return None
    before = _read_counts(context, live)
    held = indices.server.call("GET", f"/{indices.alias('documents')}/_count")["count"]
    stored, unsettled, _ = before
    if abs(held - stored) > unsettled and before == _read_counts(context, live):
        return rebuilt(f"the engine holds {pluralise(held, 'document')}, and the store {stored:,}")
    return None


def _read_counts(context: CheckupContext, generation: int) -> tuple[int, int, int]:
    """Return the stored count, how far the engine may rightly differ, and a number that any publishing raises."""
    database = context.database
    with database.reading():
        [(waiting,)] = database.run("count_outbox", generation=generation)
        [(refused,)] = database.run("count_set_aside_in", stage="publish")
        return sum(count_by_collection(database).values()), waiting + refused, read_counter(database, "search")


def check_model(context: CheckupContext) -> Iterator[Fault]:
    status = activation.status(context.database)
    context.checked["model"] = status.model or "embeddings are off"
    if status.problem:
        yield Fault(status.problem, "do that; or go without, by `simlib semantic disable`")


def check_disk(context: CheckupContext) -> Iterator[Fault]:
    """Check the free space. Only a full disk under the store is a fault, since that stops every writer."""
    places = {"the cache": settings.cache_folder(), "scratch files": Path(tempfile.gettempdir())}
    if not is_postgresql(location := context.database.location):
        places = {"the store": Path(location).resolve().parent} | places
    free = {use: shutil.disk_usage(_existing_parent(path)).free for use, path in places.items()}
    context.checked["disk"] = ", ".join(f"{room / 1e9:,.1f} GB for {use}" for use, room in free.items())
    for use, room in free.items():
        if room < MIN_FREE_BYTES:
            problem = f"only {room / 1e6:,.0f} MB is free for {use}, in {places[use]}"
            yield Fault(problem, "make room there, and run again whatever failed", is_fault=use == "the store")


def _existing_parent(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if place.exists())


def check_kernels(context: CheckupContext) -> Iterator[Fault]:
    try:
        folder = Path(FunctionCache(cast(Any, winnow).py_func).cache_path)
    except RuntimeError:
        yield note("no folder can keep compiled kernels, so each command compiles", "set NUMBA_CACHE_DIR to one")
        return
    context.checked["kernels"] = f"kept in {folder.parent}"
    if not any(folder.glob("*.nbc")):
        yield note("the kernels are not compiled yet, so first runs are slow", "`simlib demo` compiles them")
