"""Builds the tables for Chinese word segmentation from a dictionary in jieba's format."""

import re
from collections.abc import Mapping, Sequence
from math import log

import numpy as np

from simlib.jit import Array, kernel, signed
from simlib.text.bags import Vocabulary, build_table
from simlib.text.segmenting import (
    COST_SHIFT,
    COST_UNIT,
    FORBIDDEN,
    IS_PREFIX,
    IS_WORD,
    LOG_ZERO,
    extend_word,
    find_route,
    look_up_ngrams,
)
from simlib.text.tokens import HAN, TokenBatch, tokenize
from simlib.text.words import hash_words, spell_word

STATES = "BEMS"
MAX_ENTRY = 64  # characters; the time to cut a text grows with it
MAX_FREQUENCY = 10**12
_ENTRY = re.compile(r"(.+?)(?:[ \t,;]+(\d+))?(?:[ \t,;]+[A-Za-z]+)?[ \t,;]*")
_UNSTATED = -1


def normalise(dictionary: str) -> str:
    """Rewrite a user's lines of `word [frequency] [part of speech]` as `word [frequency]`.

    Raises ValueError for a word that is too long.
    """
    lines = []
    for number, line in enumerate(dictionary.splitlines(), 1):
        if (entry := _ENTRY.fullmatch(line.strip()[: 4 * MAX_ENTRY])) and line.strip(" \t,;"):
            word, frequency = entry.groups()
            if len(word) > MAX_ENTRY:
                raise ValueError(f"line {number} has more than {MAX_ENTRY} characters; give one word a line")
            word = "".join(word.split())
            lines.append(f"{word} {min(int(frequency), MAX_FREQUENCY)}" if frequency else word)
    return "\n".join(lines)


def build_entries(dictionary: str, user_words: str, folding: Array) -> tuple[Array, int]:
    """Return the table of words, and the cost of a character that is not in it.

    The user's words overrule the dictionary. One without a frequency gets the lowest that keeps it whole, and one with
    frequency 0 is never a word.
    """
    fields = dictionary.split()
    known = Vocabulary()
    prefixes, words = _number_words(_tokens(fields[::3], folding), known)
    stated = np.array(fields[1::3], np.float64)
    frequencies, total = np.bincount(words, stated, len(known)), float(stated.sum())
    table = _pack_entries(known, prefixes, frequencies, total)
    if not user_words:
        return table, _cost(1, total)
    lines = [[*line.split(), str(_UNSTATED)] for line in user_words.splitlines()]
    batch, given = _tokens([line[0] for line in lines], folding), np.array([line[1] for line in lines], np.float64)
    costs = _word_costs(batch.tokens.hashes, batch.bounds, table, _cost(1, total))
    enough = np.floor(total * np.exp(-COST_UNIT * costs)) + 1
    more_prefixes, own = _number_words(batch, known)
    frequencies = np.pad(frequencies, (0, len(known) - len(frequencies)))
    frequencies[own] = np.where(given == _UNSTATED, np.maximum(enough, frequencies[own]), given)
    total += frequencies[own].sum()
    table = _pack_entries(known, np.concatenate([prefixes, more_prefixes]), frequencies, total, own[given == 0])
    return table, _cost(1, total)


def build_hmm(
    starts: Mapping[str, float],
    moves: Mapping[str, Mapping[str, float]],
    emitted: Mapping[str, Mapping[str, float]],
    folding: Array,
) -> tuple[Array, Array, Array]:
    """Return the hidden Markov model's characters, emissions and transitions, given jieba's log probabilities."""
    known = Vocabulary()
    # jieba's few traditional characters would skew the simplified ones that they fold to.
    emitted = {
        state: {han: value for han, value in emitted[state].items() if spell_word(han, 0, 1, folding) == han}
        for state in STATES
    }
    rows = [known.add(hash_words(list(emitted[state]), folding)) for state in STATES]
    emissions = np.full((len(known) + 1, len(STATES)), LOG_ZERO)
    for column, state in enumerate(STATES):  # Characters that fold alike add up.
        np.logaddexp.at(emissions[:, column], rows[column], list(emitted[state].values()))
    transitions = [[row.get(state, LOG_ZERO) for state in STATES] for row in (*map(moves.__getitem__, STATES), starts)]
    return build_table(known.hashes, np.arange(len(known)), len(known)), emissions, np.array(transitions)


def _tokens(spellings: Sequence[str], folding: Array) -> TokenBatch:
    return tokenize([spelling.encode() for spelling in spellings], folding)


def _number_words(batch: TokenBatch, known: Vocabulary) -> tuple[Array, Array]:
    """Return the numbers of the words' prefixes, and of the words.

    All words without Chinese share that of the hash 0.
    """
    lengths = np.diff(batch.bounds)
    numbers = np.append(known.add(_hash_prefixes(batch.tokens.hashes, batch.bounds)), known.add(np.zeros(1, np.uint64)))
    han = np.concatenate([[0], np.cumsum(batch.tokens.weights == HAN)])[batch.bounds]
    goes_on = np.repeat(np.diff(han) > 0, lengths)
    goes_on[batch.bounds[1:][lengths > 0] - 1] = False
    return numbers[:-1][goes_on], numbers[np.where(np.diff(han) > 0, batch.bounds[1:] - 1, -1)]


def _pack_entries(
    known: Vocabulary, prefixes: Array, frequencies: Array, total: float, forbidden: Array | None = None
) -> Array:
    costs = np.rint((log(total) - np.log(np.maximum(frequencies, 1))) / COST_UNIT).astype(np.int64)
    values = np.where(frequencies > 0, costs << COST_SHIFT | IS_WORD, 0)
    values[prefixes] |= IS_PREFIX
    if forbidden is not None:
        values[forbidden] |= FORBIDDEN
    order = np.argsort(-frequencies, kind="stable")
    return build_table(known.hashes[order], values[order], len(order))


def _cost(frequency: float, total: float) -> int:
    return round(log(total / frequency) / COST_UNIT)


@kernel
def _hash_prefixes(hashes: Array, bounds: Array) -> Array:
    """Return, for each token, the hash of its word's prefix up to and including it."""
    beginnings = np.empty_like(hashes)
    for entry in range(len(bounds) - 1):
        word = np.uint64(0)
        for at in range(bounds[entry], bounds[entry + 1]):
            beginnings[at] = word = extend_word(word, hashes[at])
    return beginnings


@kernel
def _word_costs(hashes: Array, bounds: Array, entries: Array, unknown_cost: int) -> Array:
    """Return the cost of each word's best segmentation by the dictionary."""
    least, found = np.empty(len(bounds) - 1, np.int64), look_up_ngrams(hashes, entries)
    costs, ends = np.empty(len(hashes) + 1, np.int64), np.empty(len(hashes) + 1, np.int64)
    for entry in range(len(least)):
        find_route(hashes, bounds[entry], bounds[entry + 1], entries, found, signed(unknown_cost), costs, ends)
        least[entry] = costs[bounds[entry]]
    return least
