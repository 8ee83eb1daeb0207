import json
import random

import pytest

from simlib import Classifier, Corpus
from simlib.classify.category_index import get_corpus_classifier
from simlib.classify.retraining import retrain
from simlib.classify.training import Recipe
from simlib.readers.options import DEFAULTS
from tests.samples import about, prose

CLASSES = {"sport": "ball", "finance": "money"}


def rows(seeds, **labels):
    return [{"text": about(subject, seed), "label": label} for label, subject in labels.items() for seed in seeds]


OLD = rows(range(40), **CLASSES)


@pytest.fixture
def train(tmp_path):
    def written(name, examples):
        (path := tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in examples))
        return path

    def run(examples, test=None, force=False):
        paths = written("examples.jsonl", examples), test and written("test.jsonl", test)
        before = get_corpus_classifier(corpus.database)
        verdict = retrain(corpus.database, *paths, recipe=Recipe(), options=DEFAULTS, force=force, on_problem=print)
        assert get_corpus_classifier(corpus.database).id == Classifier.load().id
        assert verdict.replaced == (not before or before.id != Classifier.load().id)
        return verdict

    with Corpus.open() as corpus:
        yield run


def test_the_same_examples_change_nothing(train):
    assert train(OLD).replaced and not train(OLD).replaced


def test_a_model_that_knows_more_wins_on_examples_that_neither_has_seen(train):
    train(OLD)
    verdict = train(OLD + rows(range(60), sport="chess", finance="tax"))
    assert verdict.replaced and "neither" in verdict.basis and verdict.new_f1 > verdict.old_f1
    assert Classifier.load().training.examples == {"finance": 100, "sport": 100}


@pytest.mark.parametrize("seed", range(4))
def test_examples_with_random_labels_leave_the_old_model(train, seed):
    train(OLD)
    noise = [
        row | {"label": random.Random(f"{seed} {row}").choice([*CLASSES])} for row in rows(range(50, 110), **CLASSES)
    ]
    assert not train(OLD + noise).replaced
    assert train(OLD + noise, force=True).replaced


def test_an_old_model_gets_no_credit_for_what_it_learnt_by_heart(train):
    by_heart = [{"text": prose(f"{label} {seed}"), "label": label} for label in CLASSES for seed in range(60)]
    Classifier.train(by_heart).save()
    assert Classifier.load().evaluate(by_heart).macro_f1 == 1
    assert train(by_heart + OLD).replaced


def test_test_examples_decide_and_are_never_trained_on(train):
    train(OLD)
    test = rows(range(40, 50), **CLASSES)
    verdict = train(rows(range(50, 90), sport="money", finance="ball"), test + OLD)
    assert (verdict.replaced, verdict.basis, verdict.old_f1, verdict.new_f1) == (False, "20 test examples", 1, 0)
    assert train(rows(range(55), **CLASSES), test).replaced
    assert Classifier.load().training.examples == {"finance": 45, "sport": 45}


def test_a_model_that_drops_classes_does_not_replace_the_old_one(train):
    train(OLD + rows(range(40), art="paint", travel="train"))
    fewer = rows(range(40, 140), **CLASSES)
    verdict = train(fewer)
    assert not verdict.replaced and "no class 'art', 'travel'" in verdict.basis
    assert not train(fewer, rows(range(140, 150), **CLASSES)).replaced
    assert train(fewer, force=True).replaced


def in_language(language, seeds):
    vocabularies = {
        "en": ["goal match coach striker league referee stadium", "bank loan interest shares market profit bond"],
        "zh": ["足球 比赛 教练 前锋 联赛 裁判 球场", "银行 贷款 利息 股票 市场 利润 债券"],
    }[language]
    return [
        {"text": " ".join(random.Random(seed).choices(words.split(), k=6)), "label": label}
        for label, words in zip(CLASSES, vocabularies, strict=True)
        for seed in seeds
    ]


@pytest.mark.parametrize(("old", "new"), [(["en"], "zh"), (["zh"], "en"), (["en", "zh"], "zh"), (["en", "zh"], "en")])
def test_a_model_that_lacks_a_language_does_not_replace_the_old_one(train, old, new):
    train([row for language in old for row in in_language(language, range(40))])
    verdict = train(in_language(new, range(40, 140)))
    assert not verdict.replaced and "another language" in verdict.basis


def test_a_model_that_adds_a_language_and_a_class_replaces_the_old_one(train):
    train(known := in_language("en", range(40)))
    assert train(known + in_language("zh", range(60)) + rows(range(60), art="paint")).replaced
