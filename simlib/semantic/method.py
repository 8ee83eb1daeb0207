"""Embeddings as a matching method: when it is on, and what a report says when it fails."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

from simlib.check.method import ComparisonScope, CorpusScope, Method
from simlib.check.results import MethodResult, reason_fields
from simlib.errors import SimlibError, coded

if TYPE_CHECKING:
    from simlib.check.drafts import Drafts, Findings
    from simlib.semantic.embedding import Draft


@dataclass
class Embeddings(Method):
    """Finds translations and deep rewording. After a failure, every report says that it did not search."""

    name = title = "embeddings"
    notes_when_off: ClassVar[Mapping[str, str]] = {
        "corpus": "Translations were not looked for. New checks look for them after `simlib semantic enable`.",
        "comparison": "Translations were not looked for. `simlib compare --semantic` looks for them.",
    }

    search: Callable[[Drafts, list[Findings]], tuple[list[Draft], int]] | None
    """Returns the drafts with all their matches, and how many stored documents are not embedded yet."""
    may_fail: bool = True
    """Whether a failure is only noted in the reports. If not, it is raised."""
    trouble: str = ""
    pending: int = 0

    @classmethod
    def for_corpus(cls, scope: CorpusScope) -> Self | None:
        from simlib.semantic.activation import scheme_for_check

        if not (scheme := scheme_for_check(scope.database, scope.options.semantic)):
            return None
        from simlib.semantic.search import SemanticSearch

        try:
            return cls(SemanticSearch(scope, scheme).search)
        except SimlibError as error:
            return cls(None, trouble=str(error))

    @classmethod
    def for_comparison(cls, scope: ComparisonScope) -> Self | None:
        """Return None if embeddings are off. A model that was asked for must work; the corpus's fails as in a check."""
        from simlib.semantic.activation import model_for_comparison
        from simlib.semantic.model import load_model
        from simlib.semantic.search import SemanticComparison

        if (name := model_for_comparison(scope.options.semantic)) is None:
            return None
        is_asked_for = scope.options.semantic is not None
        try:
            return cls(SemanticComparison(scope, load_model(name, download=is_asked_for)).search, may_fail=False)
        except SimlibError as error:
            if is_asked_for:
                raise
            return cls(None, trouble=str(error))

    def extend(self, drafts: Drafts, findings: list[Findings]) -> list[Findings]:
        if not self.search:
            return findings
        try:
            found, self.pending = self.search(drafts, findings)
        except SimlibError as error:
            if not self.may_fail:
                raise
            self.search, self.trouble = None, str(error)
            return findings
        return [replace(old, matches=list(new.matches.values())) for old, new in zip(findings, found, strict=True)]

    def result(self, findings: Findings) -> MethodResult:
        if not self.search:
            return MethodResult(self.name, "failed", 0, **reason_fields(coded("no_model", cause=self.trouble)))
        why = reason_fields(coded("not_embedded", count=self.pending) if self.pending else None)
        covered = max(findings.searched - self.pending, 0)
        return MethodResult(self.name, "partial" if self.pending else "used", covered, **why)
