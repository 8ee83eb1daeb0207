"""Further candidates for a check: the engine's highlighted hits for each sentence that no source covers yet.

They only add to what the fingerprints propose, so the check is complete whatever the engine does.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from simlib.batching import batches
from simlib.check.candidates import CONTEXT
from simlib.check.drafts import Drafts
from simlib.check.results import MethodResult, because
from simlib.check.source_filter import SourceFilter
from simlib.errors import Message, SimlibError
from simlib.identity import is_anonymous, site_of
from simlib.jit import Array
from simlib.progress import Progress
from simlib.search import queries
from simlib.search.client import lines_of, reason_of
from simlib.search.generations import generations_in
from simlib.search.indices import Indices
from simlib.search.publish import catch_up
from simlib.store.database import Database
from simlib.store.documents import name_key
from simlib.text.tokens import SENTENCE, Tokens
from simlib.text.units import unit_bounds

SHORTEST, LONGEST = 8, 60  # tokens in a query. A shorter sentence joins the next, and a longer one is cut.
LONGEST_CHARACTERS = 1000  # which keeps a query below the engine's limit on clauses, whatever lies between its tokens
SENTENCES_PER_CALL = 100
CALL_S = 30
MOST_TO_CATCH_UP = 2000  # documents, which take a few seconds. More are left to `simlib publish`.
_ANSWER = "filter_path=responses.status,responses.error,responses.hits.hits._id,responses.hits.hits.highlight"


@dataclass
class SentenceSearch:
    """The engine's part in one run of checks. After one failure, it is not asked again."""

    eligibility: SourceFilter
    indices: Indices | None
    trouble: str | None = None
    waiting: int = 0
    """How many stored documents the engine lacks."""

    def method(self, searched: int) -> MethodResult:
        why = because(Message("engine_trouble", self.trouble) if self.trouble else None)
        if not self.indices:
            return MethodResult("search-engine", "failed", 0, **why)
        return MethodResult(
            "search-engine", "partial" if self.trouble else "used", max(searched - self.waiting, 0), **why
        )

    def proposals(self, drafts: Drafts, covered: Callable[[int], Array]) -> Array:
        """Rows of (document, draft, first token, last token), one for each pair."""
        ranges: dict[tuple[int, int], tuple[int, int]] = {}
        try:
            for pair, first, last in self._hits(self.indices, drafts, covered) if self.indices else ():
                ranges[pair] = ranges.get(pair, (first - CONTEXT,))[0], last + CONTEXT
        except SimlibError as error:
            self.trouble, self.indices = str(error), None
        return np.array([(*pair, *tokens) for pair, tokens in ranges.items()], np.int64).reshape(-1, 4)

    def _hits(
        self, indices: Indices, drafts: Drafts, covered: Callable[[int], Array]
    ) -> Iterator[tuple[tuple[int, int], int, int]]:
        path = f"/{indices.alias('documents')}/_msearch?{_ANSWER}"
        for call in batches(self._queries(drafts, covered), lambda _: 1, SENTENCES_PER_CALL):
            lines = lines_of(line for query, *_ in call for line in (queries.WHOLE, query))
            answers = indices.server.send_lines(path, lines, CALL_S)["responses"]
            errors = [reason_of(answer["error"]) for answer in answers if "error" in answer]
            if len(errors) == len(answers):
                raise SimlibError(f"{indices.server.location} could not search: {errors[0]}")
            if errors:
                self.trouble = f"it could not search for some sentences: {errors[0]}"
            for (_, draft, first, last), answer in zip(call, answers, strict=True):
                hits = answer.get("hits", {}).get("hits", [])
                yield from (((int(hit["_id"]), draft), first, last) for hit in hits if "highlight" in hit)

    def _queries(
        self, drafts: Drafts, covered: Callable[[int], Array]
    ) -> Iterator[tuple[queries.Query, int, int, int]]:
        rules = self.eligibility
        for number, draft in enumerate(drafts.documents):
            sites = [*rules.sites, *filter(None, [site_of(draft.url) if rules.own_site else None])]
            own = 0 if is_anonymous(draft) else name_key(draft.collection, draft.id, draft.id_scope)
            filters = queries.eligible(rules.before, rules.category, sites, own)
            tokens, (start, end) = drafts.batch.of(number), drafts.batch.bounds[number : number + 2]
            is_open = ~(covered(number) | drafts.queries.blocked[start:end])
            for first, last in _sentences(tokens):
                if is_open[first:last].sum() >= SHORTEST:
                    text = draft.text[tokens.starts[first] : tokens.ends[last - 1]][:LONGEST_CHARACTERS]
                    yield queries.like_sentence(text, filters), number, first, last


@contextmanager
def sentence_search(
    database: Database, url: str, eligibility: SourceFilter, progress: Progress
) -> Iterator[SentenceSearch]:
    with ExitStack() as stack:
        try:
            generations = stack.enter_context(generations_in(database, url))
            waiting = catch_up(generations, progress, MOST_TO_CATCH_UP)
        except SimlibError as error:
            search = SentenceSearch(eligibility, None, str(error))
        else:
            behind = f"{waiting:,} stored documents wait for `simlib publish`" if waiting else None
            search = SentenceSearch(eligibility, generations.indices, behind, waiting)
        yield search


def _sentences(tokens: Tokens) -> Iterator[tuple[int, int]]:
    first, length = 0, len(tokens.hashes)
    for last in unit_bounds(tokens, SENTENCE).tolist():
        if last - first >= SHORTEST and (last == length or length - last >= SHORTEST):
            parts = -((first - last) // LONGEST)
            yield from pairwise(first + (last - first) * part // parts for part in range(parts + 1))
            first = last
