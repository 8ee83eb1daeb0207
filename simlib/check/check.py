"""Checking documents against the corpus."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from simlib.align.aligner import SourceAlignment
from simlib.check.corpus_search import Proposer, corpus_search
from simlib.check.drafts import Drafts, Findings, reports
from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.check.source_filter import SourceFilter
from simlib.document import Document, Problem
from simlib.errors import coded
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import Progress
from simlib.semantic.search import semantic_search
from simlib.store import documents
from simlib.store.selection import require_unambiguous, source_names


def check(
    index: PassageIndex,
    items: Iterable[Document | Problem],
    options: CheckOptions,
    progress: Progress,
    engine_url: str | None = None,
) -> Iterator[Report]:
    database, ignored = index.database, source_names(options.exclude_sources)
    for name in ignored:
        with database.reading():
            require_unambiguous(ignored, documents.with_id(database, documents.collections(database), name))
    eligibility = SourceFilter.of(options, database, progress)
    index.catch_up(progress)
    semantic = semantic_search(database, options.semantic, eligibility, ignored, progress, options.embed_first)
    blank = Report(id="", collection=None, status="unchecked")

    def checked(further: Proposer | None) -> Iterator[Report]:
        def search(drafts: Drafts) -> list[Findings]:
            with database.reading(), corpus_search(index, drafts, eligibility, ignored) as search:
                if further:
                    search.add_proposals(further)
                found = [list(own.values()) for own in search.found]
                counts, pending = eligibility.counts(database, drafts.documents), index.pending()
            findings = [_findings(*each, pending, eligibility.narrows) for each in zip(found, counts, strict=True)]
            return semantic.extended(drafts, findings) if semantic else findings

        return reports(items, search, blank, index.language, options)

    def checked_with_engine(url: str) -> Iterator[Report]:
        from simlib.search.sentences import sentence_search

        with sentence_search(database, url, eligibility, progress) as engine:
            for report in checked(engine.proposals):
                yield replace(report, methods=[*report.methods, engine.method(report.searched)])

    return checked_with_engine(engine_url) if engine_url and options.search_engine else checked(None)


def _findings(matches: list[SourceAlignment], count: int, pending: int, narrowed: bool) -> Findings:
    if pending:
        return Findings(matches, max(count - pending, 0), coded("not_indexed", count=pending))
    if count <= 0 and narrowed:
        return Findings([], 0, coded("all_filtered_out"))
    if count <= 0:
        return Findings([], 0, coded("nothing_to_check"))
    return Findings(matches, count)
