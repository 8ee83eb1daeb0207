"""Fits a model's confidence, and its choice between rules and Bayes, to examples that it has not seen."""

import numpy as np

from simlib.classify.calibration import EVENNESS, fit_coefficients, fit_correction, stack_terms
from simlib.classify.model import PartScores, Tuning, decide_uncorrected, propose_classes
from simlib.jit import Array
from simlib.text.bags import ABSENT

THRESHOLDS = np.linspace(-1, 1, 41)  # from "a rule always decides" to "never"
# A threshold must set right this many more examples for each unit that it strays: a class has few disputes to go by.
STRAYING_COST = 8


def fit_tuning(part_scores: PartScores, truths: Array) -> Tuning:
    """Fit the calibration, the thresholds and the correction to the scores of held-out examples."""
    parts = [[scored] for scored in part_scores.scored] + [part_scores.scored] * (len(part_scores.scored) > 1)
    coefficients = []
    for part in parts:
        judged = part[0].known > 0
        coefficients.append(fit_coefficients(stack_terms(*part)[:, judged], truths[judged]))
    thresholds = np.zeros(len(part_scores.scored[0].smallness))
    if len(part_scores.scored) > 1:
        bayes, rule = propose_classes(part_scores, coefficients)
        gains = ((rule.classes == truths).astype(int) - (bayes.classes == truths)) * (rule.classes != ABSENT)
        gains = gains * np.exp(EVENNESS * part_scores.scored[0].smallness[truths])
        by_threshold = gains * (rule.claims - bayes.claims > THRESHOLDS[:, None])
        shared = _choose(by_threshold, 0)
        thresholds[:] = [_choose(by_threshold[:, rule.classes == own], shared) for own in range(len(thresholds))]
    classes, chances, _ = decide_uncorrected(part_scores, coefficients, thresholds)
    labelled = classes != ABSENT
    correction = fit_correction(chances[labelled], (classes == truths)[labelled], len(thresholds))
    return Tuning(coefficients, thresholds, correction)


def _choose(gains: Array, expected: float) -> float:
    return float(THRESHOLDS[np.argmax(gains.sum(axis=1) - STRAYING_COST * np.abs(THRESHOLDS - expected))])
