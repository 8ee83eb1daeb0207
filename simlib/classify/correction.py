"""Corrects confidence to the share that was right among held-out examples, by isotonic regression.

A softmax alone is too sure of its best answers, most of all where some labels are wrong, and too unsure of others.
"""

import numpy as np

from simlib.jit import Array

BAND_EXAMPLES, MAX_BANDS = 60, 15  # narrower bands would fit the examples' luck
TINY = 1e-12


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
