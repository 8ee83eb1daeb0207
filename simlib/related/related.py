"""Finds the stored documents on the same subject: keys propose them, and their full vectors rank them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from simlib.batching import batches
from simlib.check.options import CheckOptions
from simlib.check.results import reason_fields
from simlib.check.source_filter import SourceFilter
from simlib.document import Document, DocumentVersion, Problem
from simlib.errors import SimlibError, coded, join_messages
from simlib.jit import Array
from simlib.progress import Progress
from simlib.related.candidates import Candidates, max_candidates
from simlib.related.explanation import AnalysedText, Query
from simlib.related.keys import QUERY_WORDS, level_keys, make_query_keys
from simlib.related.keyword_index import KeywordIndex, Rows, map_chunks
from simlib.related.keywords import Keywords, match_levels
from simlib.related.results import LEVELS, LIMIT, Related, Relative
from simlib.related.vectors import Vectors, cosines, count_terms, tf_idf, top_terms
from simlib.store import texts
from simlib.text.bags import ABSENT
from simlib.text.words import split_words

BATCH_CHARACTERS = 1 << 22  # asked together, so that a candidate's text is cut once for all of them
CANDIDATE_CHARACTERS = 8  # what each of a query's candidates is taken to weigh, which bounds a batch of tiny queries
DIGITS = 4  # of a score


@dataclass(frozen=True)
class RelatedOptions:
    level: int | None = None
    """Give only documents that have, or have a paragraph with, the same first `level` keywords or more."""
    limit: int = LIMIT
    category: str | None = None

    def __post_init__(self) -> None:
        if self.level is not None and self.level not in range(1, LEVELS + 1):
            raise SimlibError(f"the level is a number of keywords from 1 to {LEVELS}, not {self.level!r}")
        if not isinstance(self.limit, int) or self.limit < 1:
            raise SimlibError(f"the limit is a number of documents, 1 or more, not {self.limit!r}")


def find_related(
    index: KeywordIndex, items: Iterable[Document | Problem], options: RelatedOptions, progress: Progress
) -> Iterator[Related]:
    """Yield a result for every document and for everything unreadable, in the input's order."""
    source_filter = SourceFilter.of(CheckOptions(category=options.category), index.database, progress)
    index.catch_up(progress)
    overhead = CANDIDATE_CHARACTERS * max_candidates(options.limit)
    for batch in batches(items, lambda item: overhead + len(getattr(item, "text", "")), BATCH_CHARACTERS):
        documents = [item for item in batch if isinstance(item, Document)]
        with index.database.reading():
            answers = iter(_Search(index, documents, options, source_filter).answers())
        for item in batch:
            if isinstance(item, Document):
                yield next(answers)
            elif item.lost:
                id = item.file if item.id is None else item.id
                yield Related(id=id, collection=item.collection, **reason_fields(item.located))


class _Search:
    """One batch of documents against one moment of the corpus."""

    def __init__(
        self, index: KeywordIndex, documents: list[Document], options: RelatedOptions, source_filter: SourceFilter
    ) -> None:
        self.index, self.documents, self.options = index, documents, options
        self.source_filter, self.frequencies = source_filter, index.frequencies()
        self.candidates = Candidates(index.database, index.segments(), options.limit, source_filter.narrows)
        self.keywords = index.find_keywords([document.text.encode() for document in documents])
        self.vectors = Vectors(self.keywords.terms, tf_idf(self.keywords.terms, self.frequencies))
        self.queries = [
            Query(AnalysedText(document.text, self.keywords, self.vectors.weights, at), index.folding)
            for at, document in enumerate(documents)
        ]

    def answers(self) -> list[Related]:
        counts, pending = self.source_filter.counts(self.index.database, self.documents), self.index.pending()
        answers = [self._start_result(at, count, pending) for at, count in enumerate(counts)]
        pairs = self._propose([at for at, answer in enumerate(answers) if answer.status != "unchecked"])
        relatives = self._explain(self._rank(pairs))
        return [replace(answer, related=relatives[at]) for at, answer in enumerate(answers)]

    def _start_result(self, at: int, count: int, pending: int) -> Related:
        """Return a result without its related documents. What can't be searched for, or in, says why."""
        document, keywords, level = self.documents[at], self.queries[at].keywords(), self.options.level or 1
        answer = Related(id=document.id, collection=document.collection, title=document.title, keywords=keywords)
        if not keywords:
            return replace(answer, **reason_fields(coded("no_keywords")))
        if len(keywords) < level:
            return replace(answer, **reason_fields(coded("few_keywords", level=level, count=len(keywords))))
        if count <= 0:
            category = self.source_filter.category
            why = coded("empty_category", category=category) if category else coded("nothing_to_relate")
            return replace(answer, **reason_fields(why))
        missed = join_messages(document.gap, coded("not_indexed", count=pending) if pending else None)
        status = "partial" if missed else "checked"
        return replace(answer, status=status, searched=max(count - pending, 0), **reason_fields(missed))

    def _propose(self, queries: list[int]) -> Array:
        """Return rows of (query, candidate), in order of query."""
        (terms, weights), level, pairs = self.vectors, self.options.level, []
        heavy = top_terms(terms, weights, QUERY_WORDS)
        for at in queries:
            words, keys = heavy[at][heavy[at] != ABSENT], self.keywords.unit_keys(at)
            query_keys = make_query_keys(terms.hashes[words], weights[words], keys[0])
            required = level_keys(keys[:, level - 1 :]) if level else None
            allows = partial(self.source_filter.allows, self.documents[at])
            pairs += [(at, number) for number in self.candidates.best(query_keys, required, allows)]
        return np.array(pairs, np.int64).reshape(-1, 2)

    def _rank(self, pairs: Array) -> list[tuple[int, int, float]]:
        """Return each query's best candidates, in order, as rows of (query, document, score)."""
        scores, stored = np.zeros(len(pairs)), self.candidates.stored

        def score(rows: Rows) -> None:
            numbers = np.array([source.number for source, _ in rows])
            own = np.flatnonzero((numbers[0] <= pairs[:, 1]) & (pairs[:, 1] <= numbers[-1]))
            local = np.column_stack([pairs[own, 0], numbers.searchsorted(pairs[own, 1])])
            scores[own] = self._score([text for _, text in rows], local)

        list(map_chunks(self._read_texts(pairs[:, 1].tolist()), score))
        pairs, scores = pairs[scores > 0], scores[scores > 0].round(DIGITS)
        moments = np.array([stored[number].moment for number in pairs[:, 1].tolist()])
        order = np.lexsort((pairs[:, 1], moments, -scores, pairs[:, 0]))
        queries = pairs[order, 0]
        order = order[np.arange(len(order)) - queries.searchsorted(queries) < self.options.limit]
        return list(zip(*pairs[order].T.tolist(), scores[order].tolist(), strict=True))

    def _score(self, sources: list[bytes], pairs: Array) -> Array:
        """Return the cosine of each (query, source) row, or 0 below the level asked for.

        The level is checked again here, since the index has only part of each key.
        """
        if level := self.options.level:
            theirs = self.index.find_keywords(sources)
            keys = ((self.keywords.unit_keys(query), theirs.unit_keys(source)) for query, source in pairs.tolist())
            reached = (match_levels(own, other)[:, 0].max() for own, other in keys)
            terms, counts = theirs.terms, np.fromiter(reached, np.int64) >= level
        else:
            terms, counts = count_terms(*split_words(sources, self.index.lexicon)), np.ones(len(pairs), np.bool_)
        vectors = Vectors(terms, tf_idf(terms, self.frequencies))
        return np.where(counts, cosines(self.vectors, self.keywords.rare, vectors, pairs), 0)

    def _explain(self, nearest: list[tuple[int, int, float]]) -> dict[int, list[Relative]]:
        level, askers, found = self.options.level, defaultdict(list), {}
        for at, number, score in nearest:
            askers[number].append((at, score))
        for rows, keywords in map_chunks(self._read_texts(askers), self._with_keywords):
            weights = tf_idf(keywords.terms, self.frequencies)
            for place, (stored, text) in enumerate(rows):
                source = AnalysedText(text.decode(), keywords, weights, place)
                for at, score in askers[stored.number]:
                    found[at, stored.number] = self.queries[at].relative(stored, source, score, level)
        relatives = defaultdict(list)
        for at, number, _ in nearest:
            relatives[at].append(found[at, number])
        return relatives

    def _with_keywords(self, rows: Rows) -> tuple[Rows, Keywords]:
        return rows, self.index.find_keywords([text for _, text in rows])

    def _read_texts(self, numbers: Iterable[int]) -> Iterator[tuple[DocumentVersion, bytes]]:
        return texts.read_texts(self.index.database, {number: self.candidates.stored[number] for number in numbers})
