"""Common wording: the footers, declarations and prompts that many texts hold, and that are nobody's own.

A passage is common if many different texts hold it. A text that carries the substance of the passage's earliest holder
is a reprint of that holder, and does not count, so an article stays its author's however many sites carry it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simlib.align.aligner import SourceAlignment, Span, coverage_mask
from simlib.align.kinds import COMMON_HOLDERS
from simlib.fingerprint.shingles import hash_runs, prefix_sums
from simlib.identity import site_name
from simlib.jit import Array, kernel, reserve, signed
from simlib.order import age
from simlib.text.tokens import WORD, Texts, allocate_tokens, pack_texts, scan

MAX_HOLDERS = 16  # of a passage, that the index gives at once
COMMON_SHARE = 0.8  # of a passage's tokens
# The substance of a text is half of it, or more than any declaration runs to. A footer is shorter still where it
# crosses from one site or collection to another.
SUBSTANCE, SUBSTANCE_ELSEWHERE = 500 * WORD, 100 * WORD
SHINGLE = 4 * WORD  # short, so that a lightly edited reprint keeps most of them


class Crowd(NamedTuple):
    """Tokens of a draft that many documents hold, and that have one earliest holder."""

    tokens: Array
    earliest: SourceAlignment
    later: list[SourceAlignment]


class _Holder(NamedTuple):
    shingles: Array
    """Sorted."""
    weight: int
    origin: str


@dataclass
class CommonWording:
    """Finds the common wording of drafts. It remembers how their sources compare with one another.

    Holders are told apart by what they do not share with the earliest, so every draft gets the same verdict.
    """

    folding: Array
    _holders: dict[int, _Holder] = field(default_factory=dict)
    _own_texts: dict[tuple[int, int], int | None] = field(default_factory=dict)

    def tokens(self, size: int, crowds: Sequence[Crowd], holders: int = COMMON_HOLDERS) -> Array:
        """Return, for each of a draft's `size` tokens, whether it is common wording."""
        common = np.zeros(size, np.bool_)
        for crowd in crowds:
            texts: dict[int, list[Span]] = defaultdict(list)
            for done, match in enumerate(crowd.later):
                if len(texts) + len(crowd.later) - done + 1 < holders:
                    break
                if (own_text := self._own_text(crowd.earliest, match)) is not None:
                    texts[own_text] += match.alignment.spans
            if len(texts) + 1 >= holders:
                common |= crowd.tokens & (sum(coverage_mask(size, spans) for spans in texts.values()) + 1 >= holders)
        return common

    def _own_text(self, earliest: SourceAlignment, later: SourceAlignment) -> int | None:
        """Return a MinHash of what a later holder does not share with the earliest, or None if it is a reprint."""
        pair = earliest.source.number, later.source.number
        if pair not in self._own_texts:
            first, other = self._holder(earliest), self._holder(later)
            share, own_text = _compare(first.shingles, other.shingles)
            substance = min(first.weight / 2, SUBSTANCE if first.origin == other.origin else SUBSTANCE_ELSEWHERE)
            self._own_texts[pair] = None if share * first.weight >= substance else own_text
        return self._own_texts[pair]

    def _holder(self, match: SourceAlignment) -> _Holder:
        if (source := match.source).number not in self._holders:
            shingles, weight = _shingles(pack_texts([match.text]), self.folding)
            shingles.sort()
            self._holders[source.number] = _Holder(shingles, weight, site_name(source.url) or source.collection)
        return self._holders[source.number]


def earliest_holders(size: int, matches: Sequence[SourceAlignment]) -> list[SourceAlignment]:
    """Return, earliest first, the matches that are among the `MAX_HOLDERS` earliest of some token.

    A search always finds those. Which others it finds depends on how the index is merged, so they decide nothing.
    """
    return first_holders(size, sorted(matches, key=lambda match: age(match.source)), MAX_HOLDERS)


def first_holders(size: int, matches: list[SourceAlignment], count: int) -> list[SourceAlignment]:
    """Return the matches that are among the first `count` to hold one of a draft's `size` tokens."""
    if len(matches) <= count:
        return matches
    full, depths, kept = bytearray(size), np.zeros(size, np.int32), []
    for match in matches:
        if any(full.find(0, span.first, span.last) >= 0 for span in match.alignment.spans):
            kept.append(match)
            for span in match.alignment.spans:
                depths[span.first : span.last] += 1
            if len(kept) >= count:
                full = bytearray((depths >= count).data)
    return kept


def find_crowds(size: int, matches: Sequence[SourceAlignment], holders: int = COMMON_HOLDERS) -> list[Crowd]:
    """Return the parts of a draft that at least so many documents hold."""
    if len(matches) < holders:
        return []
    matches = earliest_holders(size, matches)
    spans = [n for place, match in enumerate(matches) for s in match.alignment.spans for n in (place, s.first, s.last)]
    earliest, pairs = _find_crowds(size, np.array(spans, np.int64).reshape(-1, 3), holders)
    later = defaultdict(list)
    for first, place in pairs.tolist():
        later[first].append(matches[place])
    return [Crowd(earliest == first, matches[first], others) for first, others in later.items()]


def is_common(common: Array, span: Span) -> bool:
    """Return whether a passage is common wording, given which tokens are."""
    return common.data[span.first : span.last].tobytes().count(1) >= COMMON_SHARE * (span.last - span.first)


@kernel
def _find_crowds(size: int, spans: Array, holders: int) -> tuple[Array, Array]:
    """Return each token's earliest holder, or -1 if it has too few; and each such holder beside each later one.

    `spans` are rows of holder, first token and last token, in order of holder.
    """
    counts, earliest = np.zeros(size, np.int64), np.full(size, -1, np.int64)
    for row in range(len(spans) - 1, -1, -1):
        for at in range(spans[row, 1], spans[row, 2]):
            counts[at], earliest[at] = counts[at] + 1, spans[row, 0]
    for at in range(size):
        earliest[at] = earliest[at] if counts[at] >= holders else -1
    pairs, count, latest = np.empty((len(spans), 2), np.int64), 0, np.full(len(spans), -1, np.int64)
    for row in range(len(spans)):
        holder = spans[row, 0]
        for first in earliest[spans[row, 1] : spans[row, 2]]:
            if 0 <= first < holder and latest[first] != holder:
                pairs = reserve(pairs, count + 1)
                pairs[count, 0], pairs[count, 1], latest[first] = first, holder, holder
                count += 1
    return earliest, pairs[:count]


@kernel
def _shingles(text: Texts, folding: Array) -> tuple[Array, int]:
    sums = prefix_sums(scan(text, signed(0), folding, allocate_tokens(text, folding)))
    return hash_runs(sums, signed(SHINGLE)), signed(sums.weights[-1])


@kernel
def _compare(first: Array, other: Array) -> tuple[float, int]:
    """Return the share of the first's sorted shingles that the other has, and the least of the other's own."""
    shared = at = place = np.uint64(0)
    while at < len(first) and place < len(other):
        ours, theirs = first[at], other[place]
        shared += np.uint64(ours == theirs)
        at, place = at + np.uint64(ours <= theirs), place + np.uint64(ours > theirs)
    share, at = shared / len(first) if len(first) else 1.0, np.uint64(0)
    for shingle in other:
        while at < len(first) and first[at] < shingle:
            at += np.uint64(1)
        if at == len(first) or first[at] != shingle:
            return float(share), signed(shingle)
    return float(share), 0
