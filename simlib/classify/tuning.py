"""Fits a model's confidence, and its choice between rules and Bayes, to examples that it has not seen."""

import numpy as np

from simlib.classify.calibration import EVENNESS, fitted, terms_of
from simlib.classify.correction import fitted_correction
from simlib.classify.model import Opinions, Tuning, proposals_of, uncorrected
from simlib.jit import Array
from simlib.text.bags import ABSENT

THRESHOLDS = np.linspace(-1, 1, 41)  # from "a rule always decides" to "never"
# A threshold must set right this many more examples for each unit that it strays: a class has few disputes to go by.
STRAYING_COST = 8


def tuning_of(opinions: Opinions, truths: Array) -> Tuning:
    parts = [[scored] for scored in opinions.scored] + [opinions.scored] * (len(opinions.scored) > 1)
    coefficients = []
    for part in parts:
        judged = part[0].known > 0
        coefficients.append(fitted(terms_of(*part)[:, judged], truths[judged]))
    thresholds = np.zeros(len(opinions.scored[0].smallness))
    if len(opinions.scored) > 1:
        bayes, rule = proposals_of(opinions, coefficients)
        gains = ((rule.classes == truths).astype(int) - (bayes.classes == truths)) * (rule.classes != ABSENT)
        gains = gains * np.exp(EVENNESS * opinions.scored[0].smallness[truths])
        by_threshold = gains * (rule.claims - bayes.claims > THRESHOLDS[:, None])
        shared = _best(by_threshold, 0)
        thresholds[:] = [_best(by_threshold[:, rule.classes == own], shared) for own in range(len(thresholds))]
    classes, chances, _ = uncorrected(opinions, coefficients, thresholds)
    labelled = classes != ABSENT
    correction = fitted_correction(chances[labelled], (classes == truths)[labelled], len(thresholds))
    return Tuning(coefficients, thresholds, correction)


def _best(gains: Array, expected: float) -> float:
    return float(THRESHOLDS[np.argmax(gains.sum(axis=1) - STRAYING_COST * np.abs(THRESHOLDS - expected))])
