"""The corpus, as Python callers and the command line use it. Each method only hands over to its feature's package.

Every command imports this module, so it loads what `ingest` needs, and the other features on first use.
"""

from __future__ import annotations

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from simlib import settings
from simlib.check.kept_reports import split_batches
from simlib.errors import SimlibError
from simlib.ingest.delete import delete
from simlib.ingest.ingest import ingest
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import Progress, no_progress
from simlib.readers.inputs import Input, Inputs, read_inputs
from simlib.readers.options import ReadOptions
from simlib.related.results import LIMIT, Related
from simlib.search import results as searching
from simlib.store import set_aside
from simlib.store.connection import open_database
from simlib.store.database import Database

if TYPE_CHECKING:
    from datetime import date

    from simlib.check.options import CheckKeywords
    from simlib.check.results import Report
    from simlib.crawl.keywords import PlanKeywords
    from simlib.crawl.plan import CrawlResult
    from simlib.daily.results import RunResult
    from simlib.doctor.results import Diagnosis
    from simlib.document import Id, Problem
    from simlib.duplicates.results import Group
    from simlib.ingest.results import IngestResult
    from simlib.matches.results import Match, Review, ReviewFilter
    from simlib.readers.keywords import ReadKeywords
    from simlib.store.set_aside import SetAside
    from simlib.store.status import CorpusStatus

Answer = TypeVar("Answer")


class Corpus:
    """Stored documents and their index. Any number of processes may use one corpus; give each thread its own object."""

    def __init__(self, database: Database, elasticsearch_url: str | None = None) -> None:
        self.database, self.elasticsearch_url = database, elasticsearch_url
        split_batches(database)

    @classmethod
    def open(cls, url: str | None = None, elasticsearch_url: str | None = None) -> Self:
        """Open the corpus at `url`, which is `postgresql://…` or `sqlite:///PATH`. A new store is set up.

        With no `url`, both are the environment's; its search engine belongs to its corpus, and to no other.
        """
        if url is None:
            return cls(open_database(settings.database_url()), elasticsearch_url or settings.elasticsearch_url())
        return cls(open_database(url), elasticsearch_url)

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex(self.database)

    def ingest(
        self,
        given: Inputs,
        *,
        replace: bool = False,
        on_problem: Callable[[Problem], None] | None = None,
        progress: Progress = no_progress,
        **reading: Unpack[ReadKeywords],
    ) -> IngestResult:
        """Add files, folders, rows or texts. A single `str` is a path."""
        items = read_inputs(Path(given) if isinstance(given, str) else given, ReadOptions(**reading), progress)
        return ingest(self.index, items, replace, on_problem, progress)

    def check(self, given: Input, *, progress: Progress = no_progress, **options: Unpack[CheckKeywords]) -> Report:
        """Return the report on one text, file or row. `CheckOptions` and `ReadOptions` describe the options."""
        return require_one(self.check_all(given, progress=progress, **options), "check_all")

    def check_all(
        self, given: Inputs, *, progress: Progress = no_progress, **options: Unpack[CheckKeywords]
    ) -> Iterator[Report]:
        """Yield a report on each document, as they are read. What can't be read gets one that is `unchecked`."""
        from simlib.check.check import check
        from simlib.check.options import split_options
        from simlib.methods import METHODS

        reading, checking = split_options(options)
        items = read_inputs(given, reading, progress, every_file=True)
        return check(self.index, items, METHODS, checking, progress, self.elasticsearch_url)

    def related(
        self,
        given: Input,
        *,
        level: int | None = None,
        limit: int = LIMIT,
        category: str | None = None,
        dictionary: str | os.PathLike[str] | None = None,
        progress: Progress = no_progress,
        **reading: Unpack[ReadKeywords],
    ) -> Related:
        """Return the stored documents on the subject of one text, file or row."""
        answers = self.related_all(
            given, level=level, limit=limit, category=category, dictionary=dictionary, progress=progress, **reading
        )
        return require_one(answers, "related_all")

    def related_all(
        self,
        given: Inputs,
        *,
        level: int | None = None,
        limit: int = LIMIT,
        category: str | None = None,
        dictionary: str | os.PathLike[str] | None = None,
        progress: Progress = no_progress,
        **reading: Unpack[ReadKeywords],
    ) -> Iterator[Related]:
        """Yield what is related to each document, after indexing pending keywords. The `dictionary` is remembered."""
        from simlib.readers.dictionary import read_dictionary
        from simlib.related.keyword_index import KeywordIndex
        from simlib.related.related import RelatedOptions, find_related

        options, items = RelatedOptions(level, limit, category), read_inputs(given, ReadOptions(**reading), progress)
        index = KeywordIndex(self.database, None if dictionary is None else read_dictionary(dictionary))
        return find_related(index, items, options, progress)

    def delete(
        self,
        *ids: Id,
        collection: str | None = None,
        id_scope: str | None = None,
        progress: Progress = no_progress,
    ) -> int:
        """Remove documents, or with no ids a whole collection. Return how many versions went.

        `id_scope` names the file, where rows of several have the id. A warning is logged if their text stays in the
        search engine until the next `publish`.
        """
        from simlib.search.publish import erase_deleted
        from simlib.semantic import neighbours

        numbers = delete(self.database, ids, collection, id_scope, progress)
        neighbours.remove_graphs(self.database, numbers)
        if left := erase_deleted(self.database, self.elasticsearch_url):
            logging.getLogger(__name__).warning(left)
        return len(numbers)

    def split(self, *ids: Id, collection: str | None = None, id_scope: str | None = None) -> int:
        """Make each older version of these documents a document of its own, and return how many there were."""
        from simlib.matches.split import split

        return split(self.database, ids, collection, id_scope)

    def search(
        self,
        query: str,
        *,
        limit: int = searching.LIMIT,
        collection: str | None = None,
        site: str | None = None,
        category: str | None = None,
        progress: Progress = no_progress,
    ) -> searching.SearchResults:
        """Return the documents that hold every word and quoted phrase of the query, as the engine finds them."""
        from simlib.search.search import search

        filters = {"collection": collection, "site": site, "category": category}
        return search(self.database, self.elasticsearch_url, query, limit=limit, progress=progress, **filters)

    def classify(self, progress: Progress = no_progress, *, replace_model: bool = False) -> dict[str, int]:
        """Give the documents that lack it their category by the current model, and count each category's."""
        from simlib.classify.category_index import label_corpus

        label_corpus(self.database, progress, replace_model)
        return self.status().categories

    def enable_semantic(self, model: str | os.PathLike[str] | None = None, progress: Progress = no_progress) -> int:
        """Find translations and deep rewording from now on, by a model's name or folder. Return the number embedded."""
        from simlib.semantic.activation import enable

        return enable(self.database, model, progress)

    def disable_semantic(self) -> None:
        """Stop looking for translations and deep rewording, and remove the vectors."""
        from simlib.semantic.activation import disable

        disable(self.database)

    def groups(
        self,
        threshold: float = 0.8,
        *,
        method: str = "jaccard",
        features: str | os.PathLike[str] | None = None,
        category: str | None = None,
    ) -> Iterator[Group]:
        """Group the near-duplicates that have come since the last call, and give all groups. Nothing is removed."""
        from simlib.duplicates.classifier_options import resolve_method
        from simlib.duplicates.duplicate_index import DuplicateIndex

        index = DuplicateIndex(self.database, resolve_method(method, threshold, features), no_progress, category)
        return index.groups()

    def crawl(
        self,
        urls: str | Sequence[str],
        *,
        focus: str | os.PathLike[str] | None = None,
        on_problem: Callable[[Problem], None] = lambda problem: warnings.warn(str(problem), stacklevel=2),
        afresh: bool = False,
        restore_deleted: bool = False,
        progress: Progress = no_progress,
        **plan: Unpack[PlanKeywords],
    ) -> CrawlResult:
        """Fetch a site into the corpus. `on_problem` is told of the files of the `focus` that are left out."""
        from simlib.crawl import crawl, requests

        request = requests.build_request(urls, focus, on_problem, **plan)
        return crawl.crawl(self.database, request, progress, afresh=afresh, restore_deleted=restore_deleted)

    def run(self, *, retry: bool = False, progress: Progress = no_progress) -> RunResult:
        """Run the daily job. With `retry`, what was set aside is tried again."""
        from simlib.daily import run

        if retry:
            with self.database.writing():
                set_aside.retry(self.database)
        return run.run(self, progress)

    def matches(
        self,
        *,
        since: str | date | None = None,
        collection: str | None = None,
        min_score: float = 0,
        limit: int | None = None,
        review: ReviewFilter = "open",
    ) -> Iterator[Match]:
        """Yield what the daily job has found, newest first. By default, dismissed matches are left out."""
        from simlib.matches import listing

        return listing.list_matches(self.database, since, collection, min_score, limit, review)

    def mark(self, copy: int, source: int, review: Review) -> Match:
        """Give a match, by its `copy.number` and `source.number`, a mark that holds for good."""
        from simlib.matches import listing

        return listing.mark(self.database, copy, source, review)

    def unmatched(self) -> int:
        """Return how many stored documents the daily job has yet to match."""
        from simlib.status import count_unmatched

        return count_unmatched(self.database)

    def report(self, number: int) -> Report:
        """Return the report on a stored document's matches. `number` is a match's `copy.number`."""
        from simlib.matches import listing

        return listing.build_report(self.database, number)

    def set_aside(self, limit: int | None = 100) -> list[SetAside]:
        """Return what the daily job could not work on, newest first."""
        with self.database.reading():
            return set_aside.list_newest(self.database, sys.maxsize if limit is None else limit)

    def upkeep(self, progress: Progress = no_progress) -> dict[str, int]:
        """Merge postings, and erase deleted text from the search engine's files.

        Return how many segments of postings there were `before`, and are `after`.
        """
        from simlib.daily.upkeep import run_upkeep

        return run_upkeep(self.database, self.elasticsearch_url, progress)

    def doctor(
        self,
        *,
        full: bool = False,
        seed: int = 0,
        repair: bool = False,
        drop_damaged: bool = False,
        progress: Progress = no_progress,
    ) -> Diagnosis:
        """Check the store and its services. The arguments are the flags of `simlib doctor`."""
        from simlib.doctor.doctor import diagnose

        url = self.elasticsearch_url
        return diagnose(self.database, url, progress, full=full, seed=seed, repair=repair, drop_damaged=drop_damaged)

    def status(self) -> CorpusStatus:
        """Return counts of what is stored and pending."""
        from simlib.status import get_status

        return get_status(self.index, bool(self.elasticsearch_url))

    def export(self, collection: str | None = None, progress: Progress = no_progress) -> Iterator[dict[str, Any]]:
        """Yield every stored version as a row that `ingest` takes back."""
        from simlib.store.export import export_rows

        return export_rows(self.database, collection, progress)

    def copy(self, url: str, progress: Progress = no_progress) -> int:
        """Copy the whole corpus to an empty database, and return the number of documents."""
        from simlib.store.copying import copy_corpus

        return copy_corpus(self.database, url, progress)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def require_one(answers: Iterator[Answer], for_several: str) -> Answer:
    """Return the only answer, or raise SimlibError. `for_several` names the call that takes several documents."""
    first = next(answers, None)
    if first is None or next(answers, None):
        raise SimlibError(f"expected one document, and got {f'several; use {for_several}' if first else 'none'}")
    return first
