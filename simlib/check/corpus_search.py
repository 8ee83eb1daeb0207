"""Finds a batch of drafts' sources in the corpus: it looks up their keys, chooses candidates, and aligns them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from simlib.align.aligner import Alignment, Pairs, SourceAlignment, align, coverage_mask
from simlib.batching import batches, group_chunks
from simlib.check.candidates import (
    CONTEXT,
    MAX_POSTINGS,
    PostingLists,
    QueryKeys,
    make_query_keys,
    mark_common,
    propose,
)
from simlib.check.drafts import Drafts, select_passages
from simlib.check.method import Method
from simlib.check.source_filter import SourceFilter
from simlib.document import DocumentVersion
from simlib.fingerprint.keys import EXACT, HOT, KIND_MASK, PROBE, WINNOWED, hot_shingles, hot_window_keys
from simlib.ingest.passage_index import PassageIndex
from simlib.jit import CORES, Array, unique_sorted
from simlib.store import documents, texts
from simlib.store.segments import Segment, look_up
from simlib.store.selection import is_named
from simlib.store.texts import Block
from simlib.text.tokens import pack_texts

SOURCE_BYTES = 1 << 21  # for one core at a time
CHUNKS_IN_FLIGHT = 4 * CORES
OVERFLOW_STEP = 64  # holders tried at a time, where a key's earliest ones won't do


@contextmanager
def search_corpus(
    index: PassageIndex, drafts: Drafts, methods: Sequence[Method], source_filter: SourceFilter, ignored: set[str]
) -> Iterator["CorpusSearch"]:
    """Find each draft's matches, and yield the search so that it can be widened. It needs a reading transaction."""
    with ThreadPoolExecutor(CORES) as pool:
        search = CorpusSearch(index, index.segments(), drafts, methods, source_filter, ignored, pool)
        for method in methods:
            method.propose(search)
        yield search


@dataclass
class CorpusSearch:
    """The search for one batch of drafts, in one snapshot of the corpus."""

    index: PassageIndex
    segments: list[Segment]
    drafts: Drafts
    methods: Sequence[Method]
    source_filter: SourceFilter
    ignored: set[str]
    pool: ThreadPoolExecutor
    stored: dict[int, DocumentVersion] = field(default_factory=dict)
    deleted: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.found: list[dict[int, SourceAlignment]] = [{} for _ in self.drafts.documents]
        """Each draft's matches, by source."""
        wanted = make_query_keys(self.drafts.batch, self.drafts.queries.terms)
        holders, crowded = self._look_up(wanted.keys)
        is_hot = (wanted.keys & KIND_MASK == HOT) & (holders.ends > holders.starts)
        if is_hot.any():
            wanted, holders, crowded = self._with_windows(wanted, holders, crowded, wanted.where(is_hot))
        mark_common(wanted, holders, self.drafts.batch.bounds, self.drafts.queries.common)
        self._align(self._candidates(wanted, holders))
        crowded &= _is_certain(wanted.keys)
        self._wanted, self._crowded = wanted, wanted.where(crowded)
        if len(self.deleted) >= MAX_POSTINGS // 2:  # The earliest that is left may now be in the overflow.
            gone = np.concatenate([[0], np.cumsum(np.isin(holders.documents, list(self.deleted)))])
            thinned = wanted.where(crowded & (gone[holders.ends] - gone[holders.starts] >= MAX_POSTINGS // 2))
            self._align_new(self._candidates(thinned, self._look_up(thinned.keys, overflow=True)[0]))
        self._search_overflow()

    def add_candidates(self, candidates: Sequence[tuple[int, int, int, int]]) -> None:
        """Align more sources, given as (document, draft, first token, last token), around those tokens."""
        if rows := [
            (source, draft, first - CONTEXT, last + CONTEXT, True) for source, draft, first, last in candidates
        ]:
            self._align_new(np.array(rows, np.int64))

    def add_holders_among(self, numbers: Array) -> None:
        """Add the sources among these documents that other holders of the same text have crowded out."""
        wanted = self._wanted.where(np.array(list(map(bool, self.found)))[self._wanted.queries])
        self._align_new(self._candidates(wanted, self._look_up(wanted.keys, overflow=True, among=numbers)[0]))

    def add_every_holder(self, query: int, tokens: Array) -> None:
        """Add all documents that hold a guaranteed run with one of these tokens of a draft, however many they are."""
        own, before = self._crowded_keys(query), np.concatenate([[0], np.cumsum(tokens)])
        if len(keys := own.keys[before[own.lasts] > before[own.firsts]]):
            holders = np.unique(self._look_up(keys, overflow=True)[0].documents).tolist()
            self._align_new(np.array([(at, query, 0, len(tokens), True) for at in holders], np.int64))

    def _look_up(self, keys: Array, overflow: bool = False, among: Array | None = None) -> tuple[PostingLists, Array]:
        """Return each key's earliest holders, or with `overflow` all, and whether it has more than a check takes."""
        database, (ordered, places) = self.index.database, np.unique(keys, return_inverse=True)
        hits = look_up(database, self.segments, ordered, dispensable=ordered & KIND_MASK == PROBE)
        held, ranks, numbers = hits.keys, hits.ranks, hits.documents
        if overflow:
            asked = np.flatnonzero(hits.crowded & _is_certain(ordered))
            more = look_up(database, self.segments, ordered[asked], overflow=True)
            rest = asked[more.keys], more.ranks, more.documents
            held, ranks, numbers = map(np.concatenate, zip((held, ranks, numbers), rest, strict=True))
        if among is not None:
            is_among = np.isin(numbers, among)
            held, ranks, numbers = held[is_among], ranks[is_among], numbers[is_among]
        counts = np.bincount(held, minlength=len(ordered))
        is_cut = (counts > MAX_POSTINGS) & (ordered & KIND_MASK == EXACT)
        if is_cut.any():  # Only the earliest are taken, whichever segments they are in.
            ranks[is_cut[held]] = self._rank_by_age(numbers[is_cut[held]])
        ends, numbers = np.cumsum(counts), numbers[np.argsort(held << 32 | ranks, kind="stable")]
        return PostingLists((ends - counts)[places], ends[places], numbers), (hits.crowded | is_cut)[places]

    def _rank_by_age(self, numbers: Array) -> Array:
        """Return each document's place among these, from the earliest. Deleted ones come last."""
        unique, places = np.unique(numbers, return_inverse=True)
        alive, ranks = documents.sort_by_age(self.index.database, unique.tolist()), np.full(len(unique), len(unique))
        ranks[unique.searchsorted(alive)] = np.arange(len(alive))
        self.deleted.update(unique[ranks == len(unique)].tolist())
        return ranks[places]

    def _crowded_keys(self, query: int) -> QueryKeys:
        return self._crowded.where(slice(*self._crowded.queries.searchsorted([query, query + 1])))

    def _with_windows(
        self, wanted: QueryKeys, holders: PostingLists, crowded: Array, hot: QueryKeys
    ) -> tuple[QueryKeys, PostingLists, Array]:
        """Also look up, whole, each window whose shingle is hot."""
        shingles, parts = unique_sorted(np.sort(hot_shingles(hot.keys))), []
        for query in unique_sorted(hot.queries).tolist():
            keys, firsts, lasts = hot_window_keys(self.drafts.batch.of(query), shingles)
            parts.append(QueryKeys(keys, np.full(len(keys), query, np.int32), firsts, lasts))
        more, more_crowded = self._look_up(np.concatenate([part.keys for part in parts]))
        wanted = QueryKeys(*map(np.concatenate, zip(wanted, *parts, strict=True)))
        order, offset = np.argsort(wanted.queries, kind="stable"), len(holders.documents)
        holders = PostingLists(
            np.concatenate([holders.starts, more.starts + offset])[order],
            np.concatenate([holders.ends, more.ends + offset])[order],
            np.concatenate([holders.documents, more.documents]),
        )
        return wanted.where(order), holders, np.concatenate([crowded, more_crowded])[order]

    def _candidates(self, wanted: QueryKeys, holders: PostingLists) -> Array:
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
        self.stored |= documents.get_documents(self.index.database, [at for at in numbers if at not in self.stored])
        self.deleted.update(number for number in numbers if number not in self.stored)
        in_scope = self.source_filter.admits
        return np.array([number in self.stored and in_scope(self.stored[number]) for number in numbers], np.bool_)

    def _align(self, proposals: Array) -> None:
        """Align rows as `propose` gives them, each source read and scanned once."""
        drafts, allows = self.drafts.documents, self.source_filter.allows
        allowed = [allows(drafts[query], self.stored[number]) for number, query in proposals[:, :2].tolist()]
        proposals = proposals[np.array(allowed, np.bool_)]
        proposals = proposals[np.argsort(proposals[:, 0], kind="stable")]
        sources = [self.stored[number] for number in unique_sorted(proposals[:, 0]).tolist()]
        chunks = batches(texts.read_blocks(self.index.database, sources), lambda block: block.size, SOURCE_BYTES)
        for group in group_chunks(chunks, lambda chunk: sum(block.size for block in chunk), CHUNKS_IN_FLIGHT):
            for aligned in self.pool.map(lambda chunk: self._align_chunk(chunk, proposals), group):
                for query, number, text, alignment in aligned:
                    source = self.stored[number]
                    self.found[query][number] = SourceAlignment(source, text, alignment, is_named(source, self.ignored))

    def _align_new(self, proposals: Array) -> None:
        """Align only the sources that are not found yet, so that no passage is ever lost by it."""
        is_new = np.array([number not in self.found[query] for number, query in proposals[:, :2].tolist()], np.bool_)
        self._align(proposals[is_new & self._usable(proposals[:, 0].tolist())])

    def _align_chunk(self, blocks: list[Block], proposals: Array) -> list[tuple[int, int, bytes, Alignment]]:
        found = texts.decompress_blocks(blocks)
        start, end = proposals[:, 0].searchsorted([min(found), max(found) + 1])
        sources, queries, firsts, lasts, probed = proposals[start:end].T.copy()
        numbers, lengths = unique_sorted(sources).tolist(), np.diff(self.drafts.batch.bounds)[queries]
        firsts, lasts = np.maximum(firsts, 0), np.minimum(lasts, lengths)
        pairs = Pairs(np.searchsorted(numbers, sources), queries, firsts, lasts, probed)
        aligned = align(self.drafts.queries, pack_texts([found[at] for at in numbers]), pairs, self.index.language)
        aligned = select_passages(aligned, self.methods)
        return [(query, numbers[at], found[numbers[at]], alignment) for query, at, alignment in aligned]

    def _search_overflow(self) -> None:
        """Keep the guarantee where a key's earliest holders are deleted, ruled out, or share only the key."""
        for query in unique_sorted(self._crowded.queries).tolist():
            inside, tried = self.covered(query), set[int]()
            own = self._crowded_keys(query)
            for key, first, last in zip(own.keys.tolist(), own.firsts.tolist(), own.lasts.tolist(), strict=True):
                if inside[first:last].all():
                    continue
                untried = [number for number in self._all_holders(key) if number not in tried]
                for step in batches(untried, lambda _: 1, OVERFLOW_STEP):
                    tried.update(step)
                    usable = np.array(step)[self._usable(step)].tolist()
                    self._align(np.array([(at, query, 0, len(inside), True) for at in usable], np.int64).reshape(-1, 5))
                    inside = self.covered(query)
                    if inside[first:last].all():
                        break

    def _all_holders(self, key: int) -> list[int]:
        """Return a key's holders, except a shingle's earliest ones, which have all been proposed."""
        keys, parts = np.array([key], np.uint64), (False, True) if key & int(KIND_MASK) == EXACT else (True,)
        return [
            at for part in parts for at in look_up(self.index.database, self.segments, keys, part).documents.tolist()
        ]

    def covered(self, query: int) -> Array:
        """Return which of a draft's tokens are in passages so far."""
        first, last = self.drafts.batch.bounds[query : query + 2]
        spans = (span for match in self.found[query].values() if not match.ignored for span in match.alignment.spans)
        return coverage_mask(last - first, spans)


def _is_certain(keys: Array) -> Array:
    """Return which keys stand for a run of text, so that every holder is worth aligning."""
    return np.isin(keys & KIND_MASK, [EXACT, WINNOWED])
