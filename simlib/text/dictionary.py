"""A dictionary in jieba's format → the tables that cut Chinese into words."""

import re
from collections.abc import Mapping, Sequence
from math import log

import numpy as np

from simlib.jit import Array, kernel, signed
from simlib.text.bags import Vocabulary, table_of
from simlib.text.segmenting import (
    COST_SHIFT,
    COST_UNIT,
    FORBIDDEN,
    GOES_ON,
    IS_WORD,
    NEVER,
    joined_hash,
    route,
    shortest_entries,
)
from simlib.text.tokens import HAN, TokenBatch, tokenize
from simlib.text.words import hashes_of_words, spelled

STATES = "BEMS"
LONGEST_ENTRY = 64  # characters; the time to cut a text grows with it
MOST_FREQUENT = 10**12
_ENTRY = re.compile(r"(.+?)(?:[ \t,;]+(\d+))?(?:[ \t,;]+[A-Za-z]+)?[ \t,;]*")
_UNSTATED = -1


def normalised(dictionary: str) -> str:
    """A user's lines of `word [frequency] [part of speech]` as `word [frequency]`. Raises ValueError."""
    lines = []
    for number, line in enumerate(dictionary.splitlines(), 1):
        if (entry := _ENTRY.fullmatch(line.strip()[: 4 * LONGEST_ENTRY])) and line.strip(" \t,;"):
            word, frequency = entry.groups()
            if len(word) > LONGEST_ENTRY:
                raise ValueError(f"line {number} has more than {LONGEST_ENTRY} characters; give one word a line")
            lines.append(
                " ".join(["".join(word.split()), *([str(min(int(frequency), MOST_FREQUENT))] if frequency else [])])
            )
    return "\n".join(lines)


def entries_of(dictionary: str, user_words: str, folding: Array) -> tuple[Array, int]:
    """The table of words, and the cost of a character that is not in it. The user's words overrule the dictionary.

    One without a frequency gets the least that keeps it whole. One with frequency 0 is never a word.
    """
    fields = dictionary.split()
    known = Vocabulary()
    prefixes, words = _numbered(_tokens(fields[::3], folding), known)
    stated = np.array(fields[1::3], np.float64)
    frequencies, total = np.bincount(words, stated, len(known)), float(stated.sum())
    table = _table(known, prefixes, frequencies, total)
    if not user_words:
        return table, _cost(1, total)
    lines = [[*line.split(), str(_UNSTATED)] for line in user_words.splitlines()]
    batch, given = _tokens([line[0] for line in lines], folding), np.array([line[1] for line in lines], np.float64)
    enough = (
        np.floor(total * np.exp(-COST_UNIT * _costs(batch.tokens.hashes, batch.bounds, table, _cost(1, total)))) + 1
    )
    more_prefixes, own = _numbered(batch, known)
    frequencies = np.pad(frequencies, (0, len(known) - len(frequencies)))
    frequencies[own] = np.where(given == _UNSTATED, np.maximum(enough, frequencies[own]), given)
    total += frequencies[own].sum()
    table = _table(known, np.concatenate([prefixes, more_prefixes]), frequencies, total, own[given == 0])
    return table, _cost(1, total)


def model_of(
    starts: Mapping[str, float],
    moves: Mapping[str, Mapping[str, float]],
    emitted: Mapping[str, Mapping[str, float]],
    folding: Array,
) -> tuple[Array, Array, Array]:
    """The hidden Markov model's characters, emissions and transitions, from jieba's logarithms."""
    known = Vocabulary()
    # jieba's few traditional characters would skew the simplified ones that they fold to.
    emitted = {
        state: {han: value for han, value in emitted[state].items() if spelled(han, 0, 1, folding) == han}
        for state in STATES
    }
    rows = [known.add(hashes_of_words(list(emitted[state]), folding)) for state in STATES]
    emissions = np.full((len(known) + 1, len(STATES)), NEVER)
    for column, state in enumerate(STATES):  # Characters that fold alike add up.
        np.logaddexp.at(emissions[:, column], rows[column], list(emitted[state].values()))
    transitions = [[row.get(state, NEVER) for state in STATES] for row in (*map(moves.__getitem__, STATES), starts)]
    return table_of(known.hashes, np.arange(len(known)), len(known)), emissions, np.array(transitions)


def _tokens(spellings: Sequence[str], folding: Array) -> TokenBatch:
    return tokenize([spelling.encode() for spelling in spellings], folding)


def _numbered(batch: TokenBatch, known: Vocabulary) -> tuple[Array, Array]:
    """The numbers of the words' beginnings, and of the words. All that have no Chinese share that of the hash 0."""
    lengths = np.diff(batch.bounds)
    numbers = np.append(known.add(_beginnings(batch.tokens.hashes, batch.bounds)), known.add(np.zeros(1, np.uint64)))
    han = np.concatenate([[0], np.cumsum(batch.tokens.weights == HAN)])[batch.bounds]
    goes_on = np.repeat(np.diff(han) > 0, lengths)
    goes_on[batch.bounds[1:][lengths > 0] - 1] = False
    return numbers[:-1][goes_on], numbers[np.where(np.diff(han) > 0, batch.bounds[1:] - 1, -1)]


def _table(
    known: Vocabulary, prefixes: Array, frequencies: Array, total: float, forbidden: Array | None = None
) -> Array:
    costs = np.rint((log(total) - np.log(np.maximum(frequencies, 1))) / COST_UNIT).astype(np.int64)
    values = np.where(frequencies > 0, costs << COST_SHIFT | IS_WORD, 0)
    values[prefixes] |= GOES_ON
    if forbidden is not None:
        values[forbidden] |= FORBIDDEN
    order = np.argsort(-frequencies, kind="stable")
    return table_of(known.hashes[order], values[order], len(order))


def _cost(frequency: float, total: float) -> int:
    return round(log(total / frequency) / COST_UNIT)


@kernel
def _beginnings(hashes: Array, bounds: Array) -> Array:
    beginnings = np.empty_like(hashes)
    for entry in range(len(bounds) - 1):
        word = np.uint64(0)
        for at in range(bounds[entry], bounds[entry + 1]):
            beginnings[at] = word = joined_hash(word, hashes[at])
    return beginnings


@kernel
def _costs(hashes: Array, bounds: Array, entries: Array, unknown_cost: int) -> Array:
    """Of each word, as the dictionary would cut it."""
    least, found = np.empty(len(bounds) - 1, np.int64), shortest_entries(hashes, entries)
    costs, ends = np.empty(len(hashes) + 1, np.int64), np.empty(len(hashes) + 1, np.int64)
    for entry in range(len(least)):
        route(hashes, bounds[entry], bounds[entry + 1], entries, found, signed(unknown_cost), costs, ends)
        least[entry] = costs[bounds[entry]]
    return least
