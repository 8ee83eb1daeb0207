"""Explains why a stored document is related: the keywords and paragraphs that it shares with the query."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simlib.document import DocumentVersion
from simlib.jit import Array
from simlib.related.keywords import Keywords, match_levels
from simlib.related.results import RelatedParagraph, Relative
from simlib.related.vectors import index_terms
from simlib.text.bags import ABSENT, get_values
from simlib.text.words import spell_word

MAX_SHARED_KEYWORDS = 8  # fill a line of a terminal
MIN_SHOWN_LEVEL = 3  # unless a level is asked for; paragraphs on one broad subject often share a keyword or two


class AnalysedText(NamedTuple):
    """One text of a batch, with the weights of all the batch's terms."""

    text: str
    batch: Keywords
    weights: Array
    number: int

    @property
    def keys(self) -> Array:
        return self.batch.unit_keys(self.number)

    def span(self, unit: int) -> tuple[int, int, str]:
        batch, row = self.batch, self.batch.bounds[self.number] + unit
        start, end = int(batch.starts[batch.units.firsts[row]]), int(batch.ends[batch.units.lasts[row]])
        return start, end, self.text[start:end]


@dataclass
class Query:
    own: AnalysedText
    folding: Array
    _spellings: dict[int, str] = field(default_factory=dict)

    def keywords(self, unit: int = 0) -> list[str]:
        batch = self.own.batch
        return self._spell(batch.units.words[batch.bounds[self.own.number] + unit])

    def relative(self, stored: DocumentVersion, source: AnalysedText, score: float, min_level: int | None) -> Relative:
        """Return a stored document as a result, with its level, shared keywords and matching paragraphs."""
        own, others = self.own.keys, source.keys
        article_level = int(np.flatnonzero(np.append(True, (own[0] == others[0]) & (own[0] != 0)))[-1])
        # The source's article goes last, so that a paragraph of it comes first; and is no match for the query's.
        others = np.roll(others, -1, 0)
        found = np.concatenate([match_levels(own[:1], others[:-1]), match_levels(own[1:], others)])
        paragraphs = [
            RelatedParagraph(
                level, self.keywords(unit)[:level], *self.own.span(unit), *source.span((other + 1) % len(others))
            )
            for unit, (level, other) in enumerate(found.tolist())
            if level >= (min_level or MIN_SHOWN_LEVEL) and (unit or level > found[1:, 0].max(initial=0))
        ]
        details = stored.id, stored.collection, stored.version, stored.title, stored.url, stored.published
        level = max(article_level, int(found[:, 0].max()))
        keywords = self._shared_keywords(source)
        return Relative(*details, level, article_level, score, keywords, paragraphs, id_scope=stored.id_scope)

    def _shared_keywords(self, source: AnalysedText) -> list[str]:
        """Return the weightiest shared words.

        The fixed idf counts too, since a small corpus can't tell which words say little.
        """
        own, theirs = self.own, slice(*source.batch.terms.bounds[source.number : source.number + 2])
        places = get_values(index_terms(own.batch.terms, own.number), source.batch.terms.hashes[theirs])
        shared = (places != ABSENT) & own.batch.rare[places]
        places, weights = places[shared], source.weights[theirs][shared]
        best = np.argsort(-own.weights[places] * weights * own.batch.idfs[places], kind="stable")[:MAX_SHARED_KEYWORDS]
        return self._spell(own.batch.terms.firsts[places[best]])

    def _spell(self, words: Array) -> list[str]:
        places, batch = [word for word in words.tolist() if word != ABSENT], self.own.batch
        for word in places:
            if word not in self._spellings:
                self._spellings[word] = spell_word(self.own.text, batch.starts[word], batch.ends[word], self.folding)
        return [self._spellings[word] for word in places]
