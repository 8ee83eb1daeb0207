"""Checks documents against others that are given with them, with no corpus."""

from collections.abc import Iterable, Iterator

from simlib.align.aligner import SourceAlignment, align_all
from simlib.batching import batches
from simlib.check.drafts import Drafts, Findings, build_reports, select_passages
from simlib.check.method import ComparisonScope, Method
from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.document import Document, DocumentVersion, Problem
from simlib.errors import coded, join_messages
from simlib.language.terms import load_language
from simlib.order import sort_timestamp
from simlib.store.selection import is_named, require_unambiguous, source_names
from simlib.text.tokens import pack_texts, tokenize

SOURCES_PER_CALL = 256  # bounds the pairs that are in memory


def compare(
    items: Iterable[Document | Problem],
    others: Iterable[Document | Problem],
    methods: Iterable[type[Method]],
    options: CheckOptions,
) -> Iterator[Report]:
    """Return a report on each item against `others` alone."""
    options.require_no_corpus()
    language, ignored = load_language(), source_names(options.exclude_sources)
    sources: list[tuple[DocumentVersion, bytes]] = []
    unread = []
    for other in others:
        if isinstance(other, Problem):
            unread += [other.located] if other.lost else []
        elif len(tokenize([text := other.text.encode()], language.folding).tokens.hashes):
            sources.append((_as_version(other, len(sources)), text))
            unread += [coded("at", place=str(other.file), cause=other.gap)] if other.gap else []
    require_unambiguous(ignored, [source for source, _ in sources])
    missed = join_messages(*unread[:3]) or (None if sources else coded("other_has_no_words"))
    scope = ComparisonScope(options, ignored, language, sources)
    active = [ready for method in methods if (ready := method.for_comparison(scope))]

    def find_sources(drafts: Drafts) -> list[Findings]:
        findings = [Findings([], len(sources), missed) for _ in drafts.documents]
        for batch in batches(sources, lambda _: 1, SOURCES_PER_CALL):
            aligned = align_all(drafts.queries, pack_texts([text for _, text in batch]), language)
            for query, at, alignment in select_passages(aligned, active):
                source, text = batch[at]
                findings[query].matches.append(SourceAlignment(source, text, alignment, is_named(source, ignored)))
        return findings

    blank = Report(id="", collection=None, status="unchecked", scope="comparison")
    return build_reports(items, find_sources, blank, language, options, active)


def _as_version(document: Document, number: int) -> DocumentVersion:
    details = document.title, document.url, document.published, document.label, document.missing
    name, moment = (document.id, document.collection), sort_timestamp(document)
    return DocumentVersion(number, *name, 1, None, moment, *details, id_scope=document.id_scope)
