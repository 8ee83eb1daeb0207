"""Lists and marks the stored matches, with the text that they cite, and makes a stored document's report."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import get_args

import numpy as np
from msgspec.structs import replace

from simlib.align import aligner
from simlib.align.aligner import Alignment, Span
from simlib.align.kinds import PASSAGE_KINDS
from simlib.check.drafts import Drafts, Findings, build_reports
from simlib.check.options import CheckOptions
from simlib.check.results import Passage, Report
from simlib.check.source_filter import parse_timestamp
from simlib.document import Document, DocumentVersion
from simlib.errors import SimlibError, coded
from simlib.identity import site_name
from simlib.language.terms import load_language
from simlib.matches import table
from simlib.matches.results import Match, MatchedDocument, Review, ReviewFilter
from simlib.matches.table import MatchRow
from simlib.order import certainly_precedes
from simlib.store import documents, texts
from simlib.store.database import Database
from simlib.store.selection import resolve_collection
from simlib.store.work_queue import count_pending
from simlib.text.tokens import Tokens, pack_texts
from simlib.timestamps import to_iso

ROWS_PER_READ = 200
MAX_NUMBER = 1 << 62  # above any number, and within what a database takes


def get_matches(database: Database, numbers: list[int]) -> list[Match]:
    """Return the matches in which these documents are the copy. Call it in a transaction."""
    return load_matches(database, table.get_rows(database, numbers))


def list_matches(
    database: Database,
    since: str | date | None,
    collection: str | None,
    min_score: float,
    limit: int | None,
    shown: ReviewFilter = "open",
) -> Iterator[Match]:
    """Yield the matches, newest first. No transaction stays open between them."""
    return (match for _, match in list_with_cursors(database, since, collection, min_score, limit, shown))


def list_with_cursors(
    database: Database,
    since: str | date | None,
    collection: str | None,
    min_score: float,
    limit: int | None,
    shown: ReviewFilter,
    after: Sequence[int] = (MAX_NUMBER, 0, 0),
) -> Iterator[tuple[Sequence[int], Match]]:
    """Yield the matches, each with the cursor that `after` takes to go on from it."""
    _require_review(shown, get_args(ReviewFilter))
    with database.reading():
        name = collection and resolve_collection(documents.count_by_collection(database), collection)
    wanted = {
        "since": 0 if since is None else parse_timestamp(since, "--since"),
        "collection": None if name is None else documents.collection_key(name),
        "min_score": min_score,
        "shown": shown,
    }
    left = MAX_NUMBER if limit is None else limit
    while left > 0:
        before = dict(zip(("round", "copy", "source"), after, strict=True))
        with database.reading():
            rows = table.decode_rows(database.run("matches_before", limit=min(left, ROWS_PER_READ), **before, **wanted))
            found = load_matches(database, rows)
        if not rows:
            return
        places = [(row.round, row.copy, row.source) for row in rows]
        yield from zip(places, found, strict=True)
        left, after = left - len(rows), places[-1]


def mark(database: Database, copy: int, source: int, review: Review) -> Match:
    """Give the match of two documents, by their numbers, a person's mark."""
    _require_review(review, get_args(Review))
    with database.writing():
        if not (0 < copy < MAX_NUMBER and 0 < source < MAX_NUMBER and table.mark(database, copy, source, review)):
            raise SimlibError(f"there is no match {copy}:{source}; it may have been revised", "no_match")
        return load_matches(database, [row for row in table.get_rows(database, [copy]) if row.source == source])[0]


def load_matches(database: Database, rows: Sequence[MatchRow]) -> list[Match]:
    cited = {stored.number: (stored, text.decode()) for stored, text in _read_cited(database, rows, []).values()}
    found, reviews = [], table.get_reviews(database, sorted({row.copy for row in rows}))
    for row in rows:
        (copy, text), (source, source_text) = cited[row.copy], cited[row.source]
        passages = [
            Passage(kind, start, end, text[start:end], first, last, source_text[first:last], boilerplate=False)
            for kind, start, end, first, last in row.passages
        ]
        uncertain = _is_uncertain(row, copy, source)
        facts = to_iso(row.found), row.score, row.words, uncertain, passages
        found.append(Match(_describe(copy), _describe(source), *facts, reviews.get(row[:2], "unreviewed")))
    return found


def build_report(database: Database, number: int) -> Report:
    """Return a stored document's report, with the sources of its matches."""
    with database.reading():
        numbers = [number] if 0 < number < MAX_NUMBER else []  # The database would refuse a larger one.
        rows = table.get_rows(database, numbers)
        cited, others = _read_cited(database, rows, numbers), sum(documents.count_by_collection(database).values()) - 1
        is_matched = any(seen for _, seen, _, _ in database.run("matched", numbers=numbers))
        waiting = count_pending(database, "matches")
    if number not in cited:
        raise no_document(number)
    stored, text = cited[number]

    def search(drafts: Drafts) -> list[Findings]:
        if not is_matched or not others:
            return [Findings([], 0, coded("not_matched"))]
        # The store keeps passages, and not the exact runs within them, by which whole sentences are counted.
        aligned = aligner.align_all(drafts.queries, pack_texts([cited[row.source][1] for row in rows]), load_language())
        runs, tokens = {at: alignment.runs for _, at, alignment in aligned}, drafts.batch.of(0)
        alignments = (Alignment(_spans(tokens, row), runs.get(at, [])) for at, row in enumerate(rows))
        found = [
            aligner.SourceAlignment(*cited[row.source], each, False) for row, each in zip(rows, alignments, strict=True)
        ]
        return [Findings(found, others, coded("not_all_matched", count=waiting) if waiting else None)]

    why = stored.why_missing
    document = Document(
        stored.id, text.decode(), stored.collection, stored.title, missing=stored.missing, why_missing=why
    )
    blank = Report(id="", collection=None, status="unchecked")
    [report] = build_reports([document], search, blank, load_language(), CheckOptions(source_texts=True))
    uncertain = any(_is_uncertain(row, stored, cited[row.source][0]) for row in rows)
    return replace(report, order_uncertain=uncertain)


def no_document(number: int) -> SimlibError:
    return SimlibError(f"no stored document has the number {number}; it may have been deleted", "no_document")


def _require_review(given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise SimlibError(f"the review is one of {', '.join(known)}, not {given!r}")


def _is_uncertain(row: MatchRow, copy: DocumentVersion, source: DocumentVersion) -> bool:
    return bool(row.is_disputed) or not certainly_precedes(source, copy)


def _read_cited(
    database: Database, rows: Sequence[MatchRow], more: list[int]
) -> dict[int, tuple[DocumentVersion, bytes]]:
    stored = documents.get_documents(database, sorted({*more, *(number for row in rows for number in row[:2])}))
    return {document.number: (document, text) for document, text in texts.read_texts(database, stored)}


def _spans(tokens: Tokens, row: MatchRow) -> list[Span]:
    spans = []
    for kind, start, end, source_start, source_end in row.passages:
        first, last = tokens.starts.searchsorted(np.array([start, end], tokens.starts.dtype)).tolist()
        spans.append(Span(first, last, source_start, source_end, PASSAGE_KINDS.index(kind)))
    return spans


def _describe(stored: DocumentVersion) -> MatchedDocument:
    s, site = stored, site_name(stored.url)
    return MatchedDocument(
        s.number,
        s.id,
        s.collection,
        s.version,
        s.title,
        s.url,
        site,
        s.published,
        s.first_seen_date,
        s.category,
        id_scope=s.id_scope,
    )
