"""Each kernel and formula against a plain statement of it."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib.classify import linear, mining
from simlib.classify.calibration import (
    Scores,
    apply_correction,
    fit_coefficients,
    fit_correction,
    probabilities,
    stack_terms,
)
from simlib.classify.counts import Counts, document_frequencies, select_examples, tally_words
from simlib.classify.metrics import evaluate_predictions
from simlib.classify.rules import MAX_RULE_WORDS, match_rules
from simlib.classify.selection import select_features
from simlib.classify.weights import score_texts, strongest_words, vectorise
from simlib.text.bags import ABSENT

WORDS, CLASSES = 7, 3
BAG = st.dictionaries(st.integers(0, WORDS - 1), st.integers(1, 4), min_size=1)
LABELLED = st.lists(st.tuples(BAG, st.integers(0, CLASSES - 1)), min_size=1, max_size=90).map(
    lambda drawn: sorted(drawn, key=lambda example: example[1])
)


def examples(labelled, class_count=CLASSES):
    bags = [bag for bag, _ in labelled]
    words = np.array([word for bag in bags for word in bag], np.int32)
    occurrences = np.array([count for bag in bags for count in bag.values()], np.uint8)
    counts = Counts(words, occurrences, np.zeros_like(occurrences), np.cumsum([0, *map(len, bags)]))
    return select_examples(counts, np.arange(len(bags)), np.array([own for _, own in labelled]), class_count)


def vectors(labelled):
    numbers, given = np.array([*range(WORDS), ABSENT], np.int32), examples(labelled)
    return vectorise(given.counts, given.rows, numbers, np.ones(WORDS + 1, np.float32))


def dense(sparse):
    matrix = np.zeros((len(sparse.known), WORDS))
    matrix[np.repeat(np.arange(len(matrix)), np.diff(sparse.bounds)), sparse.words] = sparse.values
    return matrix


def select(labelled, selection, budget, min_frequency=1, class_count=CLASSES):
    given = examples(labelled, class_count)
    tally = tally_words(given, WORDS, min_frequency)
    return select_features(tally, given.sizes, document_frequencies(tally, WORDS), selection, budget)


@given(LABELLED, st.integers(1, 3))
def test_fstm_weighs_mutual_information_by_frequent_documents_and_mean_frequency(labelled, min_frequency):
    total, expected = examples(labelled).sizes.sum(), {}
    for own, size in Counter(own for _, own in labelled).items():
        for word in range(WORDS):
            if counts := [bag[word] for bag, other in labelled if other == own and word in bag]:
                information = math.log(len(counts) / size / (sum(word in bag for bag, _ in labelled) / total))
                frequent = sum(count >= min_frequency for count in counts)
                expected.setdefault(word, []).append(information * frequent * sum(counts) / len(counts))
    found = dict(zip(*select(labelled, "fstm", WORDS, min_frequency), strict=True))
    assert {word for word, scores in expected.items() if max(scores) > 1e-9} <= set(found)
    assert all(score > 0 and pytest.approx(score, abs=1e-9) in expected[word] for word, score in found.items())


def test_plain_mutual_information_prefers_a_rare_word_where_fstm_takes_the_common_one():
    labelled = [({0: 3, 1: 1}, 0), *[({0: 3}, 0)] * 9, ({0: 1}, 1), *[({2: 1}, 1)] * 9]
    assert select(labelled, "mi", 1, class_count=2).words.tolist() == [1]
    assert select(labelled, "fstm", 1, class_count=2).words.tolist() == [0]


def test_a_small_class_gets_its_share_of_the_features():
    labelled = [*[({0: 4, 1: 4, 2: 4}, 0)] * 40, *[({3: 4, 4: 4}, 1)] * 40, ({5: 1}, 2)]
    assert 5 in select(labelled, "fstm", 3).words


@given(LABELLED)
def test_scores_are_a_matrix_product_and_evidence_its_largest_terms(labelled):
    matrix = np.random.default_rng(0).normal(size=(WORDS, CLASSES)).astype(np.float32)
    texts, classes = vectors(labelled), examples(labelled).classes
    assert score_texts(texts, matrix) == pytest.approx(dense(texts) @ matrix, abs=1e-5)
    for found, gains in zip(strongest_words(texts, matrix, classes, 3), dense(texts) * matrix.T[classes], strict=True):
        assert [word for word in found if word != ABSENT] == [w for w in np.argsort(-gains)[:3] if gains[w] > 0]


@settings(max_examples=20)
@given(LABELLED)
def test_descent_reaches_the_minimum_of_the_squared_hinge_loss(labelled):
    texts, classes, costs = vectors(labelled), examples(labelled).classes, np.array([1.0, 2, 0.5])
    matrix, chance = np.zeros((WORDS, CLASSES), np.float32), np.random.default_rng(0)
    linear.descend(texts, classes, costs, chance.integers(len(classes), size=300 * len(classes)), matrix)
    own = classes[:, None] == np.arange(CLASSES)
    signs = np.where(own, 1, -1)
    shortfalls = np.maximum(np.where(own, 1, linear.OTHERS_MARGIN) - signs * (dense(texts) @ matrix), 0)
    gradient = matrix - 2 * dense(texts).T @ (np.where(own, costs, linear.COST) * signs * shortfalls)
    assert np.abs(gradient).max() < 1e-2


@given(LABELLED)
def test_rules_are_supported_ranked_and_each_needed_and_no_example_lacks_one_that_it_could_have(labelled):
    given = examples(labelled)
    rules = mining.mine_rules(vectors(labelled), given.classes, given.sizes, WORDS)

    def judged(words, own):
        holders = [other for bag, other in labelled if set(words) <= set(bag)]
        hits, miss = holders.count(own), math.sqrt(min(1, given.sizes[own] / given.sizes.mean()))
        supported = hits >= max(min(mining.MIN_EXAMPLES, given.sizes[own] - 1), 1)
        return supported * hits / (hits + miss * (len(holders) - hits + mining.ASSUMED_MISSES))

    left = [(bag, own, 0) for bag, own in labelled]
    assert list(rules.confidences) == sorted(rules.confidences, reverse=True)
    for words, own, confidence in zip(*rules, strict=True):
        words = set(words) - {ABSENT}
        assert judged(words, own) == pytest.approx(confidence)
        assert confidence >= mining.MIN_CONFIDENCE
        assert any(words <= set(bag) and other == own for bag, other, met in left if met < mining.COVERS)
        left = [(bag, other, met + (words <= set(bag))) for bag, other, met in left]
    assert all(judged([word], own) < mining.MIN_CONFIDENCE for bag, own, met in left if not met for word in bag)

    for found, (bag, _) in zip(match_rules(vectors(labelled), rules, WORDS, CLASSES), labelled, strict=True):
        applying = [number for number, words in enumerate(rules.words) if set(words) <= {*bag, ABSENT}]
        first = [min((n for n in applying if rules.classes[n] == own), default=len(rules.classes)) for own in range(3)]
        assert found.tolist() == first


def test_a_rule_has_several_words_where_no_fewer_will_do():
    whole = dict.fromkeys(range(MAX_RULE_WORDS), 1)
    parts = [(dict.fromkeys(part, 1), 1) for part in combinations(whole, MAX_RULE_WORDS - 1)]
    labelled = [(whole, 0)] * 12 + parts * 4
    given = examples(labelled, 2)
    rules = mining.mine_rules(vectors(labelled), given.classes, given.sizes, WORDS)
    assert (sorted(rules.words[0]), rules.classes[0]) == (list(whole), 0)


def test_calibration_recovers_the_chances_that_the_labels_were_drawn_by():
    chance = np.random.default_rng(0)
    terms = stack_terms(Scores(chance.normal(size=(5000, 4)), np.ones(5000), np.array([0, 0.5, 1, 2])))
    truth = np.array([2, 0.3, -0.7])
    classes = (probabilities(terms, truth).cumsum(axis=1) < chance.random((5000, 1))).sum(axis=1)
    assert fit_coefficients(terms, classes) == pytest.approx(truth, abs=0.1)


def test_a_few_misleading_examples_cannot_turn_the_scores_round():
    terms = stack_terms(Scores(np.array([[1.0, -1]] * 9), np.ones(9), np.zeros(2)))
    assert probabilities(terms, fit_coefficients(terms, np.ones(9, int)))[0].argmax() == 0


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=50), st.integers(1, 9), st.integers(2, 30))
def test_corrected_confidence_keeps_its_order_and_is_never_certain(outcomes, copies, class_count):
    chances, right = np.array(outcomes * copies).reshape(-1, 2).T
    confidences = apply_correction(np.linspace(0, 1), fit_correction(chances, right, class_count))
    assert (np.diff(confidences) > -1e-9).all()
    assert 0 <= confidences[0] <= confidences[-1] < 1


def test_the_measures_count_no_label_as_a_miss_but_as_no_ones_false_alarm():
    truths, classes = np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, ABSENT, 1, 2])
    found = evaluate_predictions("abc", truths, classes, np.array([1, 1, 0.5, 0, 0.5, 0.3]))
    assert found.confusion == [[2, 1, 0, 1], [0, 1, 1, 0], [0, 0, 0, 0]]
    assert [(c.precision, c.recall, c.f1) for c in found.classes] == [(1, 0.5, 0.6667), (0.5, 0.5, 0.5), (0, 0, 0)]
    assert (found.accuracy, found.unlabelled, found.macro_precision, found.macro_f1) == (0.5, 1, 0.75, 0.5833)
    assert found.calibration_error == 0.05
