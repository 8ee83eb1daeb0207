"""What a stage could not work on, with the reason. Callers hold the transaction."""

from msgspec import Struct

from simlib.store import sql
from simlib.store.database import Database
from simlib.store.documents import replace_nul
from simlib.store.keys import hash_key
from simlib.timestamps import to_iso

MAX_CHARACTERS = 2000  # characters of a name or a reason
_COLUMNS = ("number", "stage", "origin", "document", "name", "reason", "since")


class SetAside(Struct, frozen=True):
    """A file, row, page or document that a stage could not work on."""

    stage: str
    name: str
    reason: str
    since: str


def put(database: Database, stage: str, name: str, reason: str, document: int | None = None, origin: int = 0) -> None:
    """Set something aside. `origin` is the key of the file or source that it came from, for `clear`."""
    name, reason = (str(replace_nul(text[:MAX_CHARACTERS])) for text in (name, reason))
    row = hash_key(stage, name, document, origin), stage, origin, document, name, reason, int(database.now()) * 10**6
    database.put("set_aside", _COLUMNS, [row])


def clear(database: Database, origins: list[int]) -> None:
    """Forget what was set aside from these files or sources."""
    database.run("clear_set_aside", origins=origins)


def list_newest(database: Database, limit: int) -> list[SetAside]:
    """Return what is set aside, the newest first."""
    return [
        SetAside(stage, name, why, to_iso(since)) for stage, name, why, since in database.run("set_aside", limit=limit)
    ]


def retry(database: Database) -> None:
    """Hand all that is set aside back to its stages."""
    for query in sql.query_names("retry_"):
        database.run(query)
