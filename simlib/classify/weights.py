"""A weight for each word and class, which is the form of both the linear model and naive Bayes."""

from typing import NamedTuple

import numpy as np

from simlib.classify.counts import MAX_COUNT, PLACE_STEP, Counts
from simlib.jit import Array, kernel
from simlib.text.bags import ABSENT

# These three were chosen on held-out training data, and serve both languages.
SATURATION = 0.7  # the count at which a word has half the value that repeating it can give
LEAD_BONUS, LEAD_WORDS = 1.5, 80  # titles and first sentences name the subject; the bonus has halved by this word
# Added to a text's squared length, so that a few bland words are not stretched into a strong case. About one rare word.
DOUBT = 1.0

_STEPS = np.arange(MAX_COUNT + 1)
_BY_COUNT = (_STEPS / (_STEPS + SATURATION)).astype(np.float32)
_BY_PLACE = (1 + LEAD_BONUS * LEAD_WORDS / (LEAD_WORDS + PLACE_STEP * _STEPS)).astype(np.float32)


class Weights(NamedTuple):
    scales: Array
    """How much each word counts in a text's length. The last entry is for every word that the model lacks."""
    matrix: Array
    """A row for each word, a column for each class."""


class Vectors(NamedTuple):
    """Texts as sparse vectors, each a little shorter than 1."""

    words: Array
    values: Array
    bounds: Array
    known: Array
    """The length of the part of each text that the model has words for; 0 when there is nothing to go on."""


@kernel
def vectorise(counts: Counts, rows: Array, numbers: Array, scales: Array) -> Vectors:
    """Turn the counts of the texts in `rows` into vectors.

    `numbers` turns the numbers in `counts` into the model's. Its last entry is `ABSENT`, which so stays itself.
    """
    room = 0
    for row in rows:
        room += counts.bounds[row + 1] - counts.bounds[row]
    words, values = np.empty(room, np.uint32), np.empty(room, np.float32)
    bounds, known, count = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows)), 0
    for text, row in enumerate(rows):
        inside = outside = 0.0
        for at in range(counts.bounds[row], counts.bounds[row + 1]):
            word = numbers[counts.words[at]]
            value = scales[word] * _BY_COUNT[counts.occurrences[at]] * _BY_PLACE[counts.places[at]]
            if word == ABSENT:
                outside += value * value
            else:
                words[count], values[count] = word, value
                inside, count = inside + value * value, count + 1
        shrink = np.float32(1 / np.sqrt(inside + outside + DOUBT))
        for at in range(bounds[text], count):
            values[at] *= shrink
        bounds[text + 1], known[text] = count, np.sqrt(inside) * shrink
    return Vectors(words[:count], values[:count], bounds, known)


@kernel
def add_scores(vectors: Vectors, text: int, matrix: Array, scores: Array) -> None:
    """Add a text's score for each class to `scores`.

    It takes four words at a time, so that the processor waits for four rows of the matrix at once.
    """
    words, values = vectors.words, vectors.values
    at, last = vectors.bounds[text], vectors.bounds[text + 1]
    while at + 4 <= last:
        a, b, c, d = words[at], words[at + 1], words[at + 2], words[at + 3]
        p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
        for own in range(len(scores)):
            scores[own] += (matrix[a, own] * p + matrix[b, own] * q) + (matrix[c, own] * r + matrix[d, own] * s)
        at += 4
    for rest in range(at, last):
        for own in range(len(scores)):
            scores[own] += matrix[words[rest], own] * values[rest]


@kernel
def score_texts(vectors: Vectors, matrix: Array) -> Array:
    scores = np.zeros((len(vectors.known), matrix.shape[1]), np.float32)
    for text in range(len(scores)):
        add_scores(vectors, text, matrix, scores[text])
    return scores


@kernel
def strongest_words(vectors: Vectors, matrix: Array, classes: Array, most: int) -> Array:
    """Return, for each text, the words that add most to its class's score, strongest first, then `ABSENT`."""
    words, gains = np.full((len(classes), most), ABSENT, np.int64), np.empty(most, np.float32)
    for text, own in enumerate(classes):
        gains[:] = 0 if own != ABSENT else np.inf
        for at in range(vectors.bounds[text], vectors.bounds[text + 1]):
            gain, place = matrix[vectors.words[at], own] * vectors.values[at], most - 1
            if gain > gains[place]:
                while place and gain > gains[place - 1]:
                    gains[place], words[text, place] = gains[place - 1], words[text, place - 1]
                    place -= 1
                gains[place], words[text, place] = gain, vectors.words[at]
    return words
