"""Labels stored documents as pending work, and narrows a job to one category."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from simlib import private, settings
from simlib.classify.classifier import Classifier
from simlib.classify.labels import label_key
from simlib.classify.model_files import model_path
from simlib.document import DocumentVersion
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.progress import Progress
from simlib.store import documents
from simlib.store.database import Database, insert_rows, is_postgresql
from simlib.store.index import Index
from simlib.text.tokens import Texts

NAME = "categories"


class CategoryIndex(Index):
    """The categories of the stored documents.

    Opening it with another classifier makes all documents pending. They keep their old category meanwhile.
    """

    def __init__(self, database: Database, classifier: Classifier) -> None:
        super().__init__(database, NAME, classifier.id, cap=0)
        self.classifier = classifier

    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        numbers = [stored.number for stored, _ in batch]
        labels = dict(zip(numbers, self.classifier.label_texts([text for _, text in batch]), strict=True))
        with self.database.writing():
            self.confirm_scheme()
            finished = self.finish(numbers)
            before = {stored.number: stored.category for stored, _ in batch}
            documents.propagate_change(self.database, [n for n in finished if labels[n][0] != before[n]])
            self.database.run("delete_categories", numbers=finished)
            rows = [(number, *labels[number]) for number in finished if labels[number][0] is not None]
            insert_rows(self.database, "categories", ("document", "category", "confidence"), rows)


@dataclass(frozen=True)
class Category:
    """One of a classifier's labels. The user may type it in any letter case."""

    classifier: Classifier
    name: str

    @classmethod
    def named(cls, name: str, classifier: Classifier) -> "Category":
        alike = [label for label in classifier.labels if label_key(label) == label_key(name)]
        if name not in alike and len(alike) != 1:
            raise SimlibError(f"there is no category {name!r}; choose among {', '.join(classifier.labels)}")
        return cls(classifier, name if name in alike else alike[0])

    def holds(self, texts: Texts) -> Array:
        """Return, for each text, whether it is of this category."""
        encoded = [texts.data[start:end].tobytes() for start, end in pairwise(texts.bounds.tolist())]
        return np.array([label == self.name for label, _ in self.classifier.label_texts(encoded)], np.bool_)


def get_corpus_classifier(database: Database) -> Classifier | None:
    """Return the model that labels the corpus.

    A corpus with no model takes this machine's. The store in SIMLIB_HOME also takes each newer one from there. Any
    other store may be shared, and keeps its model until `label_corpus` or `give_model` replaces it.
    """
    path = model_path(None)
    saved = path.stat().st_ctime_ns // 1000 if path.exists() else 0  # which putting an old file back renews
    with database.reading():
        [(taken,)] = database.run("classifier_saved")
        if taken >= saved or (taken and not _is_in_home(database)):
            return next((Classifier.from_bytes(content) for _, content in database.blobs("classifier")), None)
    return install_model(database)


def install_model(database: Database) -> Classifier:
    """Make this machine's current model the corpus's, and return it."""
    classifier, saved = Classifier.load(), model_path(None).stat().st_ctime_ns // 1000
    with database.writing():
        database.run("delete_classifier")
        database.insert("classifier", {"number": [saved], "content": [classifier.to_bytes()]})
    with suppress(OSError):  # Without the record, replacing the model only takes a flag.
        private.make_file(_installed_marker(classifier))
    return classifier


def label_corpus(database: Database, progress: Progress, replace_model: bool = False) -> Classifier:
    """Label the documents that wait, and return the model that did.

    This machine's model replaces the corpus's on request, or if the corpus had its model from this machine.
    """
    classifier = get_corpus_classifier(database)
    is_ours = classifier and _installed_marker(classifier).exists() and model_path(None).exists()
    if replace_model or not classifier or (is_ours and Classifier.load().id != classifier.id):
        classifier = install_model(database)
    CategoryIndex(database, classifier).catch_up(progress)
    return classifier


def _is_in_home(database: Database) -> bool:
    location = database.location
    return not is_postgresql(location) and Path(location).resolve().parent == settings.home().resolve()


def _installed_marker(classifier: Classifier) -> Path:
    return settings.home() / "classifier.given" / classifier.id


def load_category(database: Database, name: str, progress: Progress) -> Category:
    """Return the category of this name, after labelling every stored document that waits."""
    category = Category.named(name, get_corpus_classifier(database) or Classifier.load())
    CategoryIndex(database, category.classifier).catch_up(progress)
    return category


def resolve_category(database: Database, name: str, progress: Progress) -> str:
    """Return a category's name as the classifier spells it, after labelling the documents that wait."""
    return load_category(database, name, progress).name
