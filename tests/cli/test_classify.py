import os

import pytest

from simlib.classify.classifier import Classifier
from simlib.classify.model_files import model_path
from tests import samples
from tests.classify.topics import rows

SIZES = {"bread": 20, "ships": 20}


@pytest.fixture
def examples(saved):
    return saved("examples.jsonl", rows(SIZES))


@pytest.fixture
def folders(tmp_path, saved):
    (tmp_path / "data").mkdir()
    for row in rows({"bread": 4, "体育": 3}):
        saved(f"data/{row['label']}/{row['id']}.txt", row["text"])
    saved("data/bread/old/one.txt", rows({"bread": 1}, seed=1)[0]["text"])


@pytest.mark.parametrize("method", ["linear", "bayes", "rules", "combined"])
def test_nothing_to_go_on_gets_no_label_in_a_row_of_its_own(simlib, saved, examples, method):
    assert simlib("classify", "train", examples, "--method", method).status == 0
    texts = ["", "...", "unheard of 生词", rows({"ships": 1}, seed=1)[0]["text"]]
    given = saved("new.jsonl", [{"id": number, "text": text} for number, text in enumerate(texts)])
    done = simlib("classify", "predict", given, "--json")
    assert (done.status, [row["id"] for row in done.rows]) == (0, [0, 1, 2, 3])
    assert [(row["label"], row["confidence"], row["evidence"]) for row in done.rows[:3]] == [(None, 0, [])] * 3
    assert (done.rows[3]["label"], done.rows[3]["collection"]) == ("ships", str(given))
    assert simlib("classify", "predict", given).out.count("nothing to go on") == 3


def test_evaluate_shows_each_class_and_the_confusions(simlib, saved, examples):
    trained = simlib("classify", "train", examples, "--json").rows[0]
    assert (trained["examples"], trained["held_out"]["macro_f1"], trained["id"]) == (SIZES, 1, Classifier.load().id)
    given = rows({"bread": 3, "ships": 2}, seed=1, purity=0.8)
    given[0]["label"], given[1]["label"] = "ships", " BREAD"
    test = saved("test.jsonl", [*given, {"text": "", "label": "rocks"}])
    done = simlib("classify", "evaluate", test, "--json")
    assert (done.status, done.rows[0]["confusion"]) == (0, [[2, 0, 0, 0], [1, 2, 0, 0], [0, 0, 0, 1]])
    assert "the model has no class 'rocks'" in done.err
    lines = [" ".join(line.split()) for line in simlib("classify", "evaluate", test).out.splitlines()]
    assert {"1 bread 2 0.667 1.000 0.800", "1 2 3 none", "2 ships 1 2 . ."} <= set(lines)


def test_very_many_classes_are_shown_as_their_commonest_confusions(simlib, saved):
    given = rows({f"topic{number}": 3 for number in range(35)}, purity=0.8)
    simlib("classify", "train", saved("many.jsonl", given))
    given[0]["label"] = "topic1"
    assert "1  topic1 → topic0" in simlib("classify", "evaluate", saved("test.jsonl", given)).out


@pytest.mark.parametrize("paths", [["data"], ["./data/"], ["data/bread", "data/体育"]])
def test_one_folder_per_class_however_it_is_named(simlib, folders, paths):
    assert simlib("classify", "train", *paths, "--json").rows[0]["examples"] == {"bread": 5, "体育": 3}
    for path, documents in (("data/体育", 3), ("data/体育/体育-0.txt", 1)):
        figures = simlib("classify", "evaluate", path, "--json").rows[0]
        assert (figures["documents"], figures["accuracy"]) == (documents, 1)


def test_a_file_beside_the_classes_folders_is_named_and_left_out(simlib, saved, folders):
    saved("data/README.txt", "About these files")
    done = simlib("classify", "train", "data")
    assert (done.status, Classifier.load().labels) == (3, ["bread", "体育"])
    assert "README.txt: has no label, and was left out; move it" in done.err


def test_a_spreadsheets_labels_are_merged_and_its_blanks_named(simlib, saved):
    lines = [f"{row['label']};{row['text']}" for row in rows(SIZES)]
    table = saved("a.csv", "\r\n".join(["Topic;Text", " ;no label", "Bread ;flour", *lines]), "utf-8-sig")
    done = simlib("classify", "train", table, "--label-column", "topic", "--json")
    assert (done.status, done.rows[0]["examples"]) == (3, {"bread": 21, "ships": 20})
    assert "line 2: has no label" in done.err
    assert "'Bread' is taken to be 'bread'" in done.err


@pytest.mark.parametrize(
    ("given", "flags", "message"),
    [
        (rows({"bread": 5}), [], "one class, 'bread'; add some of another"),
        (rows({"bread": 5, "ships": 1}), [], "'ships' has only one example"),
        ([*rows({"bread": 5}), *[{"text": "...", "label": "dots"}] * 3], [], "'dots' has only one example"),
        ([{"text": "flour"}] * 50, [], "no document has a label; give each row a `label`"),
        ([], [], "there are no documents"),
        ([{"text": "flour", "label": number} for number in range(2001)], [], "more than 2,000 different labels"),
        ([{"text": "flour", "label": label} for label in "aabb"], ["--method", "bayes"], "no word tells these"),
        (rows(SIZES), ["--features", "0"], "at least 1"),
        (rows(SIZES), ["--dictionary", "absent.txt"], "can't read the dictionary"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_model(simlib, saved, examples, given, flags, message):
    simlib("classify", "train", examples)
    before = model_path(None).read_bytes()
    done = simlib("classify", "train", saved("bad.jsonl", given), *flags)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert model_path(None).read_bytes() == before


@pytest.mark.parametrize("verb", ["predict", "evaluate"])
def test_with_no_model_it_says_how_to_make_one(simlib, examples, verb):
    done = simlib("classify", verb, examples)
    assert done.status == 2
    assert "no model yet; make one from labelled examples with `simlib classify train PATH`" in done.err
    assert "is not a simlib model" in simlib("classify", verb, examples, "--model", examples).err


def test_retraining_keeps_the_previous_model_even_when_run_twice(simlib, saved, examples):
    first = simlib("classify", "train", examples, "--json").rows[0]["id"]
    for _ in range(2):
        simlib("classify", "train", saved("more.jsonl", rows(SIZES | {"stars": 20})))
    home = model_path(None).parent
    assert sorted(path.name for path in home.glob("*model*")) == ["classifier.model", "classifier.previous.model"]
    assert Classifier.load(home / "classifier.previous.model").id == first != Classifier.load().id


def test_out_leaves_the_current_model_and_overwrites_no_other_file(simlib, examples):
    assert simlib("classify", "train", examples, "--out", "models/a.model").status == 0
    assert not model_path(None).exists()
    assert len(simlib("classify", "predict", examples, "--model", "models/a.model", "--json").rows) == 40
    before = examples.read_bytes()
    for out in (examples, "models", os.devnull):
        assert simlib("classify", "train", examples, "--out", out).status == 2
    assert examples.read_bytes() == before


def test_a_file_that_cannot_be_read_gets_no_label_and_exit_status_3(simlib, saved, examples):
    simlib("classify", "train", examples)
    done = simlib("classify", "predict", saved("broken.pdf", "not a PDF"), "--json")
    assert (done.status, [row["label"] for row in done.rows]) == (3, [None])
    assert "broken.pdf" in done.err


def test_labels_and_ids_cannot_control_the_terminal(simlib, saved):
    given = saved("a.jsonl", [row | {"id": "a\x1b[2J"} for row in rows({"\x1b[31mred": 5, "two\nlines": 5})])
    outputs = [simlib("classify", verb, given) for verb in ("train", "predict", "evaluate")]
    assert not any("\x1b" in done.out + done.err for done in outputs)
    assert outputs[1].out.count("\n") == 10


def test_the_corpus_is_labelled_counted_and_narrowed(simlib, saved):
    rows = saved("rows.jsonl", samples.examples(Sport="sport", Money="money"))
    simlib("ingest", rows)
    assert "classify train" in simlib("classify", "corpus").err
    simlib("classify", "train", rows)
    assert simlib("classify", "corpus", "--json").rows == [{"Money": 12, "Sport": 12}]
    assert "Categories:" in simlib("status").out
    draft = saved("draft.txt", samples.about("sport", 0))
    assert [simlib("check", draft, "--category", name, "--json").rows[0]["score"] for name in ("sport", "money")] == [
        1,
        0,
    ]


def test_a_shared_corpus_keeps_its_model_until_a_user_asks_to_replace_it(simlib, saved, url, tmp_path, monkeypatch):
    def train_on(machine, **labels):
        monkeypatch.setenv("SIMLIB_HOME", str(tmp_path / machine))
        assert simlib("classify", "train", saved("examples.jsonl", samples.examples(**labels))).status == 0

    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    simlib("ingest", saved("game.txt", samples.about("sport", "a", 60)))
    draft = saved("draft.txt", samples.about("sport", "a", 60))
    train_on("server", Sport="sport", Money="money")
    assert simlib("classify", "corpus", "--json").rows == [{"Sport": 1}]
    for machine in ("server", "laptop"):
        train_on(machine, Games="sport", Banks="money")
        assert simlib("check", draft, "--category", "Sport", "--json").rows[0]["score"] == 1
        assert "no category 'Games'" in simlib("check", draft, "--category", "Games").err
        assert simlib("run").status == 0
    kept = simlib("classify", "corpus", "--json")
    assert kept.rows == [{"Sport": 1}] and "--replace-model" in kept.err
    replaced = simlib("classify", "corpus", "--replace-model", "--json")
    assert replaced.rows == [{"Games": 1}] and "--replace-model" not in replaced.err


def test_the_store_in_simlib_home_follows_the_model_beside_it(simlib, saved):
    simlib("ingest", saved("game.txt", samples.about("sport", "a", 60)))
    for label in ("Sport", "Games"):
        simlib("classify", "train", saved("examples.jsonl", samples.examples(**{label: "sport"}, Money="money")))
        report = simlib(
            "check", saved("draft.txt", samples.about("sport", "a", 60)), "--category", label, "--json"
        ).rows[0]
        assert report["score"] == 1
