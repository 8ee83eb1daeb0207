"""The part of embeddings in a check: open sentences → nearest stored ones → their documents, compared in full."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from simlib.batching import batches
from simlib.check.drafts import Drafts, Findings
from simlib.check.results import MethodResult, because
from simlib.check.source_filter import SourceFilter
from simlib.document import Document, DocumentVersion
from simlib.errors import SimlibError, coded
from simlib.jit import Array
from simlib.progress import Progress
from simlib.semantic import table
from simlib.semantic.activation import scheme_in
from simlib.semantic.embedding import Draft, embedded_drafts
from simlib.semantic.embedding_index import EmbeddingIndex
from simlib.semantic.links import Side
from simlib.semantic.model import model_named
from simlib.semantic.neighbours import FARTHEST
from simlib.store import documents, texts
from simlib.store.database import Database

MOST_TO_CATCH_UP = 10_000  # documents, which take up to half an hour on one core. More are not begun.
STRETCH, CANDIDATES = 4, 4  # For so many of a draft's sentences, so many documents are compared with it.
CLOSE_VOTE = 0.5  # of the best document's. The earliest with so much may be the original, so it is compared too.
CONTEXT = 12  # sentences on either side of those that are compared too: all of a long draft would be quadratic work
SOURCES_PER_READ = 256
USED = MethodResult("embeddings", "used", 0)

Candidates = dict[int, dict[int, set[int]]]
"""For each source, the drafts to compare it with, and which of their sentences."""


@dataclass
class SemanticSearch:
    """One run of checks. After a failure, every report says that embeddings did not search."""

    eligibility: SourceFilter
    ignored: set[str]
    progress: Progress
    index: EmbeddingIndex | None = None
    trouble: str | None = None
    _stored: dict[int, DocumentVersion] = field(default_factory=dict)

    def extended(self, drafts: Drafts, findings: list[Findings]) -> list[Findings]:
        if self.index:
            try:
                return self._extended(self.index, drafts, findings)
            except SimlibError as error:
                self.index, self.trouble = None, str(error)
        return failed(findings, self.trouble)

    def _extended(self, index: EmbeddingIndex, drafts: Drafts, findings: list[Findings]) -> list[Findings]:
        opened = embedded_drafts(index.model, drafts, [each.matches for each in findings], index.folding, self.progress)
        with index.database.reading():
            index.confirm_scheme()
            index.neighbours.refresh(self.progress)
            self._stored, pending = {}, index.pending()
            self._compare(index.database, opened, self._candidates(index, drafts.documents, opened))
        why = coded("not_embedded", count=pending)
        method = MethodResult("embeddings", "partial", 0, **because(why)) if pending else USED
        return completed(findings, opened, method, pending)

    def _candidates(self, index: EmbeddingIndex, given: list[Document], drafts: list[Draft]) -> Candidates:
        asked = [
            (number, at)
            for number, draft in enumerate(drafts)
            for at in np.flatnonzero(draft.side.embedded.vectors.any(axis=1)).tolist()
        ]
        if not asked:
            return {}

        def allowed(rows: Array, numbers: Array) -> Array:
            self._stored |= documents.get_documents(index.database, list(set(numbers.tolist()) - self._stored.keys()))
            pairs = zip(rows.tolist(), numbers.tolist(), strict=True)
            return np.array([self.eligibility.allows(given[asked[row][0]], self._stored[n]) for row, n in pairs], bool)

        nearness: dict[tuple[int, int], float] = {}
        vectors = np.array([drafts[number].side.embedded.vectors[at] for number, at in asked])
        for found in index.neighbours.nearest(vectors, allowed):
            for row, source, distance in zip(*(column.tolist() for column in found), strict=True):
                nearness[row, source] = max(nearness.get((row, source), 0), (FARTHEST - distance) ** 2)
        votes = defaultdict[tuple[int, int], dict[int, float]](dict)
        for (row, source), vote in nearness.items():
            stretch = votes[asked[row][0], asked[row][1] // STRETCH]
            stretch[source] = stretch.get(source, 0) + vote
        candidates: Candidates = defaultdict(lambda: defaultdict(set))
        for (number, place), stretch in votes.items():
            around = range(max(place * STRETCH - CONTEXT, 0), (place + 1) * STRETCH + CONTEXT)
            ranked = sorted(stretch, key=lambda at: (-stretch[at], self._stored[at].moment, at))
            close = (at for at in ranked if stretch[at] >= CLOSE_VOTE * stretch[ranked[0]])
            for source in {*ranked[:CANDIDATES], min(close, key=lambda at: self._stored[at].moment)}:
                candidates[source][number].update(around)
        return candidates

    def _compare(self, database: Database, drafts: Sequence[Draft], candidates: Candidates) -> None:
        for part in batches(sorted(candidates), lambda _: 1, SOURCES_PER_READ):
            found = table.of_documents(database, part)
            for source, text in texts.read_texts(database, {number: self._stored[number] for number in part}):
                side = Side(text.decode(), found[source.number])
                for number, among in candidates[source.number].items():
                    drafts[number].compare(source, text, side, self.ignored, np.array(sorted(among)))


def semantic_search(
    database: Database,
    wanted: bool | str | None,
    eligibility: SourceFilter,
    ignored: set[str],
    progress: Progress,
    embed_first: bool,
) -> SemanticSearch | None:
    """None if embeddings are off."""
    if wanted is False:
        return None
    if not (scheme := scheme_in(database)):
        if wanted is None:
            return None
        raise SimlibError("this corpus has no embeddings; turn them on with `simlib semantic enable`")
    if isinstance(wanted, str) and model_named(wanted, download=False).digest != scheme.digest:
        raise SimlibError(f"this corpus is embedded by {scheme.model}; `simlib semantic enable --model` changes that")
    try:
        index = EmbeddingIndex(database, scheme)
        with database.reading():
            pending = index.pending()
        if embed_first and pending <= MOST_TO_CATCH_UP:
            index.catch_up(progress)
    except SimlibError as error:
        return SemanticSearch(eligibility, ignored, progress, trouble=str(error))
    return SemanticSearch(eligibility, ignored, progress, index)


def completed(
    findings: list[Findings], drafts: list[Draft], method: MethodResult = USED, pending: int = 0
) -> list[Findings]:
    return [
        replace(
            each,
            matches=list(draft.matches.values()),
            further=(structs.replace(method, covered=max(each.searched - pending, 0)),),
        )
        for each, draft in zip(findings, drafts, strict=True)
    ]


def failed(findings: list[Findings], trouble: str | None) -> list[Findings]:
    method = MethodResult("embeddings", "failed", 0, **because(coded("no_model", cause=str(trouble))))
    return [replace(each, further=(method,)) for each in findings]
