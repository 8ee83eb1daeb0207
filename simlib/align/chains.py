"""Chains the terms that a document shares with a source, to find the likeliest way in which one rewords the other.

Scores are log odds, in nats: that the writer followed this source, against writing on its subject alone. So a shared
term earns its idf, but little if the source is full of it. A term that the source lacks costs a little, and a jump in
the source costs more the further it goes. Sentences may thus be split, merged and moved.
"""

from typing import NamedTuple

import numpy as np

from simlib.align.queries import Queries
from simlib.jit import Array, borrowed, inlined, kernel, signed
from simlib.text.bags import home_row, table_size
from simlib.text.terms import NAT
from simlib.text.tokens import HAN

# A shared term earns SLOPE times its idf, plus BASE. A term that is not linked costs MISS, and a number costs more.
WORD_SLOPE, WORD_BASE, WORD_MISS, FIGURE_MISS = 0.7, 0.5, 0.5, 3.0
HAN_SLOPE, HAN_BASE, HAN_MISS = 0.55, -0.5, 0.1
IN_A_RUN = 0.55  # the share of its score that a term keeps if it continues a run, as names and set phrases do
OFF_SUBJECT, SUBJECT_TOKENS = 2.4, 500  # a text on the subject has one token in ten from so long a stretch of source
OPENING, JUMP, BACKWARDS = 13.5, 1.75, 0.8  # costs; a jump's is multiplied by the logarithm of its length
MAX_JUMP = 100  # tokens. Beyond it a new chain starts.

# These bound the work for each token.
ANCHOR_IDF = 13 * NAT // 2  # a commoner term is only looked for where the best chain has got to
MAX_HITS, MAX_PAIRED_HITS = 4, 16  # occurrences in the source: for a term alone, and for one with the next
BEHIND, AHEAD, LOOK_BACK = 3, 12, 6
BLOCK_TOKENS = 1 << 19  # tokens chained at a time, at 130 bytes each. A chain ends there, and the next one opens.

_JUMP_COSTS = JUMP * np.log(np.arange(1, 2 * MAX_JUMP))


class StemIndex(NamedTuple):
    """Maps each of a source's stems to a linked list of its positions, in rising order."""

    stems: Array
    first: Array
    following: Array
    counts: Array
    """How often the stem at a position occurs from there on."""


class Links(NamedTuple):
    """Holds terms of the document, in its order, each with its position in the source."""

    tokens: Array
    positions: Array
    gains: Array
    """What it adds to its chain, less the cost of getting to it. A quotation's exact wording adds nothing."""
    opens: Array
    """Whether it is the first of a chain."""


@inlined
def _slot(stems: Array, first: Array, stem: np.uint64) -> np.uint64:
    slot = home_row(first, stem)
    while first[slot] >= 0 and stems[np.uint64(first[slot])] != stem:
        slot = slot + np.uint64(1) & np.uint64(len(first) - 1)
    return slot


@inlined
def find_stem(source: StemIndex, stem: np.uint64) -> int:
    """Return the first position of a stem in the source, or -1."""
    return signed(source.first[_slot(source.stems, source.first, stem)])


@kernel
def index_stems(stems: Array) -> StemIndex:
    """Index a source's stems by position."""
    first = np.full(table_size(len(stems)), -1, np.int32)
    following, counts = np.empty(len(stems), np.int32), np.empty(len(stems), np.int32)
    for pos in range(len(stems) - 1, -1, -1):
        slot = _slot(stems, first, stems[pos])
        following[pos] = later = first[slot]
        first[slot], counts[pos] = pos, counts[later] + 1 if later >= 0 else 1
    return StemIndex(stems, first, following, counts)


@inlined
def _find_anchors(stems: Array, at: int, source: StemIndex, pos: int, found: Array) -> int:
    """Write a rare term's positions in the source, and return their count.

    It writes all of them if they are few, and otherwise those where the next term follows too.
    """
    found, count, is_rare = borrowed(found), 0, source.counts[pos] <= MAX_HITS
    if source.counts[pos] <= MAX_PAIRED_HITS:
        while pos >= 0 and count < MAX_HITS:
            goes_on = at + 1 < len(stems) and pos + 1 < len(source.stems) and source.stems[pos + 1] == stems[at + 1]
            found[count] = pos
            count += is_rare or goes_on
            pos = source.following[pos]
    return count


@inlined
def _find_nearby(stem: np.uint64, source: Array, lead: int, latest: int, found: Array) -> int:
    """Write a term's positions near the end of the best chain, and return their count.

    The position after `latest` is added if the term is there too.
    """
    found, count, start, stop = borrowed(found), 0, max(lead - BEHIND, 0), min(lead + AHEAD, len(source))
    for pos in range(start, stop):  # With no branch, which the processor could not predict.
        found[np.uint64(count)] = pos
        count += (source[np.uint64(pos)] == stem) & (count < MAX_HITS - 1)
    if 0 < latest + 1 < len(source) and not start <= latest + 1 < stop and source[latest + 1] == stem:
        found[count] = latest + 1
        count += 1
    return count


@inlined
def _reward(idf: int, on_subject: float, is_han: bool) -> float:
    """Return the score of a shared term: it grows with the idf, up to what a text on the same subject explains."""
    odds = min(idf / NAT, on_subject)
    return HAN_SLOPE * odds + HAN_BASE if is_han else WORD_SLOPE * odds + WORD_BASE


@kernel
def _empty_links(most: int) -> Links:
    tokens, positions = np.empty(most, np.int32), np.empty(most, np.int32)
    return Links(tokens, positions, np.empty(most, np.float32), np.empty(most, np.bool_))


@kernel
def find_chains(query: Queries, first: int, last: int, source: StemIndex) -> Links:
    """Return the chains in tokens `first` up to `last` that together score most. They don't overlap in the document."""
    if last - first <= BLOCK_TOKENS:
        return _chain_block(query, first, last, source)
    (tokens, positions, gains, opens), count = _empty_links(last - first), 0
    for start in range(first, last, BLOCK_TOKENS):
        part = _chain_block(query, start, min(start + BLOCK_TOKENS, last), source)
        for at in range(len(part.tokens)):
            tokens[count], positions[count] = part.tokens[at], part.positions[at]
            gains[count], opens[count] = part.gains[at], part.opens[at]
            count += 1
    return Links(tokens[:count], positions[:count], gains[:count], opens[:count])


@kernel
def _chain_block(query: Queries, first: int, last: int, source: StemIndex) -> Links:
    """Chain one block of tokens by dynamic programming, trying a bounded number of links for each token."""
    stems, idfs, most = query.terms.stems, query.terms.idfs, MAX_HITS * (last - first)
    tokens, positions, gains, opens = links = _empty_links(most)
    # A link's score is kept with the cost of all misses so far added, so that none has to be updated as they go on.
    scores, missed_then, before = np.empty(most), np.empty(most), np.empty(most, np.int32)
    found, count, missed = np.empty(MAX_HITS, np.int64), 0, 0.0
    total, best, lead = 0.0, signed(-1), signed(-1)
    for at in range(first, last):
        lead = lead if lead >= 0 and scores[lead] - missed >= total - OPENING else -1
        is_han, earlier, wanted = query.weights[at] == HAN, count, 0
        miss = HAN_MISS if is_han else WORD_MISS + FIGURE_MISS * query.figures[at]
        pos = find_stem(source, stems[at]) if lead >= 0 or idfs[at] >= ANCHOR_IDF else -1
        if pos >= 0:
            is_anchor = idfs[at] >= ANCHOR_IDF
            if lead >= 0 and not (is_anchor and source.counts[pos] <= MAX_HITS):
                latest = positions[count - 1] if tokens[count - 1] == at - 1 else -1
                wanted = _find_nearby(stems[at], source.stems, positions[lead], latest, found)
            if is_anchor and not wanted:
                wanted = _find_anchors(stems, at, source, pos, found)
        if wanted:
            on_subject = np.log(min(len(source.stems) / source.counts[pos], SUBJECT_TOKENS)) + OFF_SUBJECT
            reward = 0.0 if query.recurring[at] else _reward(idfs[at], on_subject, is_han)
            in_run = 0.0 if query.recurring[at] else IN_A_RUN * _reward(query.terms.conditional[at], on_subject, is_han)
            for each in range(wanted):
                pos = found[each]
                score, previous, is_new, is_run = total - OPENING + reward + missed, best, True, False
                for step in range(-1, min(LOOK_BACK, earlier)):
                    link = lead if step < 0 else earlier - 1 - step
                    jump, gap = pos - positions[np.uint64(max(link, 0))], at - tokens[np.uint64(max(link, 0))]
                    if link < 0 or jump == 0 or abs(jump) > MAX_JUMP or gap > MAX_JUMP:
                        continue
                    cost = _JUMP_COSTS[np.uint64(abs(jump - gap * (jump > 0)))] + BACKWARDS * (jump < 0)
                    runs_on = (jump == 1) & (gap == 1)
                    through = scores[np.uint64(link)] + (in_run if runs_on else reward - cost)
                    if through > score:
                        score, previous, is_new, is_run = through, link, False, runs_on
                gain = reward - OPENING if is_new else score - scores[previous] - (missed - missed_then[previous])
                tokens[count], positions[count], opens[count], before[count] = at, pos, is_new, previous
                gains[count] = 0.0 if is_run and query.quoted[at] else gain
                scores[count], missed_then[count] = score + miss, missed + miss
                count += 1
        missed += miss
        for link in range(earlier, count):
            lead = link if lead < 0 or scores[link] > scores[lead] else lead
            if scores[link] - missed > total:
                total, best = scores[link] - missed, link
    return _backtrack(best, before, links)


@kernel
def _backtrack(link: int, before: Array, links: Links) -> Links:
    """Return the links that lead to `link`, in order, by following the back pointers in `before`.

    It works in place: each link is stored after its predecessors, so none is overwritten while it is needed.
    """
    tokens, positions, gains, opens = links
    count, later = 0, signed(-1)
    while link >= 0:  # Turn the pointers round.
        earlier = signed(before[link])
        before[link], later, link = later, link, earlier
    while later >= 0:
        tokens[count], positions[count] = tokens[later], positions[later]
        gains[count], opens[count] = gains[later], opens[later]
        count, later = count + 1, signed(before[later])
    return Links(tokens[:count], positions[:count], gains[:count], opens[:count])
