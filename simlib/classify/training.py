"""Examples → a model. Trials on part of the examples tune it and measure it; then it learns from them all."""

from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from simlib.classify.bayes import train_bayes
from simlib.classify.calibration import Scored, smallness_of
from simlib.classify.counts import MOST, Counts, examples_of, holders_of, tally_of
from simlib.classify.linear import train_linear
from simlib.classify.metrics import evaluation_of
from simlib.classify.mining import mine
from simlib.classify.model import Learnt, Opinions, decide, opinions_of, vectors_for
from simlib.classify.results import Method, Selection, Training
from simlib.classify.selection import Selected, selected
from simlib.classify.serialization import Model
from simlib.classify.tuning import tuning_of
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.progress import Progress
from simlib.text.bags import ABSENT

FEATURES = 10_000
FOLDS = 5
ENOUGH_HELD_OUT = 2000  # further trials are run until this many examples have been held out, or all of them
MOST_HELD_OUT_CELLS = 1 << 20  # examples × classes; a few coefficients need no more
MOST_WEIGHTS = 1 << 25  # words × classes, or 128 MB; beyond it the rarest words are left out
MOST_MINED = 100_000  # examples, which take a bit for each feature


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
        if not 1 <= self.min_frequency <= MOST:
            raise SimlibError(f"the minimum frequency must be from 1 to {MOST}, not {self.min_frequency}")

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
    counts, classes, labels = given.counts, given.classes, given.labels
    sizes, folds = np.bincount(classes), _folds(classes, given.fingerprints)
    trials = min(int(np.searchsorted(np.cumsum(np.bincount(folds)), ENOUGH_HELD_OUT)), folds.max()) + 1
    opinions, truths = [], []
    for fold in range(trials):
        progress("Training", fold, trials + 1)
        learnt, numbers, _ = _learn(given, np.flatnonzero(folds != fold), recipe, sizes)
        held = _at_most(np.flatnonzero(folds == fold), classes, MOST_HELD_OUT_CELLS // len(labels))
        opinions.append(opinions_of(learnt, vectors_for(learnt, counts, held, numbers)))
        truths.append(classes[held])
    held_out, truth = _joined(opinions), np.concatenate(truths)
    tuning = tuning_of(held_out, truth)
    figures = evaluation_of(labels, truth, *decide(held_out, tuning)[:2])

    progress("Training", trials, trials + 1)
    learnt, numbers, fstm = _learn(given, np.arange(len(classes)), recipe, sizes, with_fstm=True)
    if not learnt.word_count or (recipe.method == "rules" and learnt.rules and not len(learnt.rules.classes)):
        found = "rule" if learnt.word_count else "word"
        raise SimlibError(f"no {found} tells these classes apart; add examples, or check that their labels are right")
    progress("Training", trials + 1, trials + 1)
    training = Training(
        method=recipe.method,
        selection=recipe.selection if recipe.selects else None,
        examples=dict(zip(labels, sizes.tolist(), strict=True)),
        words=learnt.word_count,
        rules=len(learnt.rules.classes) if learnt.rules else 0,
        held_out=figures,
    )
    assert fstm
    order = np.argsort(given.hashes[fstm.words])
    features = given.hashes[fstm.words[order]], np.log1p(fstm.scores[order])
    return Model(training, dictionary, given.hashes[numbers[:-1] != ABSENT], learnt, tuning, *features)


def _learn(
    given: TrainingSet, rows: Array, recipe: Recipe, sizes: Array, with_fstm: bool = False
) -> tuple[Learnt, Array, Selected | None]:
    """Also each word's number in the model, as `vectors_of` takes it, and on request the words that FSTM selects."""
    examples = examples_of(given.counts, rows, given.classes, len(sizes))
    tally, budget = tally_of(examples, len(given.hashes), recipe.min_frequency), recipe.features or FEATURES
    holders, room = holders_of(tally, len(given.hashes)), MOST_WEIGHTS // len(sizes)
    if recipe.selects:
        words = np.sort(selected(tally, examples.sizes, holders, recipe.selection, min(budget, room)).words)
    elif len(words := np.flatnonzero(holders)) > room:
        words = np.sort(np.argsort(-holders, kind="stable")[:room])
    numbers = np.full(len(holders) + 1, ABSENT, np.int32)
    numbers[words] = np.arange(len(words))

    learnt = Learnt(len(words), smallness_of(sizes), None, None)
    if recipe.method == "linear":
        learnt = learnt._replace(weights=train_linear(examples, tally, holders, given.lengths, numbers))
    if recipe.method in ("bayes", "combined"):
        learnt = learnt._replace(weights=train_bayes(examples, numbers, len(words)))
    if recipe.method in ("rules", "combined"):
        mined = examples_of(given.counts, _at_most(rows, given.classes, MOST_MINED), given.classes, len(sizes))
        vectors = vectors_for(learnt, given.counts, mined.rows, numbers)
        learnt = learnt._replace(rules=mine(vectors, mined.classes, mined.sizes, len(words)))
    return learnt, numbers, selected(tally, examples.sizes, holders, "fstm", min(budget, room)) if with_fstm else None


def _folds(classes: Array, fingerprints: Array) -> Array:
    """Each class is dealt out evenly. Copies of a text stay together, or they would flatter the trial."""
    order = np.lexsort((fingerprints, classes))
    classes, fingerprints = classes[order], fingerprints[order]
    ranks = np.cumsum(np.append(True, fingerprints[1:] != fingerprints[:-1]))
    folds = np.empty(len(order), np.int64)
    folds[order] = (ranks - ranks[np.searchsorted(classes, classes)]) % FOLDS
    return folds


def _at_most(rows: Array, classes: Array, most: int) -> Array:
    """About `most` of the rows, evenly spaced within each class, and at least one of each."""
    rows = rows[np.argsort(classes[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(classes[rows], classes[rows])
    kept: Array = rows[ranks % (len(rows) // most + 1) == 0]
    return kept


def _joined(trials: list[Opinions]) -> Opinions:
    scored = [
        Scored(np.concatenate([s.scores for s in part]), np.concatenate([s.known for s in part]), part[0].smallness)
        for part in zip(*(trial.scored for trial in trials), strict=True)
    ]
    rule_classes = [trial.rule_classes for trial in trials if trial.rule_classes is not None]
    first_rules = np.concatenate([trial.first_rules for trial in trials])
    return Opinions(scored, first_rules, np.concatenate(rule_classes) if rule_classes else None)
