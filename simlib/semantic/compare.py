"""Compares each draft with each source by embeddings, with no index."""

from dataclasses import dataclass
from functools import cached_property

from simlib.check.drafts import Drafts, Findings
from simlib.check.method import ComparisonScope
from simlib.progress import no_progress
from simlib.semantic.embedding import Draft, embed_drafts, embed_texts
from simlib.semantic.links import Side
from simlib.semantic.model import Model
from simlib.semantic.sentences import Embedded


@dataclass
class SemanticComparison:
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
    def _embedded_sources(self) -> list[Embedded]:
        return embed_texts(self.model, [text for _, text in self.scope.sources], self.scope.language.folding)
