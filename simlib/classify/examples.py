"""Builds a training set from labelled documents. Texts are read a batch at a time, and only their counts are kept."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from simlib.batching import batches, count_characters
from simlib.classify.counts import concatenate_counts, pack_counts
from simlib.classify.labels import OnProblem, label_key
from simlib.classify.training import TrainingSet
from simlib.document import Document, Problem
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.text.bags import Vocabulary, count_words
from simlib.text.segmenting import Lexicon
from simlib.text.words import split_words

BATCH_CHARACTERS = 1 << 20
MIN_EXAMPLES = 2  # one to learn from while the other is held out
MAX_CLASSES = 2000  # memory grows with examples × classes
MAX_LISTED_LABELS = 10


class LabelEncoder:
    """Numbers labels as they come, and takes those that differ only in case, width or spaces for one."""

    def __init__(self, labels: Sequence[str] = ()) -> None:
        self.labels = list(labels)
        self._by_key = {label_key(label): number for number, label in enumerate(labels)}
        self._by_spelling: dict[str | None, int] = {}

    def encode(self, label: str | None) -> int:
        """Return a label's class number, which is new if the label is."""
        if (number := self._by_spelling.get(label)) is None:
            number = self._by_spelling[label] = self._by_key.setdefault(label_key(label or ""), len(self.labels))
            if number == len(self.labels):
                self.labels.append((label or "").strip())
            if len(self.labels) > MAX_CLASSES:
                cause = f"there are more than {MAX_CLASSES:,} different labels, such as {join_labels(self.labels[-3:])}"
                raise SimlibError(f"{cause}; name the column of classes with --label-column, or merge some")
        return number


def join_labels(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - MAX_LISTED_LABELS:,} more" if len(labels) > MAX_LISTED_LABELS else ""
    return ", ".join(repr(label[:60]) for label in labels[:MAX_LISTED_LABELS]) + more


def build_training_set(examples: Iterable[Document], lexicon: Lexicon, on_problem: OnProblem) -> TrainingSet:
    vocabulary, classes, spellings = Vocabulary(), LabelEncoder(), Counter[str]()
    parts, numbers, fingerprints, lengths = [], [], [], []
    for documents in batches(examples, count_characters, BATCH_CHARACTERS):
        batch, known = split_words([document.text.encode() for document in documents], lexicon), len(vocabulary)
        bags = count_words(batch.words.hashes, batch.bounds)
        words = vocabulary.add(bags.hashes)
        parts.append(pack_counts(words, bags, batch.bounds))
        new = np.flatnonzero(words >= known)
        lengths.append(np.empty(len(vocabulary) - known, np.uint8))
        lengths[-1][words[new] - known] = batch.words.lengths[bags.firsts[new]]
        fingerprints.append(np.diff(np.append(np.uint64(0), bags.hashes).cumsum()[bags.bounds]))
        numbers += [classes.encode(document.label) for document in documents]
        spellings.update(str(document.label).strip() for document in documents)

    labels = _commonest_spellings(classes, spellings, on_problem)
    order = sorted(range(len(labels)), key=lambda number: label_key(labels[number]))
    counts, labels, own = concatenate_counts(parts), [labels[number] for number in order], np.argsort(order)[numbers]
    _check_sizes(labels, np.bincount(own[np.diff(counts.bounds) > 0], minlength=len(labels)))
    return TrainingSet(counts, own, np.concatenate(fingerprints), labels, vocabulary.hashes, np.concatenate(lengths))


def _commonest_spellings(classes: LabelEncoder, spellings: Counter[str], on_problem: OnProblem) -> list[str]:
    chosen: dict[int, str] = {}
    for spelling, _ in spellings.most_common():
        if (label := chosen.setdefault(classes.encode(spelling), spelling)) != spelling:
            on_problem(Problem("labels", None, f"{spelling!r} is taken to be {label!r}", lost=False, unread=False))
    return [chosen[number] for number in range(len(chosen))]


def _check_sizes(labels: list[str], sizes: Array) -> None:
    if len(labels) == 1:
        cause = f"all the examples are of one class, {join_labels(labels)}"
        raise SimlibError(f"{cause}; add some of another, with its own label or in a folder of its own")
    if small := [label for label, size in zip(labels, sizes, strict=True) if size < MIN_EXAMPLES]:
        verb = "has" if len(small) == 1 else "have"
        cause = f"{join_labels(small)} {verb} only one example with words in it, or none"
        advice = f"a class needs at least {MIN_EXAMPLES}, and does well from about 25"
        raise SimlibError(f"{cause}; {advice}: add examples, merge it with another class, or leave it out")
