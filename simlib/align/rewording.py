"""Decides whether a source's chains are evidence of rewording, and turns them into passages.

Scores are in nats, as in `chains.py`. Lengths are in weight.
"""

import numpy as np

from simlib.align.chains import OPENING, Links, StemIndex, find_chains, find_stem
from simlib.align.pieces import COLUMNS, END, SOURCE_END, SOURCE_START, START
from simlib.align.queries import Queries
from simlib.jit import Array, borrowed, inlined, kernel, reserve, signed
from simlib.text.terms import NAT
from simlib.text.tokens import HAN, SENTENCE, WORD, Tokens

CHANCE, CHANCE_PER_SIZE = 4.5, 1.25  # a chain that two texts of 100 tokens have anyway; more for each e-fold of either
CHANGED_FIGURE, CHANGED_NAME = 5.0, 2.0  # a copy keeps its source's, and two reports on one form do not
NAME_IDF, REACH = 14 * NAT, 8  # the idf of a name; the tokens around a chain in which these count
STOCK = 0.85  # what is taken off a chain that is all stock phrases, which many stored documents hold
USUAL_STOCK = 0.125  # the share of them in any text
COVERING = 15.0  # for chains that span the whole document, which is all that a short one can offer
SAME_WORDS, PLAIN_IDF = 6.0, 6 * NAT  # for a source no longer than the document that has all of its rare terms
MIN_EVIDENCE, MIN_HAN_EVIDENCE = 12.0, 36.0
MIN_CHAIN_SCORE = 2.0  # for a chain to be shown, once the source has enough evidence

MAX_GAP = 3 * WORD  # a longer stretch between two shared terms is the writer's own, and stays unmarked
REST_OF_SENTENCE = 4 * WORD  # a sentence that lacks no more than this, and a third, is marked whole
MIN_WEIGHT, MIN_RARITY = 3 * WORD, 4 * NAT  # a passage's length, and its shared terms' idf above `PLAIN_IDF`
NEAR = 20 * WORD  # after a longer jump in the source, another passage begins

_UNMARKED, _BETWEEN, _TAKEN = -1, -2, -3  # for a token, in the place of its counterpart in the source


@kernel
def find_rewordings(
    query: Queries, first: int, last: int, source: Tokens, stem_index: StemIndex, passages: Array
) -> Array:
    """Return the reworded passages in tokens `first` up to `last`, with the columns of pieces.

    None overlaps `passages`.
    """
    stem_index = borrowed(stem_index)
    links = find_chains(query, first, last, stem_index)
    if not len(links.tokens) or _margin(query, first, last, stem_index, links) < 0:
        return passages[:0]
    marks, parts = _mark_tokens(query, first, last, links)
    for passage in passages:
        marks[max(passage[START] - first, 0) : max(passage[END] - first, 0)] = _TAKEN
    _complete_sentences(query, first, marks)
    return _cut_passages(query, first, marks, parts, source)


@inlined
def _chain_end(links: Links, link: int) -> int:
    end = link + 1
    while end < len(links.opens) and not links.opens[end]:
        end += 1
    return end


@kernel
def _margin(query: Queries, first: int, last: int, source: StemIndex, links: Links) -> float:
    """Return by how much the evidence exceeds the threshold.

    A term of the source counts once, however often it is used.
    """
    links, length, used = borrowed(links), last - first, np.zeros(len(source.stems), np.bool_)
    chance = max(CHANCE + CHANCE_PER_SIZE * np.log(length * len(used) / 100**2), 0)
    evidence, spanned, han, link = 0.0, 0.0, 0, 0
    while link < len(links.opens):
        end, gain = _chain_end(links, link), 0.0
        for each in range(link, end):
            gain += min(links.gains[each], 0) if used[links.positions[each]] else links.gains[each]
            used[links.positions[each]] = True
            han += query.weights[links.tokens[each]] == HAN
        if gain > chance:
            start, stop = links.tokens[link], links.tokens[end - 1] + 1
            stock = _stock_share(query, start, stop)
            gain = (
                (gain + OPENING) * (1 - STOCK * stock) - OPENING - chance - _change_penalty(query, start, stop, source)
            )
            evidence, spanned = evidence + max(gain, 0), spanned + (1 - stock) * (stop - start)
        link = end
    if evidence <= 0:
        return -1.0
    evidence += SAME_WORDS * _shared_share(query, first, last, source) * min(length / len(used), 1)
    return evidence + COVERING * spanned / length - (MIN_HAN_EVIDENCE if 2 * han > len(links.opens) else MIN_EVIDENCE)


@kernel
def _stock_share(query: Queries, start: int, stop: int) -> float:
    """Return, from 0 to 1, how much more of these tokens than is usual lies in stock phrases."""
    stock = counted = 0
    for at in range(start, stop):
        if not query.recurring[at]:
            stock, counted = stock + query.common[at], counted + 1
    return max(stock / max(counted, 1) - USUAL_STOCK, 0) / (1 - USUAL_STOCK)


@kernel
def _change_penalty(query: Queries, start: int, stop: int, source: StemIndex) -> float:
    """Return a chain's penalty for the numbers and names in its sentences that the source has nowhere."""
    low, high, against = max(start - REACH, 0), min(stop + REACH, len(query.breaks)), 0.0
    while start > low and query.breaks[start] < SENTENCE:
        start -= 1
    while stop < high and query.breaks[stop] < SENTENCE:
        stop += 1
    for at in range(start, stop):
        if not query.blocked[at] and find_stem(source, query.terms.stems[at]) < 0:
            against += CHANGED_FIGURE if query.figures[at] else CHANGED_NAME * (query.terms.idfs[at] >= NAME_IDF)
    return against


@inlined
def _rarity(query: Queries, at: int) -> int:
    return max(signed(query.terms.idfs[at]) - PLAIN_IDF, 0)


@kernel
def _shared_share(query: Queries, first: int, last: int, source: StemIndex) -> float:
    """Return the share of the document's terms, weighted by idf, that the source has anywhere."""
    shared = whole = 0
    for at in range(first, last):
        rarity = _rarity(query, at)
        if rarity:
            shared, whole = shared + rarity * (find_stem(source, query.terms.stems[at]) >= 0), whole + rarity
    return shared / max(whole, 1)


@kernel
def _mark_tokens(query: Queries, first: int, last: int, links: Links) -> tuple[Array, Array]:
    """Return, for each token from `first` on, its source position or a negative mark, and its part of a chain."""
    marks, parts = np.full(last - first, _UNMARKED, np.int32), np.zeros(last - first, np.int32)
    link = part = 0
    while link < len(links.opens):
        end = _chain_end(links, link)
        for each in range(link, end if links.gains[link:end].sum() >= MIN_CHAIN_SCORE else link):
            at, pos = links.tokens[each], links.positions[each]
            if each == link or abs(pos - links.positions[each - 1]) * query.weights[at] > NEAR:
                part += 1
            elif query.weights[links.tokens[each - 1] + 1 : at].sum() <= MAX_GAP:
                marks[links.tokens[each - 1] + 1 - first : at - first] = _BETWEEN
            marks[at - first], parts[at - first] = pos, part
        link = end
    return marks, parts


@kernel
def _complete_sentences(query: Queries, first: int, marks: Array) -> None:
    """Mark the rest of each sentence that is nearly all marked."""
    start = whole = lacking = 0
    for at in range(len(marks) + 1):
        if at == len(marks) or query.breaks[first + at] >= SENTENCE:
            for each in range(start, at if lacking <= min(whole // 3, REST_OF_SENTENCE) else start):
                marks[each] = _BETWEEN if marks[each] == _UNMARKED else marks[each]
            start, whole, lacking = at, 0, 0
        if at < len(marks):
            whole += query.weights[first + at]
            lacking += query.weights[first + at] * (marks[at] == _UNMARKED)


@kernel
def _cut_passages(query: Queries, first: int, marks: Array, parts: Array, source: Tokens) -> Array:
    """Return a passage for each stretch of marked tokens, cut where it goes on in another part of the source."""
    passages, count, start = np.empty((0, COLUMNS), np.int64), 0, 0
    while start < len(marks):
        stop, part, low, high, weight, rarity = start, -1, len(source.hashes), 0, 0, 0
        while stop < len(marks) and (marks[stop] >= 0 or marks[stop] == _BETWEEN) and not query.blocked[first + stop]:
            if marks[stop] >= 0:
                if part >= 0 and parts[stop] != part:
                    break
                rarity += _rarity(query, first + stop)
                part, low, high = parts[stop], min(low, marks[stop]), max(high, marks[stop] + 1)
            stop, weight = stop + 1, weight + query.weights[first + stop]
        if rarity >= MIN_RARITY and weight >= MIN_WEIGHT:
            passages = reserve(passages, count + 1)
            passage = passages[count]
            passage[:] = 0
            passage[START], passage[END] = first + start, first + stop
            passage[SOURCE_START], passage[SOURCE_END] = _widen(source, low, high)
            count += 1
        start = max(stop, start + 1)
    return passages[:count]


@inlined
def _widen(source: Tokens, low: int, high: int) -> tuple[int, int]:
    """Widen a source range to the ends of its sentences, if near, so that the reader sees what was reworded."""
    reach = REST_OF_SENTENCE // signed(source.weights[low])
    for at in range(low, max(low - reach, 0) - 1, -1):
        if source.breaks[at] >= SENTENCE:
            low = at
            break
    for at in range(high, min(high + reach, len(source.breaks)) + 1):
        if at == len(source.breaks) or source.breaks[at] >= SENTENCE:
            return low, at
    return low, high
