"""The default method: a support vector machine for each class against the rest, all trained in the same passes."""

import numpy as np

from simlib.classify.counts import Examples, Tally
from simlib.classify.weights import Vectors, Weights, add_scores, vectorise
from simlib.jit import Array, kernel

# All were chosen on held-out training data, and serve both languages.
IDF_POWER, PURITY_POWER, LENGTH_POWER = 0.6, 0.5, 0.2
LONG_WORD = 8  # characters, past which length says no more
MIN_PURITY = 0.02  # words that every class uses still tell styles apart
COST = 1.5  # of a margin that is missed
OTHERS_MARGIN = 0.3  # below the usual 1, as no constant term carries the other classes' scores down
PASSES = 3  # more gain nothing in accuracy
FEW_STEPS, MAX_PASSES = 20_000, 10  # small sets get further passes, which cost nothing


def train_linear(examples: Examples, tally: Tally, frequencies: Array, lengths: Array, numbers: Array) -> Weights:
    """Return the weights of a linear model.

    `numbers` gives each word its number in the model, as `vectorise` takes it, and keeps their order.
    """
    sizes, size = examples.sizes, len(examples.rows)
    idf = 1 + np.log((1 + size) / (1 + frequencies))
    scales = idf**IDF_POWER * (_purity(tally, sizes, len(frequencies)) + MIN_PURITY) ** PURITY_POWER
    scales *= np.minimum(lengths, LONG_WORD).astype(float) ** LENGTH_POWER
    # A word that the model lacks is most like one that it saw once. Counting it keeps a foreign text's scores low.
    lacked = scales[frequencies == frequencies[frequencies > 0].min()].mean() if frequencies.any() else 1.0
    scales = (np.append(scales[numbers[:-1] >= 0], lacked) / lacked).astype(np.float32)

    vectors = vectorise(examples.counts, examples.rows, numbers, scales)
    passes = int(np.clip(FEW_STEPS // max(size, 1), PASSES, MAX_PASSES))
    random = np.random.RandomState(0)  # Its stream, unlike a Generator's, is the same in every version of numpy.
    order = np.concatenate([random.permutation(size) for _ in range(passes)])
    matrix = np.zeros((len(scales) - 1, len(sizes)), np.float32)
    descend(vectors, examples.classes, COST * sizes.mean() / sizes, order, matrix)
    matrix -= matrix.mean(axis=1, keepdims=True)  # A word is evidence for the classes that it favours over the rest.
    return Weights(scales, matrix)


def _purity(tally: Tally, sizes: Array, word_count: int) -> Array:
    """Return one less each word's entropy over the classes: 0 if all use it alike, 1 for one class's own."""
    unseen = 1 / sizes.sum()  # added to each class's rate, so that one sighting is no proof
    rates = tally.documents / np.repeat(sizes, np.diff(tally.bounds))
    totals = np.bincount(tally.words, rates, word_count) + len(sizes) * unseen
    floor = unseen * np.log(unseen)
    sums = np.bincount(tally.words, (rates + unseen) * np.log(rates + unseen) - floor, word_count) + len(sizes) * floor
    return np.asarray(1 - (np.log(totals) - sums / totals) / np.log(len(sizes)))


@kernel
def descend(vectors: Vectors, classes: Array, costs: Array, order: Array, matrix: Array) -> None:
    """Fit `matrix` by dual coordinate descent on the squared hinge loss, taking the texts in `order`.

    A class's own examples cost `costs[class]` and want a score of 1; the others cost `COST` and want `-OTHERS_MARGIN`.
    """
    duals, scores = np.zeros((len(classes), len(costs)), np.float32), np.empty(len(costs), np.float32)
    for text in order:
        scores[:] = 0
        add_scores(vectors, text, matrix, scores)
        for own in range(len(costs)):
            sign, margin, cost = (1, 1.0, costs[own]) if own == classes[text] else (-1, OTHERS_MARGIN, COST)
            slack, old = 0.5 / cost, duals[text, own]
            new = max(0.0, old - (sign * scores[own] - margin + slack * old) / (vectors.known[text] ** 2 + slack))
            if new != old:
                duals[text, own], step = new, np.float32(sign * (new - old))
                for at in range(vectors.bounds[text], vectors.bounds[text + 1]):
                    matrix[vectors.words[np.uint64(at)], own] += step * vectors.values[np.uint64(at)]
