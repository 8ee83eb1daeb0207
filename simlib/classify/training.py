"""Trains a model. Trials on part of the examples tune it and measure it; then it learns from them all."""

from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from simlib.classify.bayes import train_bayes
from simlib.classify.calibration import Scores
from simlib.classify.counts import MAX_COUNT, Counts, document_frequencies, select_examples, tally_words
from simlib.classify.linear import train_linear
from simlib.classify.metrics import evaluate_predictions
from simlib.classify.mining import mine_rules
from simlib.classify.model import Parameters, PartScores, decide, score_parts, vectorise_texts
from simlib.classify.results import Method, Selection, Training
from simlib.classify.selection import Features, select_features
from simlib.classify.serialization import Model
from simlib.classify.tuning import fit_tuning
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.progress import Progress
from simlib.text.bags import ABSENT

FEATURES = 10_000
FOLDS = 5
ENOUGH_HELD_OUT = 2000  # further trials are run until this many examples have been held out, or all of them
MAX_HELD_OUT_CELLS = 1 << 20  # examples × classes; a few coefficients need no more
MAX_WEIGHTS = 1 << 25  # words × classes, or 128 MB; beyond it the rarest words are left out
MAX_MINED_EXAMPLES = 100_000  # examples, which take a bit for each feature


@dataclass(frozen=True)
class Recipe:
    method: Method = "linear"
    features: int | None = None
    """How many words to select. By default `linear` takes all, and the others `FEATURES`."""
    selection: Selection = "fstm"
    min_frequency: int = 1
    """How often a document must hold a word to count for it in FSTM. On held-out training data, more did worse."""

    def __post_init__(self) -> None:
        for name, choices in (("method", get_args(Method)), ("selection", get_args(Selection))):
            if getattr(self, name) not in choices:
                raise SimlibError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if self.features is not None and self.features < 1:
            raise SimlibError(f"the number of features must be at least 1, not {self.features}")
        if not 1 <= self.min_frequency <= MAX_COUNT:
            raise SimlibError(f"the minimum frequency must be from 1 to {MAX_COUNT}, not {self.min_frequency}")

    @property
    def selects(self) -> bool:
        return self != Recipe()


class TrainingSet(NamedTuple):
    counts: Counts
    classes: Array
    fingerprints: Array
    """Equal for texts that have the same words."""
    labels: list[str]
    hashes: Array
    """By word, as are `lengths`."""
    lengths: Array


def train(given: TrainingSet, recipe: Recipe, dictionary: str, progress: Progress) -> Model:
    """Return a tuned and measured model. Raises SimlibError if nothing tells the classes apart."""
    counts, classes, labels = given.counts, given.classes, given.labels
    sizes, folds = np.bincount(classes), _assign_folds(classes, given.fingerprints)
    trials = min(int(np.searchsorted(np.cumsum(np.bincount(folds)), ENOUGH_HELD_OUT)), folds.max()) + 1
    part_scores, truths = [], []
    for fold in range(trials):
        progress("Training", fold, trials + 1)
        parameters, numbers, _ = _learn(given, np.flatnonzero(folds != fold), recipe, sizes)
        held = _subsample(np.flatnonzero(folds == fold), classes, MAX_HELD_OUT_CELLS // len(labels))
        part_scores.append(score_parts(parameters, vectorise_texts(parameters, counts, held, numbers)))
        truths.append(classes[held])
    held_out, truth = _join_trials(part_scores), np.concatenate(truths)
    tuning = fit_tuning(held_out, truth)
    figures = evaluate_predictions(labels, truth, *decide(held_out, tuning)[:2])

    progress("Training", trials, trials + 1)
    parameters, numbers, fstm = _learn(given, np.arange(len(classes)), recipe, sizes, with_fstm=True)
    rules = len(parameters.rules.classes) if parameters.rules else 0
    if not parameters.word_count or (recipe.method == "rules" and not rules):
        found = "rule" if parameters.word_count else "word"
        raise SimlibError(f"no {found} tells these classes apart; add examples, or check that their labels are right")
    progress("Training", trials + 1, trials + 1)
    training = Training(
        method=recipe.method,
        selection=recipe.selection if recipe.selects else None,
        examples=dict(zip(labels, sizes.tolist(), strict=True)),
        words=parameters.word_count,
        rules=rules,
        held_out=figures,
    )
    assert fstm
    order = np.argsort(given.hashes[fstm.words])
    features = given.hashes[fstm.words[order]], np.log1p(fstm.scores[order])
    return Model(training, dictionary, given.hashes[numbers[:-1] != ABSENT], parameters, tuning, *features)


def _learn(
    given: TrainingSet, rows: Array, recipe: Recipe, sizes: Array, with_fstm: bool = False
) -> tuple[Parameters, Array, Features | None]:
    """Fit a model's parameters to some rows.

    Also return each word's number in the model, as `vectorise` takes it, and on request the words that FSTM selects.
    """
    examples = select_examples(given.counts, rows, given.classes, len(sizes))
    tally, budget = tally_words(examples, len(given.hashes), recipe.min_frequency), recipe.features or FEATURES
    frequencies, room = document_frequencies(tally, len(given.hashes)), MAX_WEIGHTS // len(sizes)
    if recipe.selects:
        words = np.sort(select_features(tally, examples.sizes, frequencies, recipe.selection, min(budget, room)).words)
    elif len(words := np.flatnonzero(frequencies)) > room:
        words = np.sort(np.argsort(-frequencies, kind="stable")[:room])
    numbers = np.full(len(frequencies) + 1, ABSENT, np.int32)
    numbers[words] = np.arange(len(words))

    weights = None
    if recipe.method == "linear":
        weights = train_linear(examples, tally, frequencies, given.lengths, numbers)
    elif recipe.method in ("bayes", "combined"):
        weights = train_bayes(examples, numbers, len(words))
    parameters = Parameters(len(words), np.log(sizes.max() / sizes), weights, None)
    if recipe.method in ("rules", "combined"):
        sample = _subsample(rows, given.classes, MAX_MINED_EXAMPLES)
        mined = select_examples(given.counts, sample, given.classes, len(sizes))
        vectors = vectorise_texts(parameters, given.counts, mined.rows, numbers)
        parameters = parameters._replace(rules=mine_rules(vectors, mined.classes, mined.sizes, len(words)))
    fstm = select_features(tally, examples.sizes, frequencies, "fstm", min(budget, room)) if with_fstm else None
    return parameters, numbers, fstm


def _assign_folds(classes: Array, fingerprints: Array) -> Array:
    """Return each example's fold.

    Each class is dealt out evenly. Copies of a text stay together, or they would flatter the trial.
    """
    order = np.lexsort((fingerprints, classes))
    classes, fingerprints = classes[order], fingerprints[order]
    ranks = np.cumsum(np.append(True, fingerprints[1:] != fingerprints[:-1]))
    folds = np.empty(len(order), np.int64)
    folds[order] = (ranks - ranks[np.searchsorted(classes, classes)]) % FOLDS
    return folds


def _subsample(rows: Array, classes: Array, most: int) -> Array:
    """Return about `most` of the rows, evenly spaced within each class, and at least one of each."""
    rows = rows[np.argsort(classes[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(classes[rows], classes[rows])
    return np.asarray(rows[ranks % (len(rows) // most + 1) == 0])


def _join_trials(trials: list[PartScores]) -> PartScores:
    scored = [
        Scores(np.concatenate([s.scores for s in part]), np.concatenate([s.known for s in part]), part[0].smallness)
        for part in zip(*(trial.scored for trial in trials), strict=True)
    ]
    rule_classes = [trial.rule_classes for trial in trials if trial.rule_classes is not None]
    first_rules = np.concatenate([trial.first_rules for trial in trials])
    return PartScores(scored, first_rules, np.concatenate(rule_classes) if rule_classes else None)
