"""Checks documents against the corpus."""

from collections.abc import Iterable, Iterator

from simlib.align.aligner import SourceAlignment
from simlib.check.corpus_search import search_corpus
from simlib.check.drafts import Drafts, Findings, build_reports
from simlib.check.method import CorpusScope, Method
from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.check.source_filter import SourceFilter
from simlib.document import Document, Problem
from simlib.errors import coded
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import Progress
from simlib.store import documents
from simlib.store.selection import require_unambiguous, source_names


def check(
    index: PassageIndex,
    items: Iterable[Document | Problem],
    methods: Iterable[type[Method]],
    options: CheckOptions,
    progress: Progress,
    elasticsearch_url: str | None = None,
) -> Iterator[Report]:
    """Return a report on each item, made as the items are read. Pending documents are indexed first."""
    database, ignored = index.database, source_names(options.exclude_sources)
    for name in ignored:
        with database.reading():
            require_unambiguous(ignored, documents.find_by_id(database, documents.count_by_collection(database), name))
    source_filter = SourceFilter.of(options, database, progress)
    index.catch_up(progress)
    scope = CorpusScope(options, ignored, index.language, database, source_filter, elasticsearch_url, progress)
    active = [ready for method in methods if (ready := method.for_corpus(scope))]

    def find_sources(drafts: Drafts) -> list[Findings]:
        with database.reading(), search_corpus(index, drafts, active, source_filter, ignored) as search:
            found = [list(own.values()) for own in search.found]
            counts, pending = source_filter.counts(database, drafts.documents), index.pending()
        return [_findings(*each, pending, source_filter.narrows) for each in zip(found, counts, strict=True)]

    blank = Report(id="", collection=None, status="unchecked")
    return build_reports(items, find_sources, blank, index.language, options, active)


def _findings(matches: list[SourceAlignment], count: int, pending: int, narrowed: bool) -> Findings:
    if pending:
        return Findings(matches, max(count - pending, 0), coded("not_indexed", count=pending))
    if count <= 0:
        return Findings([], 0, coded("all_filtered_out" if narrowed else "nothing_to_check"))
    return Findings(matches, count)
