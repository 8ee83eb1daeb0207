"""Finds the sources that say what a draft's open sentences say: in the corpus, or among given documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlib.batching import batches
from simlib.check.drafts import Drafts, Findings
from simlib.check.method import ComparisonScope, CorpusScope
from simlib.document import Document, DocumentVersion
from simlib.jit import Array
from simlib.progress import no_progress
from simlib.semantic import table
from simlib.semantic.embedding import Draft, embed_drafts, embed_texts
from simlib.semantic.embedding_index import EmbeddingIndex
from simlib.semantic.links import Side
from simlib.semantic.model import Model
from simlib.semantic.neighbours import MAX_DISTANCE
from simlib.semantic.sentences import EmbeddedText
from simlib.semantic.table import Scheme
from simlib.store import documents, texts

MAX_CATCH_UP = 10_000  # documents, which take up to half an hour on one core. More are not begun.
STRETCH, CANDIDATES = 4, 4  # For so many of a draft's sentences, so many documents are compared with it.
CLOSE_VOTE = 0.5  # of the best document's. The earliest with so much may be the original, so it is compared too.
CONTEXT = 12  # sentences on either side of those that are compared too: all of a long draft would be quadratic work
SOURCES_PER_READ = 256

Candidates = dict[int, dict[int, set[int]]]
"""For each source, the drafts to compare it with, and which of their sentences."""


class SemanticSearch:
    """Finds the stored sentences nearest to a draft's, and compares their documents with it in full.

    It serves one run of checks. Unless told not to, it first embeds what is pending.
    """

    def __init__(self, scope: CorpusScope, scheme: Scheme) -> None:
        self.scope, self.index = scope, EmbeddingIndex(scope.database, scheme)
        self._stored: dict[int, DocumentVersion] = {}
        with scope.database.reading():
            pending = self.index.pending()
        if scope.options.embed_first and pending <= MAX_CATCH_UP:
            self.index.catch_up(scope.progress)

    def search(self, drafts: Drafts, findings: list[Findings]) -> tuple[list[Draft], int]:
        """Return the drafts with all their matches, and how many stored documents are not embedded yet."""
        index, progress = self.index, self.scope.progress
        opened = embed_drafts(index.model, drafts, findings, index.folding, progress)
        with index.database.reading():
            index.confirm_scheme()
            index.neighbours.refresh(progress)
            self._stored, pending = {}, index.pending()
            self._compare(opened, self._candidates(drafts.documents, opened))
        return opened, pending

    def _candidates(self, given: list[Document], drafts: list[Draft]) -> Candidates:
        index, allows = self.index, self.scope.source_filter.allows
        embedded = [draft.side.embedded.vectors.any(axis=1) for draft in drafts]
        asked = [(number, at) for number, own in enumerate(embedded) for at in np.flatnonzero(own).tolist()]
        if not asked:
            return {}

        def allowed(rows: Array, numbers: Array) -> Array:
            self._stored |= documents.get_documents(index.database, list(set(numbers.tolist()) - self._stored.keys()))
            pairs = zip(rows.tolist(), numbers.tolist(), strict=True)
            return np.array([allows(given[asked[row][0]], self._stored[n]) for row, n in pairs], bool)

        nearness: dict[tuple[int, int], float] = {}
        vectors = np.array([drafts[number].side.embedded.vectors[at] for number, at in asked])
        for found in index.neighbours.nearest(vectors, allowed):
            for row, source, distance in zip(*(column.tolist() for column in found), strict=True):
                nearness[row, source] = max(nearness.get((row, source), 0), (MAX_DISTANCE - distance) ** 2)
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

    def _compare(self, drafts: Sequence[Draft], candidates: Candidates) -> None:
        for part in batches(sorted(candidates), lambda _: 1, SOURCES_PER_READ):
            found = table.read_embeddings(self.scope.database, part)
            for source, text in texts.read_texts(self.scope.database, {at: self._stored[at] for at in part}):
                side = Side(text.decode(), found[source.number])
                for number, among in candidates[source.number].items():
                    drafts[number].compare(source, text, side, self.scope.ignored, np.array(sorted(among)))


@dataclass
class SemanticComparison:
    """Compares each draft with each given source, with no index."""

    scope: ComparisonScope
    model: Model

    def search(self, drafts: Drafts, findings: list[Findings]) -> tuple[list[Draft], int]:
        """Return the drafts with all their matches, and 0, since no source waits to be embedded."""
        opened = embed_drafts(self.model, drafts, findings, self.scope.language.folding, no_progress)
        if asking := [draft for draft in opened if draft.side.embedded.vectors.any()]:
            for (source, text), sentences in zip(self.scope.sources, self._embedded_sources, strict=True):
                side = Side(text.decode(), sentences)
                for draft in asking:
                    draft.compare(source, text, side, self.scope.ignored)
        return opened, 0

    @cached_property
    def _embedded_sources(self) -> list[EmbeddedText]:
        return embed_texts(self.model, [text for _, text in self.scope.sources], self.scope.language.folding)
