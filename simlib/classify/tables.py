"""Queries on the table of categories that need no classifier, and so load none."""

from simlib.store.database import Database


def count_categories(database: Database) -> dict[str, int]:
    """Return how many stored documents each category has. The caller holds the transaction."""
    return dict(database.run("count_categories"))
