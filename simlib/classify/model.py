"""A trained model, and how it labels texts."""

from typing import NamedTuple

import numpy as np

from simlib.classify.calibration import Scored, evened, probabilities, terms_of
from simlib.classify.correction import corrected
from simlib.classify.counts import Counts
from simlib.classify.rules import MOST_WORDS, Rules, matches_of
from simlib.classify.weights import Vectors, Weights, scores_of, strongest, vectors_of
from simlib.jit import Array
from simlib.text.bags import ABSENT

EVIDENCE_WORDS = 5


class Learnt(NamedTuple):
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


class Opinions(NamedTuple):
    """What each part of a model makes of several texts: its weights first, then its rules."""

    scored: list[Scored]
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


def vectors_for(learnt: Learnt, counts: Counts, rows: Array, numbers: Array) -> Vectors:
    scales = learnt.weights.scales if learnt.weights else np.ones(learnt.word_count + 1, np.float32)
    return vectors_of(counts, rows, numbers, scales)


def opinions_of(learnt: Learnt, vectors: Vectors) -> Opinions:
    scored, smallness = [], learnt.smallness
    if learnt.weights:
        scored.append(Scored(scores_of(vectors, learnt.weights.matrix), vectors.known, smallness))
    if not (rules := learnt.rules):
        return Opinions(scored, np.zeros(len(vectors.known), np.int64), None)
    matches = matches_of(vectors, rules, learnt.word_count, len(smallness))
    firsts, strengths = matches.min(axis=1), np.append(-np.log1p(-rules.confidences), 0)
    scored.append(Scored(strengths[matches], (firsts < len(rules.classes)).astype(float), smallness))
    return Opinions(scored, firsts, np.append(rules.classes, ABSENT)[firsts])


def proposals_of(opinions: Opinions, coefficients: list[Array]) -> list[Proposals]:
    proposals = []
    for scored, own in zip(opinions.scored, coefficients, strict=False):
        chances = probabilities(terms_of(scored), own)
        even = evened(chances, scored)
        if opinions.rule_classes is not None and scored is opinions.scored[-1]:
            classes = opinions.rule_classes
        else:
            classes = np.where(scored.known > 0, even.argmax(axis=1), ABSENT)
        proposals.append(Proposals(classes, _chances_of(classes, chances), _chances_of(classes, even)))
    return proposals


def decide(opinions: Opinions, tuning: Tuning) -> Decisions:
    classes, chances, by_rule = uncorrected(opinions, tuning.coefficients, tuning.thresholds)
    return Decisions(classes, corrected(chances, tuning.correction) * (classes != ABSENT), by_rule)


def uncorrected(opinions: Opinions, coefficients: list[Array], thresholds: Array) -> Decisions:
    proposals = proposals_of(opinions, coefficients)
    if len(proposals) == 1:
        classes, confidences, _ = proposals[0]
        return Decisions(classes, confidences, (classes != ABSENT) & (opinions.rule_classes is not None))
    bayes, rule = proposals
    by_rule = (rule.classes != ABSENT) & (rule.claims - bayes.claims > thresholds[rule.classes])
    classes = np.where(by_rule, rule.classes, bayes.classes)
    chances = probabilities(terms_of(*opinions.scored), coefficients[-1])
    return Decisions(classes, _chances_of(classes, chances), by_rule)


def explained(learnt: Learnt, tuning: Tuning, vectors: Vectors) -> tuple[Decisions, Array]:
    """Also each text's words that decided, then `ABSENT`. A class that no word speaks for is not given."""
    opinions = opinions_of(learnt, vectors)
    decisions = decide(opinions, tuning)
    words = np.full((len(decisions.classes), EVIDENCE_WORDS), ABSENT)
    if learnt.weights:
        words = strongest(vectors, learnt.weights.matrix, decisions.classes, EVIDENCE_WORDS)
    if learnt.rules:
        words[decisions.by_rule] = ABSENT
        words[decisions.by_rule, :MOST_WORDS] = learnt.rules.words[opinions.first_rules[decisions.by_rule]]
    baseless = words[:, 0] == ABSENT
    decisions.classes[baseless], decisions.confidences[baseless] = ABSENT, 0
    return decisions, words


def _chances_of(classes: Array, chances: Array) -> Array:
    return np.where(classes == ABSENT, 0, chances[np.arange(len(classes)), classes])
