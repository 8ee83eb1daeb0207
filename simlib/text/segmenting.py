"""Segments Chinese into words by jieba's method.

It takes the likeliest path through the dictionary. A hidden Markov model then groups the stretches of single characters
that are left, which are mostly names.
"""

from typing import NamedTuple

import numpy as np

from simlib.jit import Array, inlined, kernel, signed
from simlib.text.bags import ABSENT, get_value, home_row
from simlib.text.tokens import HAN, Tokens

# An entry of the dictionary is a cost above three flags. Costs are whole numbers, so that every machine sums alike.
IS_PREFIX, IS_WORD, FORBIDDEN, COST_SHIFT = 1, 2, 4, 3
COST_UNIT = 2**-24  # of the natural logarithm of a probability
BEGIN, END, MIDDLE, SINGLE = range(4)  # of a word; on a tie the later wins, as in jieba
SHORT = 3  # tokens; few words are longer
_NO_PATH = 1 << 62
LOG_ZERO = -3.14e100  # jieba's logarithm of zero


class Lexicon(NamedTuple):
    """Holds the tables that segmentation needs."""

    folding: Array
    entries: Array
    """A table of the words, and of every prefix of one."""
    unknown_cost: int
    characters: Array
    """A table of each character's row in `emissions`, whose last row serves for all others."""
    emissions: Array
    transitions: Array
    """From each state, and in the last row from the start."""


@inlined
def extend_word(word: np.uint64, token: np.uint64) -> np.uint64:
    """Return a word's hash with one more token. Hashes start from 0, so a word of one token has that token's hash."""
    return (word ^ word >> np.uint64(31)) * np.uint64(0xD1342543DE82EF95) + token


@inlined
def hash_word(hashes: Array, first: int, last: int) -> np.uint64:
    """Return the hash of the word made of tokens `first` up to `last`."""
    word = np.uint64(0)
    for at in range(first, last):
        word = extend_word(word, hashes[np.uint64(at)])
    return word


@inlined
def _has(entry: int, flag: int) -> bool:
    return entry != ABSENT and bool(entry & flag)


@kernel
def look_up_ngrams(hashes: Array, entries: Array) -> Array:
    """Look up every n-gram of up to `SHORT` tokens in the dictionary.

    Row `n` has the entry of the `n + 1` tokens from each position, or `ABSENT`. Few of these look-ups depend on one
    another, so the processor waits for many of them at once.
    """
    found, words = np.full((SHORT, len(hashes)), ABSENT, np.int64), np.zeros(len(hashes), np.uint64)
    starts, count = np.arange(len(hashes)).astype(np.uint64), len(hashes)
    for length in range(SHORT):
        count -= count > 0 and signed(starts[count - 1]) + length >= len(hashes)
        row, going_on = found[length], 0
        for at in range(count):
            words[at] = extend_word(words[at], hashes[starts[at] + np.uint64(length)])
            row[starts[at]] = entries[home_row(entries, words[at]), 1]  # only to have it in the cache
        for at in range(count):
            row[starts[at]] = entry = get_value(entries, words[at])
            starts[going_on], words[going_on] = starts[at], words[at]
            going_on += (entry != ABSENT) & (entry & IS_PREFIX)
        count = going_on
    return found


@inlined
def find_route(
    hashes: Array, first: int, last: int, entries: Array, found: Array, unknown_cost: int, costs: Array, ends: Array
) -> None:
    """Find the cheapest segmentation of tokens `first` up to `last`, by dynamic programming.

    For each token, `costs` gets the least cost from there on, and `ends` the end of the word that achieves it.
    """
    costs[last] = 0
    for start in range(last - 1, first - 1, -1):
        best, best_end, entry = _NO_PATH, start + 1, ABSENT
        for length in range(SHORT):
            entry, end = found[length, np.uint64(start)], min(start + length + 1, last)
            cost = (entry >> COST_SHIFT) + costs[np.uint64(end)]
            better = (entry != ABSENT) & (entry & IS_WORD > 0) & (start + length < last) & (cost <= best)
            best, best_end = cost if better else best, end if better else best_end
        for at in range(start + SHORT, last):
            if not _has(entry, IS_PREFIX):
                break
            entry = get_value(entries, hash_word(hashes, start, at + 1))
            if _has(entry, IS_WORD) and (entry >> COST_SHIFT) + costs[at + 1] <= best:
                best, best_end = (entry >> COST_SHIFT) + costs[at + 1], at + 1
        costs[start], ends[start] = unknown_cost + costs[start + 1] if best == _NO_PATH else best, best_end


@kernel
def segment(tokens: Tokens, bounds: Array, lexicon: Lexicon) -> Array:
    """Return, for each token that starts a word, the token after that word. No word crosses one of the `bounds`."""
    hashes, weights, entries = tokens.hashes, tokens.weights, lexicon.entries
    if len(bounds) > len(hashes):  # It has no Chinese.
        return np.arange(1, len(hashes) + 1)
    ends, costs = np.arange(1, len(hashes) + 1), np.empty(len(hashes) + 1, np.int64)
    came_from, found = np.empty((len(hashes), 4), np.uint8), look_up_ngrams(hashes, entries)
    for run in range(len(bounds) - 1):
        at, last = bounds[run], bounds[run + 1]
        if last - at > 1:
            find_route(hashes, at, last, entries, found, lexicon.unknown_cost, costs, ends)
        while at < last - 1:
            stop = at
            while stop < last and ends[stop] == stop + 1:
                stop += 1
            if stop - at > 1 and not _has(get_value(entries, hash_word(hashes, at, stop)), IS_WORD):
                start = at
                for end in range(at, stop + 1):
                    if end == stop or weights[end] != HAN:
                        if end - start > 1:
                            _viterbi(hashes, start, end, lexicon, came_from, ends)
                        start = end + 1
            at = ends[stop] if stop < last else last
    return ends


@inlined
def _likelier(
    one: int, one_score: float, other: int, other_score: float, came_from: Array, at: int, state: int
) -> float:
    """Return the higher of two scores, and record its state as the back pointer. On a tie, `other` wins."""
    came_from[at, state] = other if other_score >= one_score else one
    return max(one_score, other_score)


@inlined
def _viterbi(hashes: Array, first: int, last: int, lexicon: Lexicon, came_from: Array, ends: Array) -> None:
    """Group single characters into words by Viterbi's algorithm, and write the words' ends into `ends`."""
    to, emissions = lexicon.transitions, lexicon.emissions
    begin, end, middle, single = to[4, BEGIN], to[4, END], to[4, MIDDLE], to[4, SINGLE]
    for at in range(first, last):
        if at > first:
            begin, end, middle, single = (
                _likelier(END, end + to[END, BEGIN], SINGLE, single + to[SINGLE, BEGIN], came_from, at, BEGIN),
                _likelier(BEGIN, begin + to[BEGIN, END], MIDDLE, middle + to[MIDDLE, END], came_from, at, END),
                _likelier(BEGIN, begin + to[BEGIN, MIDDLE], MIDDLE, middle + to[MIDDLE, MIDDLE], came_from, at, MIDDLE),
                _likelier(END, end + to[END, SINGLE], SINGLE, single + to[SINGLE, SINGLE], came_from, at, SINGLE),
            )
        row = get_value(lexicon.characters, hashes[at])
        begin, end = begin + emissions[row, BEGIN], end + emissions[row, END]
        middle, single = middle + emissions[row, MIDDLE], single + emissions[row, SINGLE]
    state, stop = SINGLE if single >= end else END, last
    for at in range(last - 1, first - 1, -1):
        if state in (BEGIN, SINGLE) or at == first:
            if stop - at > 1 and not _has(get_value(lexicon.entries, hash_word(hashes, at, stop)), FORBIDDEN):
                ends[at] = stop
            stop = at
        state = signed(came_from[at, state]) if at > first else state
