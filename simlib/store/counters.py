"""Named counters, which hand out numbers and hold a few settings. Callers hold the transaction."""

from simlib.store.database import Database


def read_counter(database: Database, name: str) -> int:
    """Return the counter's value, or 0 if it has never been set."""
    return next((value for (value,) in database.run("counter", name=name)), 0)


def take_numbers(database: Database, name: str, count: int = 1) -> int:
    """Reserve `count` consecutive numbers, and return the first."""
    return int(database.run("take_numbers", name=name, count=count)[0][0])
