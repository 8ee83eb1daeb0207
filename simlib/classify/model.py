"""A trained model, and how it labels texts."""

from typing import NamedTuple

import numpy as np

from simlib.classify.calibration import Scores, apply_correction, probabilities, rebalance, stack_terms
from simlib.classify.counts import Counts
from simlib.classify.rules import MAX_RULE_WORDS, Rules, match_rules
from simlib.classify.weights import Vectors, Weights, score_texts, strongest_words, vectorise
from simlib.jit import Array
from simlib.text.bags import ABSENT

EVIDENCE_WORDS = 5


class Parameters(NamedTuple):
    """What the examples taught. `linear` and `bayes` have weights, `rules` has rules, and `combined` has both."""

    word_count: int
    smallness: Array
    weights: Weights | None
    rules: Rules | None


class Tuning(NamedTuple):
    """What held-out examples taught."""

    coefficients: list[Array]
    """Of the calibration: for each part of the model, and then, if there are two, for both together."""
    thresholds: Array
    """By class, for `combined`: how much more confident than Bayes a rule must be to decide."""
    correction: Array


class PartScores(NamedTuple):
    """What each part of a model makes of several texts: its weights first, then its rules."""

    scored: list[Scores]
    first_rules: Array
    """For each text; the number of rules if none applies."""
    rule_classes: Array | None


class Proposals(NamedTuple):
    """What one part of a model would decide alone."""

    classes: Array
    confidences: Array
    claims: Array
    """Its confidences if the small classes were commoner, by which the two parts are compared."""


class Decisions(NamedTuple):
    classes: Array
    """`ABSENT` where there is nothing to go on."""
    confidences: Array
    by_rule: Array


def vectorise_texts(parameters: Parameters, counts: Counts, rows: Array, numbers: Array) -> Vectors:
    """Turn the counts of the texts in `rows` into vectors, scaled as this model's are."""
    scales = parameters.weights.scales if parameters.weights else np.ones(parameters.word_count + 1, np.float32)
    return vectorise(counts, rows, numbers, scales)


def score_parts(parameters: Parameters, vectors: Vectors) -> PartScores:
    """Score the texts with each part of a model."""
    scored, smallness = [], parameters.smallness
    if parameters.weights:
        scored.append(Scores(score_texts(vectors, parameters.weights.matrix), vectors.known, smallness))
    if not (rules := parameters.rules):
        return PartScores(scored, np.zeros(len(vectors.known), np.int64), None)
    matches = match_rules(vectors, rules, parameters.word_count, len(smallness))
    firsts, strengths = matches.min(axis=1), np.append(-np.log1p(-rules.confidences), 0)
    scored.append(Scores(strengths[matches], (firsts < len(rules.classes)).astype(float), smallness))
    return PartScores(scored, firsts, np.append(rules.classes, ABSENT)[firsts])


def propose_classes(part_scores: PartScores, coefficients: list[Array]) -> list[Proposals]:
    """Return the class that each part of a model would choose alone."""
    proposals = []
    for scored, own in zip(part_scores.scored, coefficients, strict=False):
        chances = probabilities(stack_terms(scored), own)
        even = rebalance(chances, scored)
        if part_scores.rule_classes is not None and scored is part_scores.scored[-1]:
            classes = part_scores.rule_classes
        else:
            classes = np.where(scored.known > 0, even.argmax(axis=1), ABSENT)
        proposals.append(Proposals(classes, _pick_chances(classes, chances), _pick_chances(classes, even)))
    return proposals


def decide(part_scores: PartScores, tuning: Tuning) -> Decisions:
    """Return each text's class and its calibrated confidence."""
    classes, chances, by_rule = decide_uncorrected(part_scores, tuning.coefficients, tuning.thresholds)
    return Decisions(classes, apply_correction(chances, tuning.correction) * (classes != ABSENT), by_rule)


def decide_uncorrected(part_scores: PartScores, coefficients: list[Array], thresholds: Array) -> Decisions:
    """Return each text's class and its confidence before the isotonic correction."""
    proposals = propose_classes(part_scores, coefficients)
    if len(proposals) == 1:
        classes, confidences, _ = proposals[0]
        return Decisions(classes, confidences, (classes != ABSENT) & (part_scores.rule_classes is not None))
    bayes, rule = proposals
    by_rule = (rule.classes != ABSENT) & (rule.claims - bayes.claims > thresholds[rule.classes])
    classes = np.where(by_rule, rule.classes, bayes.classes)
    chances = probabilities(stack_terms(*part_scores.scored), coefficients[-1])
    return Decisions(classes, _pick_chances(classes, chances), by_rule)


def decide_with_evidence(parameters: Parameters, tuning: Tuning, vectors: Vectors) -> tuple[Decisions, Array]:
    """Return the decisions, and the words that decided each, padded with `ABSENT`.

    A class that no word speaks for is not given.
    """
    part_scores = score_parts(parameters, vectors)
    decisions = decide(part_scores, tuning)
    words = np.full((len(decisions.classes), EVIDENCE_WORDS), ABSENT)
    if parameters.weights:
        words = strongest_words(vectors, parameters.weights.matrix, decisions.classes, EVIDENCE_WORDS)
    if parameters.rules:
        words[decisions.by_rule] = ABSENT
        words[decisions.by_rule, :MAX_RULE_WORDS] = parameters.rules.words[part_scores.first_rules[decisions.by_rule]]
    baseless = words[:, 0] == ABSENT
    decisions.classes[baseless], decisions.confidences[baseless] = ABSENT, 0
    return decisions, words


def _pick_chances(classes: Array, chances: Array) -> Array:
    return np.where(classes == ABSENT, 0, chances[np.arange(len(classes)), classes])
