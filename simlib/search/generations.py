"""Keeps the store's and the engine's accounts of the generations in step. Many processes may do so at once."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from simlib.errors import SimlibError
from simlib.language.folding import local_folding
from simlib.search.client import SearchClient
from simlib.search.indices import GenerationState, Indices
from simlib.search.mappings import LAYOUT
from simlib.store.counters import read_counter, take_numbers
from simlib.store.database import Database

IDENTITY_BYTES = 6
MAX_STEPS = 20  # Settling takes three at most, unless others interfere.
_IF_AHEAD = (
    "If it was restored from a backup, run `simlib publish --rebuild`; "
    "if it is a copy of one in use, add a /prefix of its own to the engine's URL"
)


class Generation(NamedTuple):
    number: int
    layout: int
    acknowledged: int


class Survey(NamedTuple):
    known: list[Generation]
    held: dict[int, GenerationState]
    sound: list[Generation]
    """Those of the known that the engine has in full, oldest first."""
    latest: int
    """The highest number that the engine has seen."""
    is_ahead: bool
    """Whether that is one which this store never gave out."""


@dataclass(frozen=True)
class Generations:
    database: Database
    indices: Indices

    def survey(self) -> Survey:
        """Compare the store's generations with the engine's.

        The order of the three reads is such that another process's work never looks like a loss or a restore.
        """
        with self.database.reading():
            known = list_generations(self.database)
        held = self.indices.held()
        with self.database.reading():
            counter = read_counter(self.database, "search")
        marks = {number: each.mark for number, each in held.items() if each.mark is not None}
        sound = [each for each in known if each.acknowledged <= marks.get(each.number, -1) <= counter]
        latest = max([0, *held, *marks.values()])
        return Survey(known, held, sound, latest, latest > counter)

    def settled(self, anew: bool = False) -> list[int]:
        """Return the generations to fill, the live one first. Begin one if none is sound, or with `anew`."""
        for _ in range(MAX_STEPS):
            survey = self.survey()
            known, held, sound = survey[:3]
            if survey.is_ahead and not anew:
                raise SimlibError(f"the indices {self.indices.stem}-* are newer than this database. {_IF_AHEAD}")
            if known != sound or survey.is_ahead:
                self._forget([each.number for each in known if each not in sound or survey.is_ahead], survey.latest)
            elif anew or not sound or sound[-1].layout < LAYOUT:
                self._begin(known)
                anew = False
            elif sound[-1].layout > LAYOUT:
                raise SimlibError("the search index was built by a newer simlib; upgrade to use it")
            elif not held[sound[0].number].is_live or min(held) < sound[0].number:
                self.promote(sound[0].number, held)
            else:
                return [each.number for each in sound]
        raise SimlibError(f"{self.indices.server.location} does not keep the indices {self.indices.stem}-*")

    def promote(self, generation: int, held: dict[int, GenerationState]) -> None:
        """Make a generation the live one, and drop those before it among the ones that the engine has `held`."""
        older = [name for number, each in held.items() if number < generation for name in each.indices]
        self.indices.make_live(generation, older)

    def _begin(self, known: list[Generation]) -> None:
        """Create a generation. The indices come first, so that a known generation without them is one that was lost."""
        database = self.database
        with database.writing():
            number = take_numbers(database, "search")
        self.indices.create(number, local_folding())
        with database.writing():
            is_first = {each.number for each in list_generations(database)} <= {each.number for each in known}
            if is_first:
                database.insert("search_generations", {"number": [number], "layout": [LAYOUT], "acknowledged": [0]})
                database.run("fill_outbox", generation=number)
        if not is_first:
            self.indices.drop(number)

    def _forget(self, numbers: list[int], latest: int) -> None:
        with self.database.writing():
            self.database.run("raise_search_counter", value=latest)
            self.database.run("drop_generations", numbers=numbers)
            self.database.run("drop_outboxes", numbers=numbers)
        for number in numbers:
            self.indices.drop(number)


@contextmanager
def open_generations(database: Database, url: str) -> Iterator[Generations]:
    """Connect to the engine, and yield this corpus's generations there. A corpus gets its identity on first use."""
    with SearchClient("Elasticsearch", url) as server:
        with database.reading():
            found = database.run("search_identity")
        if not found:
            with database.writing():
                database.run("set_search_identity", identity=secrets.token_hex(IDENTITY_BYTES))
                found = database.run("search_identity")
        yield Generations(database, Indices(server, found[0][0]))


def list_generations(database: Database) -> list[Generation]:
    return list(map(Generation._make, database.run("search_generations")))
