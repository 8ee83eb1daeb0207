"""Counts what a corpus holds, and what waits for each stage."""

from simlib.classify.tables import count_categories
from simlib.fingerprint.keys import SCHEME
from simlib.ingest.passage_index import PassageIndex
from simlib.store import documents, work_queue
from simlib.store.database import Database
from simlib.store.status import CorpusStatus


def get_status(index: PassageIndex, has_search_engine: bool) -> CorpusStatus:
    database, unpublished = index.database, {}
    if has_search_engine:
        from simlib.search.publish import count_unpublished

        unpublished = {"publish": count} if (count := count_unpublished(database)) else {}
    with database.reading():
        collections, segments = documents.count_by_collection(database), index.segments()
        return CorpusStatus(
            database=database.location,
            documents=sum(collections.values()),
            pending=index.pending(),
            later_stages=dict(database.run("count_later_stages")) | unpublished,
            collections=collections,
            categories=count_categories(database),
            segments=len(segments),
            postings=sum(segment.postings for segment in segments),
            size=database.size(),
            scheme=SCHEME,
        )


def count_unmatched(database: Database) -> int:
    """Return how many documents the daily job has yet to match: all, if it has never run."""
    with database.reading():
        if work_queue.index_scheme(database, "matches") is None:
            return sum(documents.count_by_collection(database).values())
        return work_queue.count_pending(database, "matches")
