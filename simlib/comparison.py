"""Compares documents with no stored corpus: one against others, or a set of submissions against each other."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace as with_options
from typing import Unpack

from msgspec.structs import replace

from simlib.check import compare as comparing
from simlib.check.options import CheckKeywords, CheckOptions, split_options
from simlib.check.pair_results import Compared, Submission
from simlib.check.pairs import Sharing, find_sharing, rank_pairs
from simlib.check.results import Report, reason_fields
from simlib.corpus import Corpus, require_one
from simlib.document import Document, Problem, format_location
from simlib.errors import coded
from simlib.language.folding import local_folding
from simlib.methods import METHODS
from simlib.progress import Progress, no_progress
from simlib.readers.inputs import Input, Inputs, read_inputs
from simlib.semantic.activation import model_for_comparison
from simlib.store.selection import is_named, source_names
from simlib.text.tokens import tokenize

MIN_COMMON_HOLDERS = 4  # however small the set: three or four friends may well copy together
SCRATCH = "submissions"


def compare(a: Input, b: Inputs, **options: Unpack[CheckKeywords]) -> Report:
    """Return the report on `a` against `b` alone. `CheckOptions` and `ReadOptions` describe the options."""
    reading, checking = split_options(options)
    reports = compare_documents(read_inputs(a, reading), read_inputs(b, reading, every_file=True), checking)
    return require_one(reports, "one call for each, or compare_all to pair them with one another")


def compare_all(given: Inputs, *, progress: Progress = no_progress, **options: Unpack[CheckKeywords]) -> Compared:
    """Return the pairs of documents that share text. `options` are those of `compare`."""
    reading, checking = split_options(options)
    return compare_submissions(read_inputs(given, reading, progress, every_file=True), checking, progress)


def compare_documents(
    items: Iterable[Document | Problem], others: Iterable[Document | Problem], options: CheckOptions
) -> Iterator[Report]:
    """Yield a report on each item against `others` alone."""
    return comparing.compare(items, others, METHODS, options)


def compare_submissions(items: Iterable[Document | Problem], options: CheckOptions, progress: Progress) -> Compared:
    """Return the pairs that share text. Each item is checked against a scratch corpus of all, not pair by pair."""
    options.require_no_corpus()
    templates = {item.id for item in read_inputs(options.templates) if item.line is None}  # often in the same folder
    entered = [item for item in items if item.id not in templates and (isinstance(item, Document) or item.lost)]
    documents = {number: item for number, item in enumerate(entered) if isinstance(item, Document)}
    names = source_names(options.exclude_sources)
    ignored = {number for number, each in documents.items() if is_named(each, names)}
    reports: dict[int, Report] = {}
    sharings: dict[int, Sharing] = {}
    for report in _check_each(documents, with_options(options, exclude_sources=ignored, source_texts=False), progress):
        number = int(report.id)
        tokens = tokenize([report.text.encode()], local_folding()).tokens
        sharings[number] = find_sharing(replace(report, sources=[]) if number in ignored else report, tokens)
        reports[number] = replace(report, sources=[], order_uncertain=False)
        progress("Comparing", len(reports), len(documents))
    submissions = [
        Submission(name, _own_report(item, reports.get(number)))
        for number, (item, name) in enumerate(zip(entered, _names(entered), strict=True))
    ]
    return Compared(rank_pairs(submissions, sharings), submissions)


def _check_each(documents: dict[int, Document], options: CheckOptions, progress: Progress) -> Iterator[Report]:
    """Yield reports named by number: rows with one id would be versions of a document, and not each other's source."""
    numbered = [
        Document(n, d.text, SCRATCH, missing=d.missing, why_missing=d.why_missing) for n, d in documents.items()
    ]
    if len(numbered) < 2:
        return
    with Corpus.open("sqlite:///:memory:") as corpus:
        # No one was first. With the longest as the earliest holder, a question is not taken for a short answer's own.
        corpus.ingest(sorted(numbered, key=lambda each: -len(each.text)), progress=progress)
        if model := model_for_comparison(options.semantic):
            corpus.enable_semantic(model, progress)
        holders = min(options.common_holders, max(MIN_COMMON_HOLDERS, len(numbered) // 2))
        checking = with_options(options, semantic=None, common_holders=holders)
        yield from corpus.check_all(numbered, progress=progress, **vars(checking))


def _own_report(item: Document | Problem, found: Report | None) -> Report:
    report = found or Report(id="", collection=None, status="unchecked", **reason_fields(coded("alone")))
    report = replace(report, id=item.file if item.id is None else item.id, collection=item.collection)
    if isinstance(item, Problem):
        return replace(report, scope="comparison", **reason_fields(item.message))
    return replace(report, scope="comparison", title=item.title)


def _names(items: list[Document | Problem]) -> list[str]:
    """A file goes by its path within the folder, and a row by its id, or else by where it stands."""
    start = os.path.commonprefix([item.file or "" for item in items])  # noqa: RUF071 - they need not be paths.
    folder = start.rpartition(os.sep)[0] + os.sep
    places = [format_location((item.file or "rows").removeprefix(folder), item.line) for item in items]
    names = [where if _is_unnamed(item) else str(item.id) for item, where in zip(items, places, strict=True)]
    for details in (places, [f"#{number}" for number in range(len(items))]):
        counts = Counter(names)
        names = [f"{name} ({more})" if counts[name] > 1 else name for name, more in zip(names, details, strict=True)]
    return names


def _is_unnamed(item: Document | Problem) -> bool:
    if isinstance(item, Document):
        return item.is_file or not item.has_own_id
    return item.id is None or item.line is None
