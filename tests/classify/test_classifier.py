import pickle
import random
from hashlib import sha256
from typing import get_args

import msgspec
import numpy as np
import pytest

from simlib import SimlibError
from simlib.classify import classifier as module
from simlib.classify import serialization, training
from simlib.classify.classifier import Classifier
from simlib.classify.results import Method
from simlib.text.words import hash_words
from tests.classify.topics import rows
from tests.samples import TRADITIONAL, ZH, words

EVEN = {"bread": 60, "ships": 60, "stars": 60}


@pytest.fixture(scope="module", params=get_args(Method))
def trained(request):
    return Classifier.train(rows(EVEN), method=request.param)


def test_every_method_labels_new_texts_and_gives_their_own_words_as_evidence(trained):
    unseen = rows(EVEN, seed=1)
    assert trained.evaluate(unseen).accuracy > 0.9 < trained.training.held_out.accuracy
    for row, found in zip(unseen, trained.predict(unseen), strict=True):
        assert found.id == row["id"]
        assert set(found.evidence) <= set(row["text"].split())
        assert bool(found.evidence) == bool(found.decided_by) == bool(found.confidence) == (found.label is not None)
    best = [found.evidence[0] in words(found.label, 40) for found in trained.predict(unseen) if found.label]
    assert np.mean(best) > 0.9


def test_the_quick_labels_are_the_predictions_whatever_the_batches(trained, monkeypatch):
    texts = [row["text"] for row in rows(EVEN, seed=2, length=4)] + [""]
    predicted = [(found.label, found.confidence) for found in trained.predict(texts)]
    monkeypatch.setattr(module, "BATCH_CHARACTERS", 500)
    assert trained.label_texts([text.encode() for text in texts]) == predicted
    assert trained.label_texts([]) == []


def test_training_again_gives_the_same_bytes_and_they_load(trained):
    data = trained.to_bytes()
    assert Classifier.train(rows(EVEN), method=trained.training.method).to_bytes() == data
    assert Classifier.from_bytes(data).id == trained.id != Classifier.train(rows(EVEN, seed=3)).id


def test_the_features_are_the_topics_words_whatever_the_method(trained, folding):
    hashes, weights = trained.features()
    assert (hashes[1:] > hashes[:-1]).all()
    assert (weights > 0).all()
    topical = hash_words([word for topic in EVEN for word in words(topic, 40)], folding)
    assert np.isin(hashes[np.argsort(-weights)[:100]], topical).all()


@pytest.mark.parametrize("method", get_args(Method))
def test_confidence_is_the_share_that_is_right(method):
    noisy = {"sizes": dict.fromkeys(EVEN, 500), "noise": 0.3, "length": 12}
    figures = Classifier.train(rows(**noisy), method=method).evaluate(rows(seed=1, **noisy))
    assert figures.accuracy < 0.85
    assert figures.calibration_error < 0.06


@pytest.mark.parametrize("method", get_args(Method))
def test_a_class_fifty_times_smaller_is_still_found(method):
    classifier = Classifier.train(rows({"bread": 600, "ships": 600, "stars": 12}), method=method)
    small = classifier.evaluate(rows(EVEN, seed=1)).classes[2]
    assert min(small.precision, small.recall) > 0.8


def test_rules_decide_where_they_know_more_than_bayes():
    chance, labels = random.Random(0), {"red oak": "a", "blue elm": "a", "red elm": "b", "blue oak": "b"}
    pairs = chance.choices(list(labels), k=300)  # Each word alone is as common in "a" as in "b".
    given = [{"text": f"{pair} {n}", "label": labels[pair]} for n, pair in enumerate(pairs)] + rows({"stars": 150})
    bayes, combined = (Classifier.train(given, method=method) for method in ("bayes", "combined"))
    assert bayes.training.held_out.accuracy < 0.85 < 0.99 < combined.training.held_out.accuracy
    for pair, found in zip(labels, combined.predict(list(labels)), strict=True):
        assert (found.label, found.decided_by, set(found.evidence)) == (labels[pair], "rule", set(pair.split()))


@pytest.mark.parametrize("method", get_args(Method))
def test_two_examples_a_class_are_enough(method):
    texts = {"bread": ["the flour and the oven", "an oven of flour"], "ships": ["the sail and a mast", "mast, sail"]}
    classifier = Classifier.train([{"text": t, "label": label} for label in texts for t in texts[label]], method=method)
    found = list(classifier.predict(["hot oven", "tall mast"]))
    assert [each.label for each in found] == ["bread", "ships"]
    assert all(each.confidence < 0.95 for each in found)


def test_a_word_that_all_classes_use_alike_is_nothing_to_go_on():
    given = [{"text": text, "label": text[-5:]} for text in ["the bread", "the ships"] * 3]
    classifier = Classifier.train(given, features=2)
    assert [label for label, _ in classifier.label_texts([b"the", b"the ships"])] == [None, "ships"]


def test_copies_do_not_flatter_the_held_out_figures():
    senseless = rows(EVEN, purity=0)
    assert Classifier.train(senseless * 3).training.held_out.accuracy < 0.5


def test_past_the_limit_on_weights_the_commonest_words_stay(monkeypatch):
    monkeypatch.setattr(training, "MAX_WEIGHTS", 3 * 420)
    classifier = Classifier.train([row | {"text": f"{row['text']} once{n}"} for n, row in enumerate(rows(EVEN))])
    assert classifier.training.words == 420
    assert classifier.evaluate(rows(EVEN, seed=1)).accuracy > 0.9


def test_traditional_text_gets_the_same_answer_and_the_model_keeps_the_users_words(tmp_path):
    (tmp_path / "words.txt").write_text("安静书房\n", "utf-8")
    texts = {"图书": [ZH, "安静书房里有旧报纸"], "体育": ["球队赢得比赛", "比赛里球队进球"]}
    given = [{"text": text, "label": label} for label in texts for text in texts[label]]
    classifier = Classifier.from_bytes(Classifier.train(given, dictionary=tmp_path / "words.txt").to_bytes())
    simplified, traditional, own = classifier.predict([{"id": 1, "text": t} for t in (ZH, TRADITIONAL, "安靜書房")])
    assert simplified == traditional
    assert (own.label, own.evidence) == ("图书", ["安静书房"])


def test_words_hash_as_they_did_when_this_format_was_fixed(folding):
    assert (serialization.FORMAT, *hash_words(["bread", "图书"], folding)) == (
        1,
        0x522B91EAD13BF9CE,
        0xCCFF27104CFFBA27,
    )


def test_a_damaged_foreign_or_newer_file_is_refused(trained):
    data = trained.to_bytes()
    for broken in (data[:19], data[:50], data[:-1], data + b"\n", data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]):
        with pytest.raises(SimlibError, match="is damaged"):
            Classifier.from_bytes(broken)
    for foreign in (b"", pickle.dumps(EVEN)):
        with pytest.raises(SimlibError, match="is not a simlib model"):
            Classifier.from_bytes(foreign)
    with pytest.raises(SimlibError, match=r"newer simlib.*upgrade"):
        Classifier.from_bytes(data.replace(b"classifier 1", b"classifier 99", 1))


@pytest.mark.parametrize("name", ["hashes", "scales", "matrix", "rule_words", "rule_classes"])
def test_a_file_whose_arrays_do_not_fit_is_refused_despite_its_checksum(name):
    heading, _, body = Classifier.train(rows(EVEN), method="combined").to_bytes().split(b"\n", 2)
    contents = msgspec.msgpack.decode(body)
    array = contents["arrays"][name]
    contents["arrays"][name] = b"\x01" * 8 + array[8:] if name.startswith("rule") else array[8:]
    body = msgspec.msgpack.encode(contents)
    with pytest.raises(SimlibError, match="is damaged"):
        Classifier.from_bytes(b"\n".join([heading, sha256(body).hexdigest().encode(), body]))


def test_in_python_a_path_is_a_folder_of_classes_and_a_problem_is_a_warning(tmp_path):
    for row in rows({"bread": 5, "ships": 5}):
        (tmp_path / row["label"]).mkdir(exist_ok=True)
        (tmp_path / row["label"] / f"{row['id']}.txt").write_text(row["text"])
    assert Classifier.train(str(tmp_path)).labels == ["bread", "ships"]
    with pytest.warns(UserWarning, match="has no label"):
        assert Classifier.train([tmp_path / "ships", tmp_path / "bread", "no label"]).labels == ["bread", "ships"]
