"""Multinomial naive Bayes, on counts that are damped and scaled to the text's length as the linear model's are."""

import numpy as np

from simlib.classify.counts import Examples
from simlib.classify.weights import Weights, vectorise
from simlib.jit import Array

SMOOTHING = 0.02  # of the mean word's mass; chosen on held-out training data


def train_bayes(examples: Examples, numbers: Array, word_count: int) -> Weights:
    """Return each word's log-likelihood by class. The classes' priors are left to the calibration."""
    scales = np.append(np.ones(word_count), 0).astype(np.float32)
    vectors = vectorise(examples.counts, examples.rows, numbers, scales)
    ends = vectors.bounds[np.searchsorted(examples.classes, np.arange(1, len(examples.sizes)))]
    by_class = zip(np.split(vectors.words, ends), np.split(vectors.values, ends), strict=True)
    masses = np.stack([np.bincount(words, values, word_count) for words, values in by_class], axis=1)
    # Smoothing shares, not counts, treats a small class as it does a large one.
    logs = np.log(masses / np.maximum(masses.sum(axis=0), 1e-9) * word_count + SMOOTHING)
    return Weights(scales, (logs - logs.mean(axis=1, keepdims=True)).astype(np.float32))
