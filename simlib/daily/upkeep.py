"""The upkeep of a corpus, which is too slow for every day's run."""

from simlib.progress import Progress
from simlib.search.publish import expunge_deleted
from simlib.store.database import Database
from simlib.store.merging import merge_all


def run_upkeep(database: Database, elasticsearch_url: str | None, progress: Progress) -> dict[str, int]:
    """Merge postings, and erase deleted text from the engine's files. Return the segments `before` and `after`."""
    before = _count_segments(database)
    merge_all(database, progress)
    if elasticsearch_url:
        expunge_deleted(database, elasticsearch_url)
    return {"before": before, "after": _count_segments(database)}


def _count_segments(database: Database) -> int:
    with database.reading():
        return int(database.run("count_segments")[0][0])
