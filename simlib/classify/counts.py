"""Texts as sparse counts of numbered words, which is all that the classifier keeps of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.jit import Array, kernel
from simlib.text.bags import ABSENT, Bags

MAX_COUNT = 255  # what a byte holds; a further occurrence, or a later place, tells nothing more
PLACE_STEP = 4


class Counts(NamedTuple):
    """The distinct words of several texts, end to end, in six bytes each."""

    words: Array
    """Their numbers; `ABSENT` for a word that the model lacks."""
    occurrences: Array
    places: Array
    """Of the first occurrence, in steps of `PLACE_STEP` words."""
    bounds: Array


class Examples(NamedTuple):
    """Some of the texts of a `Counts`, with their classes."""

    counts: Counts
    rows: Array
    classes: Array
    """One for each of `rows`."""
    sizes: Array
    """Examples in each class, or 1 if it has none."""


class Tally(NamedTuple):
    """An entry for each word of each class. Class `n` has those from `bounds[n]` to `bounds[n + 1]`."""

    words: Array
    documents: Array
    frequent: Array
    """Documents in which it occurs at least `min_frequency` times."""
    occurrences: Array
    bounds: Array


@kernel
def pack_counts(numbers: Array, bags: Bags, starts: Array) -> Counts:
    """Pack bags of words into counts. `numbers` are those of the bags' words, and `starts` each text's first word."""
    size = len(numbers)
    counts = Counts(np.empty(size, np.int32), np.empty(size, np.uint8), np.empty(size, np.uint8), bags.bounds)
    for text in range(len(starts) - 1):
        for at in range(bags.bounds[text], bags.bounds[text + 1]):
            counts.words[at], counts.occurrences[at] = numbers[at], min(bags.counts[at], MAX_COUNT)
            counts.places[at] = min((bags.firsts[at] - starts[text]) // PLACE_STEP, MAX_COUNT)
    return counts


def concatenate_counts(parts: Sequence[Counts]) -> Counts:
    words, occurrences, places = (np.concatenate([part[column] for part in parts]) for column in range(3))
    return Counts(words, occurrences, places, np.cumsum(np.concatenate([[0], *(np.diff(p.bounds) for p in parts)])))


def select_examples(counts: Counts, rows: Array, classes: Array, class_count: int) -> Examples:
    """Return the texts in `rows` as examples, in order of class. `classes` has an entry for each text of `counts`."""
    rows = rows[np.argsort(classes[rows], kind="stable")]
    return Examples(counts, rows, classes[rows], np.maximum(np.bincount(classes[rows], minlength=class_count), 1))


@kernel
def tally_words(examples: Examples, word_count: int, min_frequency: int) -> Tally:
    """Count each word's documents and occurrences in each class."""
    counts, rows, classes, sizes = examples
    room = min(len(counts.words), word_count * len(sizes))
    words, figures = np.empty(room, np.int32), np.empty((3, room), np.int32)
    entries, bounds, count = np.full(word_count, -1, np.int64), np.zeros(len(sizes) + 1, np.int64), 0
    example = 0
    for own in range(len(sizes)):
        while example < len(rows) and classes[example] == own:
            for at in range(counts.bounds[rows[example]], counts.bounds[rows[example] + 1]):
                word = counts.words[at]
                entry = entries[word]
                if entry < bounds[own]:
                    entry = entries[word] = count
                    words[entry], figures[0, entry], figures[1, entry], figures[2, entry] = word, 0, 0, 0
                    count += 1
                figures[0, entry] += 1
                figures[1, entry] += counts.occurrences[at] >= min_frequency
                figures[2, entry] += counts.occurrences[at]
            example += 1
        bounds[own + 1] = count
    return Tally(words[:count], figures[0, :count], figures[1, :count], figures[2, :count], bounds)


def document_frequencies(tally: Tally, word_count: int) -> Array:
    """Return, for each word, how many examples hold it."""
    return np.bincount(tally.words, tally.documents, word_count)


@kernel
def find_words(counts: Counts, wanted: Array) -> Array:
    """Return where in `counts.words` each text has the words in its row of `wanted`. `ABSENT` stays itself."""
    places = np.full(wanted.shape, ABSENT, np.int64)
    for text in range(len(wanted)):
        for column, word in enumerate(wanted[text]):
            if word != ABSENT:
                at = counts.bounds[text]
                while counts.words[at] != word:
                    at += 1
                places[text, column] = at
    return places
