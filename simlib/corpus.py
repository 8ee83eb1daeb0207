"""The corpus, as Python callers and the command line use it."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

from simlib import settings
from simlib.check.check import check
from simlib.check.compare import compare as compare_each
from simlib.check.kept_reports import split_batches
from simlib.check.options import split_options
from simlib.check.results import Report
from simlib.crawl.plan import CrawlResult
from simlib.daily import run
from simlib.daily.results import RunResult
from simlib.doctor.results import Diagnosis
from simlib.document import DocumentVersion, Id, Problem
from simlib.duplicates.classifier_options import chosen_method
from simlib.duplicates.duplicate_index import DuplicateIndex
from simlib.duplicates.results import Group
from simlib.errors import SimlibError
from simlib.fingerprint.keys import SCHEME
from simlib.ingest.delete import delete
from simlib.ingest.ingest import ingest
from simlib.ingest.passage_index import PassageIndex
from simlib.ingest.results import IngestResult
from simlib.matches import listing
from simlib.matches.results import Match, Review, ReviewFilter
from simlib.matches.split import split
from simlib.methods import METHODS
from simlib.progress import Progress, no_progress
from simlib.readers.inputs import Input, Inputs, read_inputs
from simlib.readers.options import ReadOptions
from simlib.related.results import LIMIT, Related
from simlib.search.results import SearchResults
from simlib.store import documents, set_aside, texts
from simlib.store.database import Database, open_database
from simlib.store.merging import merge_all
from simlib.store.selection import known_collection
from simlib.store.set_aside import SetAside
from simlib.store.status import CorpusStatus

ROWS_PER_EXPORT = 256  # in memory at a time
Answer = TypeVar("Answer")


class Corpus:
    """Stored documents and their index. Any number of processes may use one corpus; give each thread its own object."""

    def __init__(self, database: Database, elasticsearch_url: str | None = None) -> None:
        self.database, self.elasticsearch_url = database, elasticsearch_url
        split_batches(database)

    @classmethod
    def open(cls, url: str | None = None, elasticsearch_url: str | None = None) -> Self:
        """`url` is `postgresql://…` or `sqlite:///PATH`. A new store is set up.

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
        **reading: Any,
    ) -> IngestResult:
        """Add files, folders, rows or texts. A single `str` is a path. `reading` takes the fields of `ReadOptions`."""
        items = read_inputs(Path(given) if isinstance(given, str) else given, ReadOptions(**reading), progress)
        return ingest(self.index, items, replace, on_problem, progress)

    def check(self, given: Input, **options: Any) -> Report:
        """The report on one text, file or row. `options` are the fields of `CheckOptions` and `ReadOptions`."""
        return _only(self.check_all(given, **options), "check_all")

    def check_all(self, given: Inputs, *, progress: Progress = no_progress, **options: Any) -> Iterator[Report]:
        """A report on each document, as they are read. What can't be read gets one that is `unchecked`."""
        reading, checking = split_options(options)
        return check(
            self.index,
            read_inputs(given, reading, progress, every_file=True),
            METHODS,
            checking,
            progress,
            self.elasticsearch_url,
        )

    def related(self, given: Input, **options: Any) -> Related:
        """The stored documents on the subject of one text, file or row. `options` are those of `related_all`."""
        return _only(self.related_all(given, **options), "related_all")

    def related_all(
        self,
        given: Inputs,
        *,
        level: int | None = None,
        limit: int = LIMIT,
        category: str | None = None,
        dictionary: str | os.PathLike[str] | None = None,
        progress: Progress = no_progress,
        **reading: Any,
    ) -> Iterator[Related]:
        """An answer for each document, once pending keywords are indexed. The corpus remembers the `dictionary`."""
        from simlib.readers.dictionary import read_dictionary
        from simlib.related.keyword_index import KeywordIndex  # Here, so that `ingest` and `check` start without them.
        from simlib.related.related import RelatedOptions, related

        options, items = RelatedOptions(level, limit, category), read_inputs(given, ReadOptions(**reading), progress)
        index = KeywordIndex(self.database, None if dictionary is None else read_dictionary(dictionary))
        return related(index, items, options, progress)

    def delete(
        self,
        *ids: Id,
        collection: str | None = None,
        id_scope: str | None = None,
        log: Callable[[str], None] = lambda _: None,
        progress: Progress = no_progress,
    ) -> int:
        """Remove documents, or with no ids a whole collection. Return how many versions went.

        `id_scope` names the file, where rows of several have the id. `log` is told if their text stays in the search
        engine until the next `publish`.
        """
        from simlib.search.publish import erase_deleted
        from simlib.semantic import neighbours

        numbers = delete(self.database, ids, collection, id_scope, progress)
        neighbours.forget(self.database, numbers)
        if left := erase_deleted(self.database, self.elasticsearch_url):
            log(left)
        return len(numbers)

    def split(self, *ids: Id, collection: str | None = None, id_scope: str | None = None) -> int:
        """Make each older version of these documents a document of its own, and return how many there were."""
        return split(self.database, ids, collection, id_scope)

    def search(self, query: str, *, progress: Progress = no_progress, **options: Any) -> SearchResults:
        """Full-text search, through the engine. `options` are `limit`, `collection`, `site` and `category`."""
        from simlib.search.search import search

        return search(self.database, self.elasticsearch_url, query, progress=progress, **options)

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
        """Stop that, and remove the vectors."""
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
        return DuplicateIndex(self.database, chosen_method(method, threshold, features), no_progress, category).groups()

    def crawl(
        self,
        urls: str | Sequence[str],
        *,
        afresh: bool = False,
        restore_deleted: bool = False,
        progress: Progress = no_progress,
        **how: Any,
    ) -> CrawlResult:
        """Fetch a site into the corpus. `how` takes `focus`, `on_problem` and the fields of `Plan`."""
        from simlib.crawl import crawl, requests

        request = requests.request_for(urls, **how)
        return crawl.crawl(self.database, request, progress, afresh=afresh, restore_deleted=restore_deleted)

    def run(self, *, retry: bool = False, progress: Progress = no_progress) -> RunResult:
        """The daily job. With `retry`, what was set aside is tried again."""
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
        """What the daily job has found, newest first. By default, dismissed matches are left out."""
        return listing.listed(self.database, since, collection, min_score, limit, review)

    def mark(self, copy: int, source: int, review: Review) -> Match:
        """Give a match, by its `copy.number` and `source.number`, a mark that holds for good."""
        return listing.mark(self.database, copy, source, review)

    def unmatched(self) -> int:
        """How many stored documents the daily job has yet to match."""
        with self.database.reading():
            if not self.database.run("index_scheme_id", name="matches"):
                return sum(documents.collections(self.database).values())
            return int(self.database.run("count_pending", stage="matches")[0][0])

    def report(self, number: int) -> Report:
        """On the stored document of this number, a match's `copy.number`, with the sources of its matches."""
        return listing.report_on(self.database, number)

    def set_aside(self, limit: int | None = 100) -> list[SetAside]:
        """What the daily job could not work on, newest first."""
        with self.database.reading():
            return set_aside.listed(self.database, sys.maxsize if limit is None else limit)

    def upkeep(self, progress: Progress = no_progress) -> dict[str, int]:
        """Merge postings, and erase deleted text from the search engine's files.

        Return how many segments of postings there were `before`, and are `after`.
        """
        from simlib.search.publish import expunge_deleted

        with self.database.reading():
            [(before,)] = self.database.run("count_segments")
        merge_all(self.database, progress)
        if self.elasticsearch_url:
            expunge_deleted(self.database, self.elasticsearch_url)
        with self.database.reading():
            return {"before": before, "after": self.database.run("count_segments")[0][0]}

    def doctor(self, *, progress: Progress = no_progress, **how: Any) -> Diagnosis:
        """Check the store and its services. `how` takes `full`, `seed`, `repair` and `drop_damaged`."""
        from simlib.doctor.doctor import diagnose

        return diagnose(self.database, self.elasticsearch_url, progress, **how)

    def status(self) -> CorpusStatus:
        index, unpublished = self.index, {}
        if self.elasticsearch_url:
            from simlib.search.publish import waiting

            unpublished = {"publish": count} if (count := waiting(self.database)) else {}
        with self.database.reading():
            collections, segments = documents.collections(self.database), index.segments()
            return CorpusStatus(
                database=self.database.location,
                documents=sum(collections.values()),
                pending=index.pending(),
                later_stages=dict(self.database.run("count_later_stages")) | unpublished,
                collections=collections,
                categories=dict(self.database.run("count_categories")),
                segments=len(segments),
                postings=sum(segment.postings for segment in segments),
                size=self.database.size(),
                scheme=SCHEME,
            )

    def export(self, collection: str | None = None, progress: Progress = no_progress) -> Iterator[dict[str, Any]]:
        """Yield every version as a row, in the order stored. No transaction stays open between rows.

        A text that came back after another is given last, so that reading the rows makes it current again.
        """
        database = self.database
        with database.reading():
            counts = documents.collections(database)
        name = None if collection is None else known_collection(counts, collection)
        total, done, numbers = sum(counts.values()) if name is None else counts[name], 0, [0]
        late: list[dict[str, Any]] = []
        while True:
            with database.reading():
                numbers = documents.numbers_after(database, name, numbers[-1], ROWS_PER_EXPORT)
                found = list(texts.read_texts(database, documents.get_documents(database, numbers)))
                returned = {number for (number,) in database.run("returned_versions", numbers=numbers)}
            if not numbers:
                yield from sorted(late, key=itemgetter("version"))
                return
            late += (_exported(stored, text) for stored, text in found if stored.number in returned)
            yield from (_exported(stored, text) for stored, text in found if stored.number not in returned)
            done += len(numbers)
            progress("Exporting", done, max(total, done))

    def copy(self, url: str, progress: Progress = no_progress) -> int:
        """Copy the whole corpus to an empty database, and return the number of documents."""
        from simlib.store.copying import copy_corpus

        return copy_corpus(self.database, url, progress)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()


def compare(a: Input, b: Inputs, **options: Any) -> Report:
    """The report on `a` against `b` alone. `options` are the fields of `CheckOptions` and `ReadOptions`."""
    reading, checking = split_options(options)
    reports = compare_each(read_inputs(a, reading), read_inputs(b, reading, every_file=True), METHODS, checking)
    return _only(reports, "one call for each, or compare_all to pair them with one another")


def _only(answers: Iterator[Answer], for_several: str) -> Answer:
    first = next(answers, None)
    if first is None or next(answers, None):
        raise SimlibError(f"expected one document, and got {f'several; use {for_several}' if first else 'none'}")
    return first


def _exported(stored: DocumentVersion, text: bytes) -> dict[str, Any]:
    details = {name: getattr(stored, name) for name in ("id", "collection", "version", "title", "url", "published")}
    more = {"first_seen": stored.first_seen_date, "author": stored.author, "label": stored.label}
    return details | more | {"category": stored.category, "id_scope": stored.id_scope, "text": text.decode()}
