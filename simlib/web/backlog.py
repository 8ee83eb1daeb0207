"""Tells a job that is quick from one that must first index many documents."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from simlib.corpus import Corpus
from simlib.semantic import table
from simlib.semantic.search import MAX_CATCH_UP
from simlib.store import documents, work_queue

Answer = TypeVar("Answer")
MAX_PENDING = 200  # documents, which are indexed in a tenth of a second or so
CHECK, RELATED, GROUPS, ENGINE = ("passages",), ("passages", "keywords"), ("duplicates",), ("publish",)


class BehindError(Exception):
    """Raised in place of running a job for which too many documents must first be indexed."""


def run_unless_behind(corpus: Corpus, stages: Sequence[str], job: Callable[..., Answer], *arguments: Any) -> Answer:
    """Run a job, or raise BehindError if too many documents wait for one of the stages that it needs."""
    if any(_count_waiting(corpus, stage) > MAX_PENDING for stage in stages):
        raise BehindError
    return job(corpus, *arguments)


def match_pending(corpus: Corpus) -> int:
    """Match the documents that wait for it, as the daily job does. Return how many matches are new."""
    from simlib.daily import stages

    stages.fingerprint(corpus)
    return stages.match(corpus)["matches"]


def lacks_embeddings(corpus: Corpus) -> bool:
    """Return whether a few documents wait for embeddings. More than a check would embed are left to the daily job."""
    with corpus.database.reading():
        return 0 < work_queue.count_pending(corpus.database, table.INDEX) <= MAX_CATCH_UP


def embed_pending(corpus: Corpus) -> None:
    corpus.check({"text": "Any check embeds what waits."}, search_engine=False)


def _count_waiting(corpus: Corpus, stage: str) -> int:
    """Return how many documents wait for a stage. The count may stop once it is over the limit."""
    database = corpus.database
    if stage in ENGINE:
        from simlib.search.publish import count_unpublished

        return count_unpublished(database)
    with database.reading():
        if stage not in CHECK and work_queue.index_scheme(database, stage) is None:
            return sum(documents.count_by_collection(database).values())
        return len(work_queue.first_pending(database, stage, MAX_PENDING + 1))
