"""Learns categories from labelled documents, applies them and measures them."""

import os
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, Unpack

import numpy as np

from simlib.batching import batches, count_characters
from simlib.classify.counts import find_words, pack_counts
from simlib.classify.examples import BATCH_CHARACTERS, LabelEncoder, build_training_set, join_labels
from simlib.classify.labels import OnProblem, read_labelled
from simlib.classify.metrics import DIGITS, evaluate_predictions
from simlib.classify.model import Decisions, decide_with_evidence, vectorise_texts
from simlib.classify.model_files import ModelPath, model_path, read_model, write_model
from simlib.classify.results import Evaluation, Method, Prediction, Selection, Training
from simlib.classify.serialization import decode_model, encode_model, model_id
from simlib.classify.training import Recipe, train
from simlib.document import DEFAULT, Document, Problem
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.language.lexicon import load_lexicon
from simlib.progress import Progress, no_progress
from simlib.readers.dictionary import read_dictionary
from simlib.readers.inputs import Inputs, read_inputs
from simlib.readers.keywords import ReadKeywords
from simlib.readers.options import ReadOptions
from simlib.text.bags import ABSENT, Vocabulary, count_words
from simlib.text.words import spell_word, split_words


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), stacklevel=2)


class Classifier:
    """A trained model. It never changes, and threads may share it.

    Wherever documents are `given`, `reading` takes the fields of `ReadOptions`, and input that can't be read or lacks
    a label goes to `on_problem`, which by default gives a warning.
    """

    def __init__(self, data: bytes, name: str = "the model") -> None:
        try:
            self._model = decode_model(data)
        except ValueError as error:
            raise SimlibError(f"{name} {error}") from None
        self._data = data
        self.id: str = model_id(data)
        """A hash of its contents."""
        self.training: Training = self._model.training
        self.labels: list[str] = list(self.training.examples)
        self.dictionary: str = self._model.dictionary
        """The user's words, as `load_lexicon` takes them."""

    @classmethod
    def train(
        cls,
        given: Inputs,
        *,
        method: Method = "linear",
        features: int | None = None,
        selection: Selection = "fstm",
        min_frequency: int = 1,
        dictionary: str | os.PathLike[str] | None = None,
        on_problem: OnProblem = _warn,
        progress: Progress = no_progress,
        **reading: Unpack[ReadKeywords],
    ) -> Self:
        """Learn from rows with a `label`, or from one folder per class. A single `str` is a path, as `dictionary` is.

        The same examples give the same model. Nothing is saved.
        """
        recipe = Recipe(method, features, selection, min_frequency)
        words = "" if dictionary is None else read_dictionary(dictionary)
        examples = read_labelled(given, ReadOptions(**reading), on_problem, progress)
        training_set = build_training_set(examples, load_lexicon(words), on_problem)
        return cls(encode_model(train(training_set, recipe, words, progress)))

    @classmethod
    def load(cls, path: ModelPath = None) -> Self:
        """Read a model from a file; by default, the current model."""
        return cls(read_model(path), f"the model {model_path(path)}")

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(bytes(data))

    def to_bytes(self) -> bytes:
        return self._data

    def save(self, path: ModelPath = None) -> Path:
        """Write the model to a file; by default, as the current model.

        One that was there stays beside it, with `.previous` in its name.
        """
        return write_model(self._data, path)

    def features(self) -> tuple[Array, Array]:
        """Return the sorted hashes of the words that FSTM selects, for any method, and a positive weight for each."""
        return self._model.feature_hashes, self._model.feature_weights

    def predict(
        self,
        given: Inputs,
        *,
        on_problem: OnProblem = _warn,
        progress: Progress = no_progress,
        **reading: Unpack[ReadKeywords],
    ) -> Iterator[Prediction]:
        """Yield a prediction for each document, in order.

        A `str` is a text. A file or row that can't be read gets no label.
        """
        items = _documents(read_inputs(given, ReadOptions(**reading), progress), on_problem)
        for documents in batches(items, count_characters, BATCH_CHARACTERS):
            decisions, spans = self._decide([document.text.encode() for document in documents], with_evidence=True)
            weighed_by: Literal["linear", "bayes"] = "linear" if self.training.method == "linear" else "bayes"
            folding = load_lexicon(self.dictionary).folding
            answers = self._to_labels(decisions), decisions.by_rule.tolist(), spans.tolist()
            for document, (label, confidence), by_rule, own in zip(documents, *answers, strict=True):
                evidence = [spell_word(document.text, start, end, folding) for start, end in own if end]
                decided_by = None if label is None else "rule" if by_rule else weighed_by
                yield Prediction(document.id, document.collection, label, confidence, evidence, decided_by)

    def label_texts(self, encoded: Sequence[bytes]) -> list[tuple[str | None, float]]:
        """Return the label and confidence of each text, which is in UTF-8."""
        parts = batches(encoded, lambda text: len(text) + 100, BATCH_CHARACTERS)
        return [answer for part in parts for answer in self._to_labels(self._decide(part)[0])]

    def evaluate(
        self,
        given: Inputs,
        *,
        on_problem: OnProblem = _warn,
        progress: Progress = no_progress,
        **reading: Unpack[ReadKeywords],
    ) -> Evaluation:
        """Measure it on labelled documents, given as to `train`."""
        classes, truths, decided = LabelEncoder(self.labels), [], []
        examples = read_labelled(given, ReadOptions(**reading), on_problem, progress)
        for documents in batches(examples, count_characters, BATCH_CHARACTERS):
            truths += [classes.encode(document.label) for document in documents]
            decided.append(self._decide([document.text.encode() for document in documents])[0])
        if unknown := classes.labels[len(self.labels) :]:
            cause = f"the model has no class {join_labels(unknown)}"
            if min(truths) >= len(self.labels):
                raise SimlibError(f"{cause}; label the documents with its own: {join_labels(self.labels)}")
            on_problem(Problem("labels", None, f"{cause}; such documents count as wrong", lost=False, unread=False))
        chosen, confidences, _ = map(np.concatenate, zip(*decided, strict=True))
        return evaluate_predictions(classes.labels, np.array(truths), chosen, confidences)

    @cached_property
    def _vocabulary(self) -> tuple[Vocabulary, Array]:
        numbers = np.append(np.arange(self.training.words), ABSENT).astype(np.int32)
        return Vocabulary(self._model.hashes), numbers

    def _decide(self, encoded: Sequence[bytes], with_evidence: bool = False) -> tuple[Decisions, Array]:
        """Return each text's class and, on request, the start and end of each evidence word, padded with zeros."""
        (vocabulary, numbers), parameters = self._vocabulary, self._model.parameters
        batch = split_words(encoded, load_lexicon(self.dictionary))
        bags = count_words(batch.words.hashes, batch.bounds)
        counts = pack_counts(vocabulary.find(bags.hashes), bags, batch.bounds)
        vectors = vectorise_texts(parameters, counts, np.arange(len(encoded)), numbers)
        decisions, evidence = decide_with_evidence(parameters, self._model.tuning, vectors)
        if not with_evidence:
            return decisions, np.empty(0)
        places = find_words(counts, evidence)
        spans, firsts = np.zeros((*places.shape, 2), np.int64), bags.firsts[places[places != ABSENT]]
        spans[places != ABSENT] = np.column_stack([batch.words.starts[firsts], batch.words.ends[firsts]])
        return decisions, spans

    def _to_labels(self, decisions: Decisions) -> list[tuple[str | None, float]]:
        answers = zip(decisions.classes.tolist(), decisions.confidences.round(DIGITS).tolist(), strict=True)
        return [(None if own == ABSENT else self.labels[own], confidence) for own, confidence in answers]


def _documents(items: Iterator[Document | Problem], on_problem: OnProblem) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Document):
            yield item
            continue
        on_problem(item)
        if item.lost and item.id is not None:
            yield Document(item.id, "", item.collection or DEFAULT)
