"""The search engine as a matching method. It only proposes candidates, so a check is complete whatever it does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from simlib.check.method import ComparisonScope, CorpusScope, Method
from simlib.check.results import MethodResult, reason_fields
from simlib.errors import Message, SimlibError

if TYPE_CHECKING:
    from simlib.check.corpus_search import CorpusSearch
    from simlib.check.drafts import Findings
    from simlib.search.indices import Indices

MAX_CATCH_UP = 2000  # documents, which take a few seconds. More are left to `simlib publish`.


@dataclass
class SearchEngine(Method):
    """Asks the engine for each sentence that no source covers yet. After one failure, it is not asked again."""

    name, title = "search-engine", "search engine"
    is_essential = False
    note_on_trouble = "The search by fingerprints did not depend on it."

    scope: CorpusScope
    url: str
    indices: Indices | None = None
    trouble: str | None = None
    waiting: int = 0
    """How many stored documents the engine lacks."""

    @classmethod
    def for_corpus(cls, scope: CorpusScope) -> Self | None:
        return cls(scope, scope.elasticsearch_url) if scope.elasticsearch_url and scope.options.search_engine else None

    @classmethod
    def for_comparison(cls, scope: ComparisonScope) -> None:
        return None

    @contextmanager
    def connect(self) -> Iterator[None]:
        from simlib.search.generations import open_generations
        from simlib.search.publish import catch_up

        with ExitStack() as stack:
            try:
                generations = stack.enter_context(open_generations(self.scope.database, self.url))
                self.waiting = catch_up(generations, self.scope.progress, MAX_CATCH_UP)
                self.indices = generations.indices
                self.trouble = f"{self.waiting:,} stored documents wait for `simlib publish`" if self.waiting else None
            except SimlibError as error:
                self.trouble = str(error)
            yield

    def propose(self, search: CorpusSearch) -> None:
        from simlib.search.sentences import search_sentences

        ranges: dict[tuple[int, int], tuple[int, int]] = {}
        try:
            for hits, error in search_sentences(self.indices, search) if self.indices else ():
                self.trouble = f"it could not search for some sentences: {error}" if error else self.trouble
                for source, draft, first, last in hits:
                    ranges[source, draft] = ranges.get((source, draft), (first,))[0], last
        except SimlibError as failure:
            self.trouble, self.indices = str(failure), None
        search.add_candidates([(*pair, *tokens) for pair, tokens in ranges.items()])

    def result(self, findings: Findings) -> MethodResult:
        why = reason_fields(Message("engine_trouble", self.trouble) if self.trouble else None)
        if not self.indices:
            return MethodResult(self.name, "failed", 0, **why)
        covered = max(findings.searched - self.waiting, 0)
        return MethodResult(self.name, "partial" if self.trouble else "used", covered, **why)
