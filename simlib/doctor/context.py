"""What every check is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from simlib.doctor.results import Finding
from simlib.errors import SimlibError
from simlib.progress import Progress
from simlib.store import documents
from simlib.store.database import Database

REPAIR, DROP = "run `simlib doctor --repair`", "`simlib doctor --drop-damaged`"
RESTORE = "restore a backup"
MAX_EXAMPLES = 10

Repair = Callable[[Database, Progress], object]


class WouldChangeError(SimlibError):
    """Opening an index would have begun it anew."""


class ReadOnlyDatabase:
    """A database that refuses to be written, so that no check can change it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __getattr__(self, name: str) -> Any:
        return getattr(self._database, name)

    def writing(self, lock: str = "documents") -> NoReturn:
        raise WouldChangeError


class Fault(NamedTuple):
    """Something that a check found, with what to do about it."""

    problem: str
    remedy: str = REPAIR
    repair: Repair | None = None
    examples: Sequence[str] = ()
    is_fault: bool = True
    is_loss: bool = False
    """Whether repairing it gives up data that can't be made again."""

    def finding(self, check: str) -> Finding:
        return Finding(check, self.is_fault, self.problem, self.remedy, list(self.examples))


def note(problem: str, remedy: str) -> Fault:
    """Make a finding that is no fault: something that waits or costs time, but gives no wrong answer."""
    return Fault(problem, remedy, is_fault=False)


@dataclass
class CheckupContext:
    """What the checks of one examination share."""

    database: Database
    elasticsearch_url: str | None
    full: bool
    seed: int
    progress: Progress
    checked: dict[str, str] = field(default_factory=dict)
    unreadable: set[int] = field(default_factory=set)
    """The blocks of text that are damaged."""
    broken: set[str] = field(default_factory=set)
    """The indexes whose pages no kernel may be given."""

    def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        """Run a named query in a transaction of its own."""
        with self.database.reading():
            return self.database.run(query, **parameters)

    def names(self, numbers: Sequence[int]) -> list[str]:
        """Return the names of a few of these documents as examples, or with `full` of all."""
        with self.database.reading():
            found = documents.get_documents(self.database, list(numbers if self.full else numbers[:MAX_EXAMPLES]))
        return [f"{stored.id} (version {stored.version}, in {stored.collection})" for stored in found.values()]


Check = Callable[[CheckupContext], Iterator[Fault]]
