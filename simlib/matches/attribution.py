"""Who is credited with the passages of a stored document.

A passage goes to the earliest document that holds it. A watch is its owner's claim: a watched document is also
matched with every other collection's holder of its text, and is the source unless it certainly came later.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simlib.align.aligner import Alignment, SourceAlignment, Span, align_all, coverage_mask
from simlib.align.common_wording import MAX_HOLDERS, CommonWording, Crowd, earliest_holders, find_crowds, is_common
from simlib.align.queries import Queries, build_queries
from simlib.document import DocumentVersion
from simlib.fingerprint.shingles import GUARANTEE
from simlib.identity import is_same_document
from simlib.jit import Array
from simlib.order import age, certainly_precedes
from simlib.text.terms import Language
from simlib.text.tokens import WORD, TokenBatch, Tokens, pack_texts

MIN_WHOLE_TEXT = 6 * WORD  # for a whole text; whoever writes "Thanks, very helpful!" has copied nobody


class Credit(NamedTuple):
    """The passages that a document owes to one source."""

    source: DocumentVersion
    spans: list[Span]
    rivals: list[int]
    """Other holders of these passages that were seen before the source was, so that its date may be false."""


class Affected(NamedTuple):
    """The numbers of the holders whose matches a new or changed document may alter."""

    outranked: set[int]
    """It may be their source, and so the source of their copies too."""
    flipped: set[int]
    """It decides whether some of their text is common wording."""
    crowded: set[int]
    """Those of both that stand for later holders too, since a key gives only its earliest."""


def may_be_source(source: DocumentVersion, copy: DocumentVersion, watched: Collection[str]) -> bool:
    """Return whether a match of these two runs from `source` to `copy`, and not the other way."""
    if (source.collection in watched) == (copy.collection in watched):
        return age(source) < age(copy)
    return not certainly_precedes(copy, source) if source.collection in watched else certainly_precedes(source, copy)


@dataclass
class Attribution:
    """One stored document, and the other holders of its text."""

    document: DocumentVersion
    text: bytes
    tokens: Tokens
    query: Queries
    holders: Sequence[SourceAlignment]
    watched: Collection[str]
    language: Language
    wording: CommonWording

    def credits(self) -> list[Credit]:
        """Return the sources. Its own older versions are among them: what they hold, it took from no one since."""
        largest: dict[int, Credit] = {}
        for collection, sources in self._contests():
            for credit in self._first_holders(self._less_common(sources, collection)):
                known = largest.get(credit.source.number)
                if not known or self.weight(credit.spans) > self.weight(known.spans):
                    largest[credit.source.number] = credit
        return list(largest.values())

    def witnesses(self) -> set[int]:
        """Return the holders that decide what its common wording is: all of that, and the earliest of any crowd."""
        earliest = (crowd.earliest for crowds in self._crowds.values() for crowd in crowds)
        numbers = {match.source.number for match in earliest}.union(*map(self._holders_of, self.common.values()))
        return numbers - {self.document.number}

    def affected(self, is_changed: bool) -> Affected:
        """Return the holders whose own matches may be wrong, now that this document has come or changed."""
        document, size = self.document, len(self.tokens.hashes)
        matches = [
            match
            for collection in self.common
            if collection in (None, self.document.collection) or is_changed
            for match in self._less_common(self.holders, collection)
            if is_changed or may_be_source(self.document, match.source, self.watched)
        ]
        if self.document.collection not in self.watched:  # A watched holder is matched with all earlier ones.
            for collection in self.common.keys() - {None}:
                theirs = self._less_common(self._among(collection), collection)
                matches += [match for match in theirs if certainly_precedes(self.document, match.source)]
        outranked, flipped = {match.source.number for match in matches}, set[int]()
        at_stake = coverage_mask(size, [span for match in matches for span in match.alignment.spans])
        for collection in filter(self._crowds.get, self.common):
            older = [m for m in self._among(collection) if is_changed or m.source.number < document.number]
            tokens = self.common[collection] ^ self.wording.tokens(size, find_crowds(size, older))
            if tokens.any():
                # It has a say only in texts with a token of which it is among the earliest holders.
                earlier = [m for m in self._among(collection) if age(m.source) < age(document) and not is_changed]
                has_say = self._count_holders(earlier) < MAX_HOLDERS
                flipped |= self._holders_of(tokens) & self._holders_of(has_say)
                at_stake |= tokens & has_say
        crowded = outranked | flipped
        if crowded and not is_changed:
            crowded &= self._holders_of(at_stake & (self._count_holders(self._with_itself(None)) >= MAX_HOLDERS))
        return Affected(outranked, flipped, crowded)

    def weight(self, spans: list[Span]) -> int:
        return sum(int(self.tokens.weights[span.first : span.last].sum()) for span in spans)

    @cached_property
    def common(self) -> dict[str | None, Array]:
        """Which tokens are common wording in the corpus, under None, and in each watched collection that holds some.

        For a watch, text is common wording only if its own collection repeats it.
        """
        return {name: self.wording.tokens(len(self.tokens.hashes), crowds) for name, crowds in self._crowds.items()}

    @cached_property
    def _crowds(self) -> dict[str | None, list[Crowd]]:
        present = {self.document.collection, *(match.source.collection for match in self.holders)}
        names = None, *sorted(present.intersection(self.watched))
        return {name: find_crowds(len(self.tokens.hashes), self._with_itself(name)) for name in names}

    def _contests(self) -> Iterator[tuple[str | None, list[SourceAlignment]]]:
        """Yield sets of sources that compete for the passages, each with the collection whose common wording holds."""
        document = self.document
        size, sources = (
            len(self.tokens.hashes),
            [m for m in self.holders if may_be_source(m.source, document, self.watched)],
        )
        decisive = {m.source.number for name in self.common for m in earliest_holders(size, self._with_itself(name))}
        everyone, sources = sources, self._ranked([match for match in sources if match.source.number in decisive])
        yield None, sources
        for name in filter(None, self.common):
            ours = [m for m in sources if m.source.collection == name or is_same_document(document, m.source)]
            if name != document.collection:
                yield name, ours
                continue
            for match in everyone:
                if match.source.collection != name:
                    yield (
                        name,
                        self._ranked(
                            [*(m for m in ours if may_be_source(m.source, match.source, self.watched)), match]
                        ),
                    )

    def _ranked(self, sources: list[SourceAlignment]) -> list[SourceAlignment]:
        """Sort the earliest first; but a watched source before all that do not certainly precede it."""

        def rank(match: SourceAlignment) -> tuple[tuple[int, int], bool, tuple[int, int]]:
            own = age(match.source)
            if match.source.collection not in self.watched:
                return own, True, own
            rivals = (other.source for other in sources if _overlap(match.alignment.spans, other.alignment.spans))
            return min([own, *(age(r) for r in rivals if may_be_source(match.source, r, self.watched))]), False, own

        return sorted(sources, key=rank)

    def _first_holders(self, sources: Sequence[SourceAlignment]) -> Iterator[Credit]:
        """Credit each source, in order, with the passages that those before it lack. A mere phrase is no credit."""
        tokens, query, language = self.tokens, self.query, self.language
        claimed = np.zeros(len(tokens.hashes), np.bool_)
        least = min(max(tokens.weights.sum() / 2, MIN_WHOLE_TEXT), GUARANTEE)
        for place, match in enumerate(sources):
            spans = [span for span in match.alignment.spans if not claimed[span.first : span.last].any()]
            rest = coverage_mask(len(claimed), set(match.alignment.spans) - set(spans)) & ~claimed
            if tokens.weights[rest].sum() >= GUARANTEE:  # It has more of a passage than the earlier ones have.
                alone = TokenBatch(tokens._replace(hashes=tokens.hashes.copy()), np.array([0, len(rest)]))
                left = build_queries(alone, query.figures, ~rest, query.quoted, language.table)
                for _, _, alignment in align_all(left, pack_texts([match.text]), language):
                    spans = sorted(spans + alignment.spans)
            if self.weight(spans) >= least:
                claimed |= coverage_mask(len(claimed), spans)
                yield Credit(match.source, spans, _rivals(match.source, spans, sources[place + 1 :]))
            if claimed.all():
                break

    def _among(self, collection: str | None) -> list[SourceAlignment]:
        return [match for match in self.holders if collection in (None, match.source.collection)]

    def _with_itself(self, collection: str | None) -> list[SourceAlignment]:
        if collection not in (None, self.document.collection):
            return self._among(collection)
        size = len(self.tokens.hashes)
        whole = Alignment([Span(0, size, 0, 0, 0)], [])
        return [*self._among(collection), SourceAlignment(self.document, self.text, whole, False)]

    def _less_common(self, matches: Sequence[SourceAlignment], collection: str | None) -> list[SourceAlignment]:
        if not (common := self.common[collection]).any():
            return list(matches)
        kept = ((match, [span for span in match.alignment.spans if not is_common(common, span)]) for match in matches)
        return [match._replace(alignment=match.alignment._replace(spans=spans)) for match, spans in kept if spans]

    def _count_holders(self, matches: Sequence[SourceAlignment]) -> Array:
        size = len(self.tokens.hashes)
        return sum((coverage_mask(size, match.alignment.spans) for match in matches), np.zeros(size, np.int64))

    def _holders_of(self, tokens: Array) -> set[int]:
        holders = self.holders if tokens.any() else ()
        return {m.source.number for m in holders if any(tokens[s.first : s.last].any() for s in m.alignment.spans)}


def _rivals(source: DocumentVersion, spans: list[Span], others: Sequence[SourceAlignment]) -> list[int]:
    seen_before = (match for match in others if (match.source.first_seen or 0) < (source.first_seen or 0))
    rivals = (m.source for m in seen_before if _overlap(spans, m.alignment.spans))
    return [rival.number for rival in rivals if not is_same_document(rival, source)]


def _overlap(these: list[Span], those: list[Span]) -> bool:
    return any(a.first < b.last and b.first < a.last for a in these for b in those)
