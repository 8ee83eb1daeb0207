"""Finding a batch of drafts' sources in the corpus: keys → candidates → alignments."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from simlib.batching import batches, in_flight
from simlib.fingerprint.keys import EXACT, HOT, KIND_MASK, PROBE, WINNOWED, hot_shingles, hot_window_keys
from simlib.kernel import CORES, Array, distinct
from simlib.match.align import Alignment, Pairs, align
from simlib.match.candidates import MOST_HOLDERS, Holders, Wanted, mark_common, propose, wanted_keys
from simlib.match.scoring import Match, covered
from simlib.model import Stored
from simlib.pipeline.drafts import Drafts, is_named
from simlib.pipeline.eligibility import Eligibility
from simlib.pipeline.passages import PassageIndex
from simlib.store import documents, texts
from simlib.store.segments import Segment, look_up
from simlib.store.texts import Block
from simlib.text.tokens import joined

SOURCE_BYTES = 1 << 21  # for one core at a time
CHUNKS_IN_FLIGHT = 4 * CORES
OVERFLOW_STEP = 64  # holders tried at a time, where a key's earliest ones won't do

Proposer = Callable[[Drafts, Callable[[int], Array]], Array]
"""Told which of each draft's tokens are in passages already, it gives more (document, draft, first, last) rows."""


def search_corpus(
    index: PassageIndex, drafts: Drafts, eligibility: Eligibility, ignored: set[str], further: Proposer | None = None
) -> list[list[Match]]:
    """Each draft's matches. Call it in a reading transaction."""
    with ThreadPoolExecutor(CORES) as pool:
        return _Search(index, index.segments(), drafts, eligibility, ignored, pool).matches(further)


@dataclass
class _Search:
    """One batch of drafts against one moment of the corpus."""

    index: PassageIndex
    segments: list[Segment]
    drafts: Drafts
    eligibility: Eligibility
    ignored: set[str]
    pool: ThreadPoolExecutor
    stored: dict[int, Stored] = field(default_factory=dict)
    found: list[dict[int, Match]] = field(default_factory=list)

    def matches(self, further: Proposer | None) -> list[list[Match]]:
        self.found = [{} for _ in self.drafts.documents]
        wanted = wanted_keys(self.drafts.batch, self.drafts.queries.terms)
        holders, crowded = self._look_up(wanted.keys)
        is_hot = (wanted.keys & KIND_MASK == HOT) & (holders.ends > holders.starts)
        if is_hot.any():
            wanted, holders, crowded = self._with_windows(wanted, holders, crowded, wanted.where(is_hot))
        mark_common(wanted, holders, self.drafts.batch.bounds, self.drafts.queries.common)
        self._align(self._candidates(wanted, holders))
        self._search_overflow(wanted.where(crowded & np.isin(wanted.keys & KIND_MASK, [EXACT, WINNOWED])))
        if further:
            self._align_new(further(self.drafts, self._covered))
        return [list(found.values()) for found in self.found]

    def _look_up(self, keys: Array) -> tuple[Holders, Array]:
        ordered, places = np.unique(keys, return_inverse=True)
        hits = look_up(self.index.database, self.segments, ordered, dispensable=ordered & KIND_MASK == PROBE)
        counts = np.bincount(hits.keys, minlength=len(ordered))
        ends, numbers = np.cumsum(counts), hits.documents[np.argsort(hits.keys << 32 | hits.ranks, kind="stable")]
        crowded = hits.crowded | ((counts > MOST_HOLDERS) & (ordered & KIND_MASK == EXACT))
        return Holders((ends - counts)[places], ends[places], numbers), crowded[places]

    def _with_windows(
        self, wanted: Wanted, holders: Holders, crowded: Array, hot: Wanted
    ) -> tuple[Wanted, Holders, Array]:
        """Also look up, whole, each window whose shingle is hot."""
        shingles, parts = distinct(np.sort(hot_shingles(hot.keys))), []
        for query in distinct(hot.queries).tolist():
            keys, firsts, lasts = hot_window_keys(self.drafts.batch.of(query), shingles)
            parts.append(Wanted(keys, np.full(len(keys), query, np.int32), firsts, lasts))
        more, more_crowded = self._look_up(np.concatenate([part.keys for part in parts]))
        wanted = Wanted(*map(np.concatenate, zip(wanted, *parts, strict=True)))
        order, offset = np.argsort(wanted.queries, kind="stable"), len(holders.documents)
        holders = Holders(
            np.concatenate([holders.starts, more.starts + offset])[order],
            np.concatenate([holders.ends, more.ends + offset])[order],
            np.concatenate([holders.documents, more.documents]),
        )
        return wanted.where(order), holders, np.concatenate([crowded, more_crowded])[order]

    def _candidates(self, wanted: Wanted, holders: Holders) -> Array:
        """Propose again until no place goes to a document that is deleted or out of scope."""
        numbers, places = np.unique(holders.documents, return_inverse=True)
        holders, refused = holders._replace(documents=places), np.zeros(len(numbers), np.bool_)
        while True:
            proposals = propose(wanted, holders, refused)
            proposed = np.unique(proposals[:, 0])
            unusable = proposed[~self._usable(numbers[proposed].tolist())]
            if not len(unusable):
                proposals[:, 0] = numbers[proposals[:, 0]]
                return proposals
            refused[unusable] = True

    def _usable(self, numbers: list[int]) -> Array:
        self.stored |= documents.stored(self.index.database, [at for at in numbers if at not in self.stored])
        in_scope = self.eligibility.admits
        return np.array([number in self.stored and in_scope(self.stored[number]) for number in numbers], np.bool_)

    def _align(self, proposals: Array) -> None:
        """Align rows as `propose` gives them, each source read and scanned once."""
        drafts, allows = self.drafts.documents, self.eligibility.allows
        allowed = [allows(drafts[query], self.stored[number]) for number, query in proposals[:, :2].tolist()]
        proposals = proposals[np.array(allowed, np.bool_)]
        proposals = proposals[np.argsort(proposals[:, 0], kind="stable")]
        sources = [self.stored[number] for number in distinct(proposals[:, 0]).tolist()]
        chunks = batches(texts.blocks_of(self.index.database, sources), lambda block: block.size, SOURCE_BYTES)
        for group in in_flight(chunks, lambda chunk: sum(block.size for block in chunk), CHUNKS_IN_FLIGHT):
            for aligned in self.pool.map(lambda chunk: self._align_chunk(chunk, proposals), group):
                for query, number, text, alignment in aligned:
                    source = self.stored[number]
                    self.found[query][number] = Match(source, text, alignment, is_named(source, self.ignored))

    def _align_new(self, proposals: Array) -> None:
        """Only sources that are not found yet, so that no passage is ever lost by it."""
        is_new = np.array([number not in self.found[query] for number, query in proposals[:, :2].tolist()], np.bool_)
        self._align(np.insert(proposals, 4, True, axis=1)[is_new & self._usable(proposals[:, 0].tolist())])

    def _align_chunk(self, blocks: list[Block], proposals: Array) -> list[tuple[int, int, bytes, Alignment]]:
        found = texts.unpacked(blocks)
        start, end = proposals[:, 0].searchsorted([min(found), max(found) + 1])
        sources, queries, firsts, lasts, probed = proposals[start:end].T.copy()
        numbers, lengths = distinct(sources).tolist(), np.diff(self.drafts.batch.bounds)[queries]
        firsts, lasts = np.maximum(firsts, 0), np.minimum(lasts, lengths)
        pairs = Pairs(np.searchsorted(numbers, sources), queries, firsts, lasts, probed)
        aligned = align(self.drafts.queries, joined([found[at] for at in numbers]), pairs, self.index.language)
        return [(query, numbers[at], found[numbers[at]], alignment) for query, at, alignment in aligned]

    def _search_overflow(self, crowded: Wanted) -> None:
        """Keep the guarantee where a key's earliest holders are deleted, ruled out, or share only the key."""
        for query in distinct(crowded.queries).tolist():
            inside, tried = self._covered(query), set[int]()
            own = crowded.where(slice(*crowded.queries.searchsorted([query, query + 1])))
            for key, first, last in zip(own.keys.tolist(), own.firsts.tolist(), own.lasts.tolist(), strict=True):
                if inside[first:last].all():
                    continue
                untried = [number for number in self._all_holders(key) if number not in tried]
                for step in batches(untried, lambda _: 1, OVERFLOW_STEP):
                    tried.update(step)
                    usable = np.array(step)[self._usable(step)].tolist()
                    self._align(np.array([(at, query, 0, len(inside), True) for at in usable], np.int64).reshape(-1, 5))
                    inside = self._covered(query)
                    if inside[first:last].all():
                        break

    def _all_holders(self, key: int) -> list[int]:
        """Less the earliest of a shingle, which are all proposed."""
        keys, parts = np.array([key], np.uint64), (False, True) if key & int(KIND_MASK) == EXACT else (True,)
        return [
            at for part in parts for at in look_up(self.index.database, self.segments, keys, part).documents.tolist()
        ]

    def _covered(self, query: int) -> Array:
        first, last = self.drafts.batch.bounds[query : query + 2]
        spans = (span for match in self.found[query].values() if not match.ignored for span in match.alignment.spans)
        return covered(last - first, spans)
