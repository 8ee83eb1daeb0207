"""Training again, and keeping the old model if the new one is worse.

A model is right about what it was trained on, so the two are compared on examples that neither has seen. To know which
those are, hashes of each model's examples are kept beside it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path

import numpy as np

from simlib import settings
from simlib.classify.category_index import get_corpus_classifier, install_model
from simlib.classify.classifier import Classifier
from simlib.classify.examples import MIN_EXAMPLES, LabelEncoder, build_training_set, join_labels
from simlib.classify.labels import OnProblem, label_key, read_labelled
from simlib.classify.metrics import evaluate_predictions
from simlib.classify.serialization import encode_model
from simlib.classify.training import FOLDS, Recipe, train
from simlib.document import Document
from simlib.files import write_atomically
from simlib.jit import Array
from simlib.language.lexicon import english_counts, load_lexicon
from simlib.progress import no_progress
from simlib.readers.options import ReadOptions
from simlib.store.database import Database
from simlib.store.keys import hash_key
from simlib.text.bags import ABSENT
from simlib.text.words import hash_words

MIN_TEST_EXAMPLES, MAX_TEST_EXAMPLES = 20, 5000  # examples: fewer decide by chance, and more would only fill the memory
CLEAR_LEAD = 2  # standard deviations of a sign test
SLACK = 0.02  # of macro-F1, by which figures from two different sets of held-out examples differ anyway
RANKED_WORDS = 1000  # of a model's strongest, among which its languages are counted
MIN_LANGUAGE_SHARE = 0.05  # of those, for a language to be one of the model's; in Chinese news, 1% are English
KEY_WORDS = 100  # of each language, which the new examples should hold
MIN_KNOWN_SHARE = 0.5  # of those; 25 fresh examples a class hold over 60%, and another language about 20%


@dataclass(frozen=True)
class RetrainResult:
    replaced: bool
    basis: str
    """What the two were judged on, or why they were not."""
    old_f1: float | None = None
    new_f1: float | None = None


def retrain(
    database: Database,
    examples: Path,
    test: Path | None = None,
    *,
    recipe: Recipe,
    options: ReadOptions,
    force: bool = False,
    on_problem: OnProblem,
) -> RetrainResult:
    """Train a new model, and install it unless it is worse than the corpus's.

    It learns from all of `examples` but those in `test`, and takes over the old one's dictionary.
    """
    old = get_corpus_classifier(database)
    words, seen = (old.dictionary, _read_example_keys(old)) if old else ("", None)
    tests = {_key(d): d for d in read_labelled(test, options, on_problem, no_progress)} if test else {}

    def read(tell: OnProblem = lambda _: None) -> Iterator[Document]:
        return (d for d in read_labelled(examples, options, tell, no_progress) if _key(d) not in tests)

    def fit(documents: Iterator[Document]) -> tuple[Classifier, Array]:
        """Return a model, and the hashes of all its examples' words."""
        given = build_training_set(documents, load_lexicon(words), lambda _: None)
        return Classifier(encode_model(train(given, recipe, words, no_progress))), given.hashes

    labels = {_key(document): label_key(document.label or "") for document in read(on_problem)}
    new, vocabulary = fit(read())
    if not old or force:
        verdict = RetrainResult(True, "it was asked for" if old else "there was no model")
    elif new.id == old.id:
        verdict = RetrainResult(False, "these examples give the very same model")
    elif loss := _describe_loss(old, new, vocabulary):
        verdict = RetrainResult(False, f'{loss}; if that is meant, choose "Even if worse"')
    elif unseen := [document for key, document in tests.items() if key not in (seen or ())]:
        (old_f1, new_f1), _ = _compare_models(old, new, unseen)
        verdict = RetrainResult(new_f1 >= old_f1, f"{len(unseen):,} test examples", old_f1, new_f1)
    elif seen is not None and len(held := _choose_held_out(labels, seen)) >= MIN_TEST_EXAMPLES:
        trial, _ = fit(document for document in read() if _key(document) not in held)
        held_documents = {key: document for document in read() if (key := _key(document)) in held}
        verdict = _judge_on_new_examples(old, trial, new, list(held_documents.values()))
    else:
        verdict = _judge_on_own_figures(old, new)
    if verdict.replaced or (old and new.id == old.id):
        write_atomically(_examples_path(new), [np.array(list(labels), "<i8").tobytes()])
    if verdict.replaced:
        new.save()
        install_model(database)
    return verdict


def _describe_loss(old: Classifier, new: Classifier, vocabulary: Array) -> str | None:
    """Say why the new model can't do the old one's job, if so. Scores on the new examples would not show it."""
    kept = {label_key(label) for label in new.labels}
    if dropped := [label for label in old.labels if label_key(label) not in kept]:
        return f"the new examples have no class {join_labels(dropped)}"
    for strongest in _strongest_words(old):
        if (known := np.isin(strongest, vocabulary).sum()) < MIN_KNOWN_SHARE * len(strongest):
            share = f"only {known} of the old model's {len(strongest)} strongest words in one of its languages"
            return f"the new examples are in another language or on other subjects: they hold {share}"
    return None


def _strongest_words(model: Classifier) -> list[Array]:
    """Return the hashes of a model's strongest English words, and of its others, so that no language hides another."""
    hashes, weights = model.features()
    hashes = hashes[np.argsort(-weights, kind="stable")[:RANKED_WORDS]]
    english = hash_words(english_counts().decode("utf-8-sig").split()[::2], load_lexicon().folding)
    is_english = np.isin(hashes, english)
    groups = hashes[is_english], hashes[~is_english]
    return [group[:KEY_WORDS] for group in groups if len(group) >= MIN_LANGUAGE_SHARE * len(hashes)]


def _judge_on_new_examples(old: Classifier, trial: Classifier, new: Classifier, held: list[Document]) -> RetrainResult:
    (old_f1, new_f1), lead = _compare_models(old, trial, held)
    # If the new examples' labels are noise, both models only guess at them. The damage shows in the model's own figure.
    own = _judge_on_own_figures(old, new, SLACK)
    if new_f1 >= old_f1 and lead < CLEAR_LEAD and not own.replaced:
        return own
    return RetrainResult(new_f1 >= old_f1, f"{len(held):,} new examples that neither was trained on", old_f1, new_f1)


def _judge_on_own_figures(old: Classifier, new: Classifier, slack: float = 0) -> RetrainResult:
    old_f1, new_f1 = old.training.held_out.macro_f1, new.training.held_out.macro_f1
    basis = "the examples that each held out of its own training"
    return RetrainResult(new_f1 >= old_f1 - slack, basis, old_f1, new_f1)


def _compare_models(old: Classifier, new: Classifier, examples: Sequence[Document]) -> tuple[list[float], float]:
    """Return each one's macro-F1, and the new one's lead in standard deviations."""
    classes, texts = LabelEncoder(), [document.text.encode() for document in examples]
    truths = np.array([classes.encode(document.label) for document in examples])
    answers: list[Array] = [
        np.array([ABSENT if label is None else classes.encode(label) for label, _ in model.label_texts(texts)])
        for model in (old, new)
    ]
    scores = [evaluate_predictions(classes.labels, truths, own, np.zeros(len(own))).macro_f1 for own in answers]
    gains = (answers[1] == truths).astype(int) - (answers[0] == truths)
    return scores, gains.sum() / sqrt(np.count_nonzero(gains) or 1)


def _choose_held_out(labels: dict[int, str], seen: set[int]) -> set[int]:
    """Choose the examples to hold out: of each class, up to half of the unseen and a fifth of all.

    So the trial still learns from what is new.
    """
    classes = defaultdict(list)
    for key in sorted(labels):
        classes[labels[key]].append(key)
    held = []
    for keys in classes.values():
        unseen = [key for key in keys if key not in seen]
        held += unseen[: max(min(len(unseen) // 2, len(keys) // FOLDS, len(keys) - MIN_EXAMPLES), 0)]
    return set(sorted(held)[:MAX_TEST_EXAMPLES])


def _key(document: Document) -> int:
    return hash_key(label_key(document.text))


def _examples_path(model: Classifier) -> Path:
    return settings.home() / "classifier.examples" / model.id


def _read_example_keys(model: Classifier) -> set[int] | None:
    """Return the keys of a model's examples, or None if it was trained in another way."""
    record = _examples_path(model)
    return set(np.fromfile(record, "<i8").tolist()) if record.exists() else None
