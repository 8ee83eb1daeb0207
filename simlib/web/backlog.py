"""Telling a job that is quick from one that must first index many documents."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from simlib.corpus import Corpus
from simlib.semantic import table
from simlib.semantic.search import MOST_TO_CATCH_UP
from simlib.store import documents
from simlib.store.index import EVERYTHING

Answer = TypeVar("Answer")
FEW = 200  # documents, which are indexed in a tenth of a second or so
CHECK, RELATED, GROUPS, ENGINE = ("passages",), ("passages", "keywords"), ("duplicates",), ("publish",)


class BehindError(Exception):
    """The job was not begun."""


def unless_behind(corpus: Corpus, stages: Sequence[str], job: Callable[..., Answer], *arguments: Any) -> Answer:
    if any(_waiting(corpus, stage) > FEW for stage in stages):
        raise BehindError
    return job(corpus, *arguments)


def match_pending(corpus: Corpus) -> int:
    from simlib.daily import stages

    stages.fingerprint(corpus)
    return stages.match(corpus)["matches"]


def lacks_embeddings(corpus: Corpus) -> bool:
    """A larger backlog than a check would take on is left to the daily job."""
    with corpus.database.reading():
        return 0 < int(corpus.database.run("count_pending", stage=table.INDEX)[0][0]) <= MOST_TO_CATCH_UP


def embed_pending(corpus: Corpus) -> None:
    corpus.check({"text": "Any check embeds what waits."}, search_engine=False)


def _waiting(corpus: Corpus, stage: str) -> int:
    """Counted only as far as matters."""
    database = corpus.database
    if stage in ENGINE:
        from simlib.search.publish import waiting

        return waiting(database)
    with database.reading():
        if stage not in CHECK and not database.run("index_scheme_id", name=stage):
            return sum(documents.collections(database).values())
        return len(database.run("first_pending", stage=stage, first=0, stop=EVERYTHING.stop, limit=FEW + 1))
