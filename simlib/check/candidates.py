"""Chooses the stored documents that are worth aligning with a draft, by the keys that they share."""

from typing import NamedTuple

import numpy as np

from simlib.fingerprint.keys import EXACT, HOT, KIND_MASK, PROBE, WINNOWED, max_keys, write_keys
from simlib.fingerprint.shingles import GUARANTEE
from simlib.jit import Array, borrowed, kernel, reserve, signed, trim
from simlib.text.terms import Terms, slice_terms
from simlib.text.tokens import TokenBatch, slice_tokens

BLOCK = 32  # probes, which stand for about 60 words or 130 Han characters. Blocks overlap by half.
BEST_PER_BLOCK = 3
MIN_SUPPORT = 1.05  # more than any one probe gives
MIN_PROBES = 3  # uncommon ones, for rewording to be looked for in a document that other keys propose
MAX_POSTINGS = 16  # beyond which a key is simply common
CONTEXT = 2000  # tokens around its hits in which a long document is searched for a source's runs

_SUPPORT = np.array([holders**-0.5 for holders in range(1, MAX_POSTINGS + 1)])  # what a probe gives each holder


class QueryKeys(NamedTuple):
    """Keys to look up, in order of query, each with the range of that query's tokens that it stands for."""

    keys: Array
    queries: Array
    firsts: Array
    lasts: Array

    def where(self, chosen: Array | slice) -> "QueryKeys":
        return QueryKeys(*(column[chosen] for column in self))


class PostingLists(NamedTuple):
    """The nth wanted key is held by `documents[starts[n] : ends[n]]`: each segment's earliest, then its second…"""

    starts: Array
    ends: Array
    documents: Array


@kernel
def make_query_keys(batch: TokenBatch, terms: Terms) -> QueryKeys:
    """Return the keys to look up for a batch of drafts."""
    most, count, ends = max_keys(batch.tokens, terms), 0, np.zeros(len(batch.bounds), np.int64)
    keys, firsts, lasts = np.empty(most, np.uint64), np.empty(most, np.int32), np.empty(most, np.int32)
    for query in range(len(batch.bounds) - 1):
        tokens, start, shingles = slice_tokens(batch.tokens, batch.bounds[query], batch.bounds[query + 1]), count, 0
        own = slice_terms(terms, batch.bounds[query], batch.bounds[query + 1])
        most = count + max_keys(tokens, own)
        keys, firsts, lasts = reserve(keys, most), reserve(firsts, most), reserve(lasts, most)
        for at in range(start, start + write_keys(tokens, own, keys[start:], firsts[start:], lasts[start:])):
            # A short sentence in a longer text proves nothing, and so proposes nothing.
            first, last = firsts[at], lasts[at]
            short = last - first < min(GUARANTEE, len(tokens.hashes)) and tokens.weights[first:last].sum() < GUARANTEE
            if keys[at] & KIND_MASK != EXACT or not short:
                keys[count], firsts[count], lasts[count] = keys[at], first, last
                count, shingles = count + 1, shingles + (keys[at] & KIND_MASK == WINNOWED)
        most = count + shingles
        keys, firsts, lasts = reserve(keys, most), reserve(firsts, most), reserve(lasts, most)
        for at in range(start, count):
            if keys[at] & KIND_MASK == WINNOWED:
                keys[count], firsts[count], lasts[count] = keys[at] | HOT, firsts[at], lasts[at]
                count += 1
        ends[query + 1] = count
    queries = np.empty(count, np.int32)
    for query in range(len(ends) - 1):
        queries[ends[query] : ends[query + 1]] = query
    return QueryKeys(trim(keys, count), queries, trim(firsts, count), trim(lasts, count))


@kernel
def mark_common(wanted: QueryKeys, holders: PostingLists, bounds: Array, common: Array) -> None:
    """Mark in `common` the tokens of each probe that many documents hold."""
    for at in range(len(wanted.keys)):
        if wanted.keys[at] & KIND_MASK == PROBE and holders.ends[at] - holders.starts[at] >= MAX_POSTINGS:
            offset = bounds[wanted.queries[at]]
            common[offset + wanted.firsts[at] : offset + wanted.lasts[at]] = True


@kernel
def propose(wanted: QueryKeys, holders: PostingLists, refused: Array) -> Array:
    """Return rows of (document, query, first token, last token, whether probes speak for it).

    Documents are places in `refused`. Of the probes' holders, only the best of each block and of all are proposed.
    """
    (wanted, holders, refused), total = borrowed((wanted, holders, refused)), 0
    for key in range(len(wanted.keys)):
        total += holders.ends[key] - holders.starts[key]
    pairs = len(refused) * (wanted.queries[-1] + 1) if total else 0
    proposals, chosen, count = np.empty((min(total, pairs), 5), np.int64), np.empty(3 * total + 1, np.int32), 0
    row_of, support = np.full(len(refused), -1, np.int64), np.zeros(len(refused), np.float64)
    start = 0
    while start < len(wanted.keys):
        query, end, first_row = wanted.queries[start], start, count
        while end < len(wanted.keys) and wanted.queries[end] == query:
            end += 1
        probes_end = start
        while probes_end < end and wanted.keys[probes_end] & KIND_MASK == PROBE:
            probes_end += 1
        probed = _choose_by_probes(holders, start, probes_end, refused, support, chosen)
        for at in range(probed + _choose_all(wanted.keys, holders, probes_end, end, refused, chosen[probed:])):
            if row_of[chosen[at]] < first_row:
                proposal, row_of[chosen[at]] = proposals[count], count
                proposal[0], proposal[1], proposal[2], proposal[3] = chosen[at], query, 1 << 40, 0
                proposal[4] = MIN_PROBES * (at < probed)
                count += 1
        for at in range(start, end):
            first, last = wanted.firsts[at] - CONTEXT, wanted.lasts[at] + CONTEXT
            is_telling = at < probes_end and holders.ends[at] - holders.starts[at] < MAX_POSTINGS
            for hit in range(holders.starts[at], holders.ends[at]):
                row = row_of[holders.documents[hit]]
                if row >= first_row:
                    proposals[row, 2], proposals[row, 3] = min(proposals[row, 2], first), max(proposals[row, 3], last)
                    proposals[row, 4] += is_telling
        start = end
    for row in range(count):
        proposals[row, 4] = proposals[row, 4] >= MIN_PROBES
    return trim(proposals, count)


@kernel
def _choose_by_probes(
    holders: PostingLists, start: int, end: int, refused: Array, support: Array, chosen: Array
) -> int:
    """Write the best holders of one query's probes, which are in the text's order. Count them."""
    support, chosen = borrowed((support, chosen))
    count = _choose_best(holders, start, end, 0.0, refused, support, chosen)
    for block in range(start, end - BLOCK // 2, BLOCK // 2):
        count += _choose_best(holders, block, min(block + BLOCK, end), MIN_SUPPORT, refused, support, chosen[count:])
    return count


@kernel
def _choose_all(keys: Array, holders: PostingLists, start: int, end: int, refused: Array, chosen: Array) -> int:
    """Write every holder of a shingle, and the first few of an exact key, since any of those has the text."""
    count = 0
    for at in range(start, end):
        kind, first = keys[at] & KIND_MASK, count
        for document in holders.documents[holders.starts[at] : holders.ends[at]]:
            if kind == HOT or (kind == EXACT and count - first == MAX_POSTINGS):
                break
            chosen[count] = document
            count += not refused[document]
    return count


@kernel
def _choose_best(
    holders: PostingLists, first: int, last: int, least: float, refused: Array, support: Array, chosen: Array
) -> int:
    """Write the best holders of a block into `chosen`, and count them. `support` starts and ends as zeros."""
    for at in range(first, last):
        start, end = holders.starts[at], holders.ends[at]
        for document in holders.documents[start:end]:
            support[document] += 0.0 if refused[document] else _SUPPORT[min(end - start, MAX_POSTINGS) - 1]
    count = 0
    while count < BEST_PER_BLOCK:
        best, most = signed(-1), least
        for at in range(first, last):
            for document in holders.documents[holders.starts[at] : holders.ends[at]]:
                if support[document] > most:
                    best, most = document, support[document]
        if best < 0:
            break
        chosen[count], support[best] = best, 0.0
        count += 1
    for at in range(first, last):
        for document in holders.documents[holders.starts[at] : holders.ends[at]]:
            support[document] = 0.0
    return count
