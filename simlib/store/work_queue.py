"""The documents that each index has yet to work on, and the scheme that it works by. Callers hold the transaction."""

from simlib.store.database import Database

EVERYTHING = range(1 << 62)  # all document numbers


def index_scheme(database: Database, index: str) -> str | None:
    """Return the id of the scheme that an index was built by, or None if the corpus has no such index."""
    return next((scheme for (scheme,) in database.run("index_scheme_id", name=index)), None)


def count_pending(database: Database, index: str) -> int:
    return int(database.run("count_pending", stage=index)[0][0])


def first_pending(database: Database, index: str, limit: int, within: range = EVERYTHING) -> list[int]:
    """Return the lowest numbers of the documents that wait for an index."""
    rows = database.run("first_pending", stage=index, first=within.start, stop=within.stop, limit=limit)
    return [number for (number,) in rows]


def split_pending(database: Database, index: str, parts: int) -> list[int]:
    """Divide the waiting documents into equal parts, and return the first number of each."""
    return [number for (number,) in database.run("pending_starts", stage=index, parts=parts)]


def make_pending(database: Database, index: str, numbers: list[int]) -> None:
    database.run("make_pending", stage=index, numbers=numbers)
