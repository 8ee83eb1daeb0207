"""Prepares the documents being checked, called drafts, and makes their reports.

`check` and `compare` differ only in how they find the matches.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from simlib.align.aligner import Alignment, SourceAlignment, align_all
from simlib.align.common_wording import CommonWording, find_crowds
from simlib.align.queries import Queries, build_queries
from simlib.batching import batches, count_characters
from simlib.check.method import WORD_METHODS, Method
from simlib.check.options import CheckOptions
from simlib.check.results import Report, reason_fields
from simlib.check.scoring import exclusion_code, score_report
from simlib.document import Document, Problem
from simlib.errors import Message, SimlibError, coded, join_messages
from simlib.fingerprint.keys import find_units
from simlib.fingerprint.shingles import prefix_sums
from simlib.jit import Array
from simlib.readers.inputs import read_inputs
from simlib.text import citations
from simlib.text.disguises import find_disguises
from simlib.text.terms import Language
from simlib.text.tokens import TokenBatch, Tokens, mask_numbers, pack_texts, tokenize

BATCH_CHARACTERS = 1 << 21  # checked together, so that they share reads of the index and of sources
_WORD_KINDS = {kind for method in WORD_METHODS for kind in method.word_kinds}


@dataclass(frozen=True)
class Drafts:
    documents: list[Document]
    batch: TokenBatch
    queries: Queries
    left_out: Array
    """For each token, why it is left out; see `scoring.exclusion_code`."""


@dataclass(frozen=True)
class Findings:
    """One draft's matches, and what was searched for them."""

    matches: list[SourceAlignment]
    searched: int
    missed: Message | None = None
    """What could not be searched; or, if nothing was, why."""


def build_reports(
    items: Iterable[Document | Problem],
    find_sources: Callable[[Drafts], list[Findings]],
    blank: Report,
    language: Language,
    options: CheckOptions,
    methods: Sequence[Method] = WORD_METHODS,
) -> Iterator[Report]:
    """Yield a report for every document and for everything unreadable, in the input's order."""
    templates = _read_templates(options)
    with ExitStack() as stack:
        for method in methods:
            stack.enter_context(method.connect())
        for batch in batches(items, count_characters, BATCH_CHARACTERS):
            drafts = prepare_drafts(
                [item for item in batch if isinstance(item, Document)], templates, language, options
            )
            findings = find_sources(drafts)
            for method in methods:
                findings = method.extend(drafts, findings)
            numbered, wording = enumerate(findings), CommonWording(language.folding)
            for item in batch:
                if isinstance(item, Document):
                    yield _build_report(drafts, *next(numbered), methods, blank, wording, options)
                elif item.lost:
                    yield _report_unread(item, methods, blank)


def select_passages(
    aligned: list[tuple[int, int, Alignment]], methods: Sequence[Method]
) -> list[tuple[int, int, Alignment]]:
    """Return the aligner's results with only the kinds of passage that these methods take."""
    kinds = {kind for method in methods for kind in method.word_kinds}
    if kinds == _WORD_KINDS:
        return aligned
    return [
        (query, source, alignment._replace(spans=spans))
        for query, source, alignment in aligned
        if (spans := [span for span in alignment.spans if span.kind in kinds])
    ]


def _read_templates(options: CheckOptions) -> list[bytes]:
    templates = []
    for item in read_inputs(options.templates):
        if isinstance(item, Document):
            templates.append(item.text.encode())
        elif item.unread:
            raise SimlibError(coded("bad_template", cause=item.located))
    return templates


def prepare_drafts(
    documents: list[Document], templates: list[bytes], language: Language, options: CheckOptions
) -> Drafts:
    """Tokenize the documents, and mark the tokens that the options leave out."""
    batch = tokenize([document.text.encode() for document in documents], language.folding)
    figures = mask_numbers([document.text for document in documents], batch, language.folding)
    left_out, quoted = np.zeros(len(figures), np.uint8), _within(documents, batch, citations.find_quotations)
    if templates:
        whole = build_queries(batch, figures, left_out > 0, quoted, language.table)
        _leave_out_templates(batch, whole, templates, language, left_out)
    if "quotations" in options.exclude:
        left_out[quoted] = exclusion_code("quotation")
    if "references" in options.exclude:
        left_out[_within(documents, batch, citations.find_references)] = exclusion_code("references")
    return Drafts(documents, batch, build_queries(batch, figures, left_out > 0, quoted, language.table), left_out)


def _within(documents: list[Document], batch: TokenBatch, find: Callable[[str], Iterable[tuple[int, int]]]) -> Array:
    """Return for each token whether it starts in one of the ranges that `find` gives for its text."""
    inside = np.zeros(len(batch.tokens.starts), np.bool_)
    for document, (offset, end) in zip(documents, pairwise(batch.bounds.tolist()), strict=True):
        if ranges := list(find(document.text)):
            starts = batch.tokens.starts[offset:end]
            for first, last in starts.searchsorted(np.array(ranges, starts.dtype)).tolist():
                inside[offset + first : offset + last] = True
    return inside


def _leave_out_templates(
    batch: TokenBatch, queries: Queries, templates: list[bytes], language: Language, left_out: Array
) -> None:
    """Mark the passages of a template, and its headings and short sentences where they stand alone."""
    for query, _, alignment in align_all(queries, pack_texts(templates), language):
        for span in (span for span in alignment.spans if span.kind != "paraphrased"):  # That may be the answer.
            left_out[batch.bounds[query] + span.first : batch.bounds[query] + span.last] = exclusion_code("template")
    wording = tokenize(templates, language.folding)
    known = {unit for number in range(len(templates)) for unit, _, _ in _units(wording.of(number))}
    for number, offset in enumerate(batch.bounds[:-1]):
        for unit, first, last in _units(batch.of(number)):
            if unit in known:
                left_out[offset + first : offset + last] = exclusion_code("template")


def _units(tokens: Tokens) -> Sequence[tuple[bytes, int, int]]:
    ranges = find_units(tokens, prefix_sums(tokens)).tolist()
    return [(tokens.hashes[first:last].tobytes(), first, last) for first, last in ranges]


def _report_unread(item: Problem, methods: Sequence[Method], blank: Report) -> Report:
    # The trouble of a method that is not essential is told nowhere but in `methods`, so every report lists it.
    results = [method.result(Findings([], 0)) for method in methods if not method.is_essential]
    name = item.file if item.id is None else item.id
    return replace(blank, id=name, collection=item.collection, methods=results, **reason_fields(item.located))


def _build_report(
    drafts: Drafts,
    number: int,
    findings: Findings,
    methods: Sequence[Method],
    blank: Report,
    wording: CommonWording,
    options: CheckOptions,
) -> Report:
    document, tokens = drafts.documents[number], drafts.batch.of(number)
    results = [method.result(findings) for method in methods]
    unsearched = (result.why for method, result in zip(methods, results, strict=True) if method.is_essential)
    missed = join_messages(document.gap, findings.missed, *(why for why in unsearched if why != findings.missed))
    report = replace(
        blank,
        id=document.id,
        collection=document.collection,
        title=document.title,
        text=document.text,
        searched=findings.searched,
        methods=results,
        flags=find_disguises(document.text, wording.folding),
        **reason_fields(missed),
    )
    if not len(tokens.hashes):
        return replace(report, **reason_fields(coded("no_words")))
    if not findings.searched:
        return report
    size, holders = len(tokens.hashes), options.common_holders
    return score_report(
        replace(report, status="partial" if missed else "checked"),
        tokens,
        drafts.left_out[drafts.batch.bounds[number] : drafts.batch.bounds[number + 1]],
        findings.matches,
        wording.tokens(size, find_crowds(size, findings.matches, holders), holders),
        min_words=options.min_words,
        without_boilerplate="boilerplate" in options.exclude,
        source_texts=options.source_texts,
    )
