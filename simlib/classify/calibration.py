"""Turns scores into confidences, by a softmax and then an isotonic correction, both fitted on held-out examples.

A softmax alone is too sure of its best answers, most of all where some labels are wrong, and too unsure of others.
So its chance is corrected to the share that was right among the held-out examples.
"""

from typing import NamedTuple

import numpy as np

from simlib.jit import Array

# How far a label is chosen as if all classes were equally common. At 0, a rare class is hardly ever chosen; at 1, it
# takes many documents that are not its own.
EVENNESS = 0.75
TERMS = 3  # for each method
# What a few examples leave the coefficients near, and how firmly, in units of the scores' spread.
EXPECTED, FIRMNESS = np.array([1.5, 0, 0]), np.array([1.0, 4, 4])
MIN_SLOPE = 0.05  # in the same units: whatever a few examples suggest, a higher score never speaks against its class
MAX_STEPS, TOLERANCE = 50, 1e-4
BAND_EXAMPLES, MAX_BANDS = 60, 15  # of the correction; narrower bands would fit the examples' luck
TINY = 1e-12


class Scores(NamedTuple):
    """What one method makes of several texts."""

    scores: Array
    """By text and class."""
    known: Array
    """From 0, for a text with nothing to go on, to 1."""
    smallness: Array
    """By class: the logarithm of how many times larger the largest class is."""


def stack_terms(*methods: Scores) -> Array:
    """Return what the coefficients multiply. The last two terms make up for what a small class's scores lack."""
    terms = [(s.scores, s.scores * s.smallness, s.known[:, None] * s.smallness) for s in methods]
    return np.stack([term for own in terms for term in own])


def probabilities(terms: Array, coefficients: Array) -> Array:
    """Return each text's chance of each class: a softmax of the weighted terms."""
    logits = np.einsum("t,tnc->nc", coefficients, terms)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def rebalance(chances: Array, scored: Scores) -> Array:
    """Return the chances if the small classes were commoner, which is what labels are chosen by."""
    odds = chances * np.exp(EVENNESS * scored.known[:, None] * scored.smallness)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_coefficients(terms: Array, truths: Array) -> Array:
    """Fit the coefficients that `probabilities` takes."""
    spreads = terms[::TERMS].std(axis=2).sum(axis=1) / max(len(truths), 1)
    units = np.array([(1 / spread, 1 / spread, 1) for spread in np.where(spreads > 0, spreads, 1)])
    expected, firmness = (units * EXPECTED / len(units)).ravel(), (FIRMNESS / units**2).ravel()
    coefficients = _maximise_likelihood(terms, truths, expected, firmness)
    return np.asarray(np.maximum(coefficients, (units * [MIN_SLOPE, 0, 0] - [0, 0, np.inf]).ravel()))


def _maximise_likelihood(terms: Array, truths: Array, expected: Array, firmness: Array) -> Array:
    """Return the coefficients under which the true classes are likeliest, by Newton's method.

    The examples are taken to hold one more mistake than they do, so that a few right answers don't give certainty.
    """
    size, class_count = terms.shape[1:]
    targets = np.full((size, class_count), 1 / (size + 2) / (class_count - 1))
    targets[np.arange(size), truths] = (size + 1) / (size + 2)
    coefficients, flat = expected, terms.reshape(len(terms), size * class_count)

    def evaluate(coefficients: Array) -> tuple[Array, float]:
        chances = probabilities(terms, coefficients)
        return chances, firmness @ (coefficients - expected) ** 2 / 2 - np.sum(targets * np.log(chances + 1e-300))

    chances, loss = evaluate(coefficients)
    for _ in range(MAX_STEPS):
        means = np.einsum("tnc,nc->tn", terms, chances)
        curvature = (flat * chances.ravel()) @ flat.T - means @ means.T + np.diag(firmness)
        slope = flat @ (chances - targets).ravel() + firmness * (coefficients - expected)
        step = np.linalg.solve(curvature, slope)
        if slope @ step < TOLERANCE:
            break
        while (tried := evaluate(coefficients - step))[1] > loss:
            step /= 2
        coefficients, (chances, loss) = coefficients - step, tried
    return coefficients


def fit_correction(chances: Array, right: Array, class_count: int) -> Array:
    """Fit a rising curve, and return its points: a row of log-odds, and a row of confidences.

    A mere guess stays one.
    """
    order, guess = np.argsort(chances, kind="stable"), 1 / class_count
    pooled: list[Array] = []
    for band in np.array_split(order, np.clip(len(order) // BAND_EXAMPLES, 1, MAX_BANDS)):
        pooled.append(np.array([len(band), _log_odds(chances[band]).sum(), right[band].sum()], float))
        while len(pooled) > 1 and pooled[-2][2] * pooled[-1][0] >= pooled[-1][2] * pooled[-2][0]:
            pooled.append(pooled.pop() + pooled.pop())
    sizes, odds, hits = np.array(pooled).T
    # Each band is taken to hold one more example, which was a guess: a few right answers must not give certainty.
    points = np.array([odds / np.maximum(sizes, 1), np.maximum.accumulate((hits + guess) / (sizes + 1))])
    anchors = np.array([_log_odds(np.array([0, guess])), [0, guess]])
    return np.hstack([anchors[:, (anchors < points[:, :1]).all(axis=0)], points])


def apply_correction(chances: Array, correction: Array) -> Array:
    """Map the chances of the chosen classes to confidences, in the same order of rank."""
    return np.asarray(np.interp(_log_odds(chances), correction[0], correction[1]))


def _log_odds(chances: Array) -> Array:
    return np.asarray(np.log((chances + TINY) / (1 - chances + TINY)))
