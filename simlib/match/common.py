"""Common wording: the footers, declarations and prompts that many texts hold, and that are nobody's own.

A passage is common if many different texts hold it. A text that carries the substance of the passage's earliest holder
is a reprint of that holder, and does not count, so an article stays its author's however many sites carry it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simlib.kernel import Array
from simlib.match.align import Match, Span, align_all, covered
from simlib.match.queries import queries_of
from simlib.model import Stored
from simlib.model.identity import site_of
from simlib.model.order import age
from simlib.model.reports import COMMON_HOLDERS
from simlib.text.terms import Language
from simlib.text.tokens import WORD, joined, tokenize

COMMON_SHARE = 0.8  # of a passage's tokens
# The substance of a text is half of it, or more than any declaration runs to. A footer is shorter still where it
# crosses from one site or collection to another.
SUBSTANCE, SUBSTANCE_ELSEWHERE = 500 * WORD, 100 * WORD


@dataclass
class CommonWording:
    """Finds the common wording of drafts. It remembers how their sources compare with one another.

    Holders are told apart by what they do not share with the earliest, so every draft gets the same verdict.
    """

    language: Language
    _remainders: dict[tuple[int, int], int | None] = field(default_factory=dict)
    """By earliest and later holder: a hash of the later one's own text, or None if it is a reprint."""
    _weights: dict[int, int] = field(default_factory=dict)

    def tokens(self, weights: Array, matches: Sequence[Match], holders: int = COMMON_HOLDERS) -> Array:
        """Return, for each of a draft's tokens, whether it is common wording. `weights` are those of the tokens."""
        common = np.zeros(len(weights), np.bool_)
        for earliest, own in earliest_holders(len(weights), matches, holders):
            later = [
                m for m in matches if m is not earliest and any(own[s.first : s.last].any() for s in m.alignment.spans)
            ]
            self._compare(earliest, later, weights, holders)
            texts: dict[int, list[Span]] = defaultdict(list)
            for match in later:
                if (remainder := self._remainders.get((earliest.source.number, match.source.number))) is not None:
                    texts[remainder] += match.alignment.spans
            if len(texts) + 1 >= holders:
                common |= own & (sum(covered(len(weights), spans) for spans in texts.values()) + 1 >= holders)
        return common

    def _compare(self, earliest: Match, later: list[Match], weights: Array, holders: int) -> None:
        """Learn which of the later holders are reprints, and how the others differ."""
        number, known = earliest.source.number, self._remainders
        if not (new := [match for match in later if (number, match.source.number) not in known]):
            return
        if number not in self._weights:
            self._weights[number] = int(tokenize([earliest.text], self.language.folding).tokens.weights.sum())

        def substance(match: Match) -> float:
            is_near = _origin(match.source) == _origin(earliest.source)
            return min(self._weights[number] / 2, SUBSTANCE if is_near else SUBSTANCE_ELSEWHERE)

        # What both share word for word with the draft, they share with each other. That settles most reprints.
        exact = weights * _in_runs(len(weights), earliest)
        if int(exact.sum()) >= min(self._weights[number] / 2, SUBSTANCE_ELSEWHERE):
            known |= {
                (number, m.source.number): None for m in new if exact[_in_runs(len(exact), m)].sum() >= substance(m)
            }
            new = [match for match in new if (number, match.source.number) not in known]
        if len(new) + sum(known.get((number, match.source.number)) is not None for match in later) + 1 < holders:
            return
        batch = tokenize([earliest.text], self.language.folding)
        nothing = np.zeros(len(batch.tokens.hashes), np.bool_)
        query = queries_of(batch, nothing, nothing, nothing, self.language.table)
        # One that shares no passage with the earliest is a text of its own, whatever it is.
        known |= {(number, match.source.number): match.source.number for match in new}
        for _, at, alignment in align_all(query, joined([match.text for match in new]), self.language, reworded=False):
            carried = sum(int(batch.tokens.weights[span.first : span.last].sum()) for span in alignment.spans)
            known[number, new[at].source.number] = None if carried >= substance(new[at]) else alignment.remainder


def earliest_holders(size: int, matches: Sequence[Match], holders: int = COMMON_HOLDERS) -> list[tuple[Match, Array]]:
    """Return the earliest holders of the tokens that so many documents hold, each with which tokens those are."""
    if len(matches) < holders:
        return []
    matches = sorted(matches, key=lambda match: age(match.source), reverse=True)
    counts, earliest = np.zeros(size, np.int32), np.zeros(size, np.int32)
    for place, match in enumerate(matches):
        for span in match.alignment.spans:
            counts[span.first : span.last] += 1
            earliest[span.first : span.last] = place
    earliest[counts < holders] = -1
    return [(matches[place], earliest == place) for place in np.unique(earliest).tolist() if place >= 0]


def is_common(common: Array, span: Span) -> bool:
    """Return whether a passage is common wording, given which tokens are."""
    return bool(np.count_nonzero(common[span.first : span.last]) >= COMMON_SHARE * (span.last - span.first))


def _in_runs(size: int, match: Match) -> Array:
    inside = np.zeros(size, np.bool_)
    for first, last in match.alignment.runs:
        inside[first:last] = True
    return inside


def _origin(document: Stored) -> str:
    return site_of(document.url) or document.collection
