"""Brings the search engine up to date. Each job is safe to kill, to repeat, and to run twice at once."""

import sys
from collections import Counter
from contextlib import suppress

from simlib.errors import SimlibError
from simlib.progress import Progress, no_progress
from simlib.search import outbox
from simlib.search.bulk import IndexGoneError
from simlib.search.client import RefusedError
from simlib.search.generations import MAX_STEPS, Generations, list_generations, open_generations
from simlib.store import documents
from simlib.store.database import Database

COUNTED = ("documents", "passages", "deleted", "set_aside")


def publish(database: Database, url: str, progress: Progress = no_progress, anew: bool = False) -> dict[str, int]:
    """Send all that waits. This builds the indices if the engine lacks them, and finishes a rebuild that was begun."""
    counts = Counter(dict.fromkeys(COUNTED, 0))
    with open_generations(database, url) as generations:
        numbers = generations.settled(anew)
        for _ in range(MAX_STEPS):
            live, newest = numbers[0], numbers[-1]
            counts.update(_drain(generations, live, progress))
            if newest != live:
                counts.update(_drain(generations, newest, progress))
                if newest in generations.settled():
                    generations.promote(newest, generations.indices.held())
            if (numbers := generations.settled()) == [live]:
                return dict(counts)
        raise SimlibError(f"the indices in {generations.indices.server.location} keep being replaced; try again")


def rebuild(database: Database, url: str, progress: Progress = no_progress) -> dict[str, int]:
    """Fill new indices while the old ones go on serving, then swap them."""
    return publish(database, url, progress, anew=True)


def count_unpublished(database: Database) -> int:
    """Return how many documents `publish` would send or delete: all, if the corpus has never had an engine."""
    with database.reading():
        known = [each.number for each in list_generations(database)]
        stored = sum(documents.count_by_collection(database).values())
    return max((_backlog(database, number) for number in known), default=stored)


def get_aliases(database: Database, url: str) -> dict[str, str]:
    """Return the names under which the engine serves this corpus's documents and passages."""
    with open_generations(database, url) as generations:
        return {"documents": generations.indices.alias("documents"), "passages": generations.indices.alias("passages")}


def erase_deleted(database: Database, url: str | None) -> str | None:
    """Take the text of deleted documents out of the engine now. If that can't be done, say why."""
    if not _has_erasures(database):
        return None
    cause = "SIMLIB_ELASTICSEARCH_URL is not set"
    if url:
        try:
            with open_generations(database, url) as generations:
                survey, cause = generations.survey(), f"{generations.indices.server.location} has other indices"
                for generation in [] if survey.is_ahead else survey.sound:
                    _drain(generations, generation.number, no_progress, only_erasures=True)
        except SimlibError as error:
            cause = str(error)
    warning = f"The text stays in the search engine until the next `simlib publish`: {cause}"
    return warning if _has_erasures(database) else None


def expunge_deleted(database: Database, url: str) -> None:
    """Erase the text of deleted documents from the engine's files, which keep it after searches stop finding it."""
    with open_generations(database, url) as generations:
        survey = generations.survey()
        for generation in [] if survey.is_ahead else survey.sound:
            _drain(generations, generation.number, no_progress, only_erasures=True)
            generations.indices.expunge_deleted(generation.number)


def require_url(url: str | None) -> str:
    """Return the engine's URL, or raise SimlibError if there is none."""
    if not url:
        raise SimlibError("no search engine is set up; set SIMLIB_ELASTICSEARCH_URL, as in http://127.0.0.1:9200")
    return url


def catch_up(generations: Generations, progress: Progress, most: int = sys.maxsize) -> int:
    """Send the live indices what they lack, unless that is over `most`. Return how many they still lack."""
    live = generations.settled()[0]
    if (behind := _backlog(generations.database, live)) > most:
        return behind
    try:
        _drain(generations, live, progress)
    except RefusedError:  # An engine with a full disk, or a login that may only read, can still search.
        return _backlog(generations.database, live)
    return 0


def _backlog(database: Database, generation: int) -> int:
    with database.reading():
        return int(database.run("count_outbox", generation=generation)[0][0])


def _drain(generations: Generations, generation: int, progress: Progress, only_erasures: bool = False) -> Counter[str]:
    """Send a generation's outbox, and return the counts. It stops short if the generation is dropped meanwhile."""
    database, counts, done = generations.database, Counter[str](), 0
    if not (total := _backlog(database, generation)):
        return counts
    with suppress(IndexGoneError):
        while batch := outbox.take(database, generation, only_erasures):
            counts.update(outbox.finish(database, batch, outbox.send(generations.indices, batch)))
            done += len(batch.documents)
            progress("Publishing", done, max(total, done))
    generations.indices.refresh(generation)
    return counts


def _has_erasures(database: Database) -> bool:
    with database.reading():
        known = list_generations(database)
        return any(database.run("next_in_outbox", generation=each.number, erases=1, limit=1) for each in known)
