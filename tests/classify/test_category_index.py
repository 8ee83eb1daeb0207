import pytest

from simlib import SimlibError, dedup
from simlib.classify.classifier import Classifier
from simlib.duplicates.classifier_options import resolve_method
from simlib.duplicates.sketches import sketch
from simlib.text.tokens import pack_texts
from tests.samples import EN, about, examples, ids, prose

GAME, BANK = about("sport", "a", 60), about("money", "b", 60)
ROWS = [{"id": "game", "text": f"{GAME} {EN}"}, {"id": "bank", "text": f"{BANK} {EN}"}, {"id": "odd", "text": prose(1)}]


@pytest.fixture
def trained():
    return Classifier.train(examples(Sport="sport", Money="money")).save()


def categories(corpus):
    corpus.classify()
    return {row["id"]: row["category"] for row in corpus.export()}


def test_stored_documents_are_labelled_as_pending_work_and_again_after_retraining(corpus, trained):
    corpus.ingest(ROWS[:1])
    assert categories(corpus) == {"game": "Sport"}
    corpus.ingest(ROWS[1:])
    assert (corpus.status().categories, corpus.status().later_stages["categories"]) == ({"Sport": 1}, 2)
    assert categories(corpus) == {"game": "Sport", "bank": "Money", "odd": None}
    Classifier.train(examples(Games="sport", Banks="money")).save()
    assert categories(corpus) == {"game": "Games", "bank": "Banks", "odd": None}
    corpus.delete("game")
    assert corpus.status().categories == {"Banks": 1}


def test_another_machine_labels_with_the_corpuss_model(corpus, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMLIB_HOME", str(tmp_path / "other"))
    Classifier.train(examples(Old="sport", Older="money")).save()
    monkeypatch.setenv("SIMLIB_HOME", str(tmp_path / "home"))
    Classifier.train(examples(New="sport", Newer="money")).save()
    corpus.classify()
    for home, row in (("other", ROWS[0]), ("empty", ROWS[1])):
        monkeypatch.setenv("SIMLIB_HOME", str(tmp_path / home))
        corpus.ingest([row])
        assert categories(corpus)[row["id"]].startswith("New")


def test_a_check_narrows_to_a_category_only_on_request(corpus, trained):
    corpus.ingest(ROWS)
    narrowed = corpus.check(EN, category="money")
    assert (ids(narrowed), narrowed.searched, narrowed.score) == (["bank"], 1, 1)
    assert (ids(corpus.check(EN)), corpus.check(EN).searched) == (["game", "bank"], 3)


def test_an_empty_category_never_makes_a_text_look_original(corpus, trained):
    corpus.ingest(ROWS[:1])
    report = corpus.check(EN, category="Money")
    assert (report.status, report.score) == ("unchecked", None)


def test_an_unknown_category_or_a_missing_model_is_named(corpus):
    with pytest.raises(SimlibError, match="classify train"):
        corpus.check(EN, category="Sport")
    Classifier.train(examples(Sport="sport", Money="money")).save()
    with pytest.raises(SimlibError, match="no category 'Art'; choose among"):
        corpus.check(EN, category="Art")


def test_dedup_in_a_category_leaves_the_others_alone(corpus, trained):
    rows = [{"id": f"{name}{copy}", "text": text} for name, text in (("g", GAME), ("b", BANK)) for copy in (1, 2)]
    assert [removal.id for removal in dedup(rows).removed] == ["g2", "b2"]
    assert [row["id"] for row in dedup(rows, category="Sport").kept] == ["g1", "b1", "b2"]
    corpus.ingest(rows, collection="stored")
    assert [removal.id for removal in dedup(rows, category="Money", against=corpus).removed] == ["b1", "b2"]
    assert [group.earliest_id for group in corpus.groups(category="Money")] == ["b1"]


def test_selected_words_hold_a_simhash_still_when_other_words_change(trained, folding):
    texts = pack_texts([f"{GAME} {prose(seed, 20)}.".encode() for seed in range(20)])

    def spread(features):
        tags = sketch(texts, resolve_method("paragraphs", 0.8, features), folding).tags[:, 0].tolist()
        return sum((tag ^ tags[0]).bit_count() for tag in tags)

    assert spread(trained) < spread(None) / 2
    with pytest.raises(SimlibError, match="only in the method paragraphs"):
        dedup([GAME], features=trained)
