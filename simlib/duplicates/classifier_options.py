"""What `dedup` takes from a classifier, which is loaded only if the user asks for one of these."""

import os
from typing import TYPE_CHECKING

from simlib.duplicates.method import Method, method_of
from simlib.fingerprint.simhash import feature_table
from simlib.progress import Progress
from simlib.store.database import Database

if TYPE_CHECKING:
    from simlib.classify.category_index import Category


def chosen_method(name: str, threshold: float, features: str | os.PathLike[str] | None) -> Method:
    """`features` is the path of a model; or empty, for the current one."""
    if features is None:
        return method_of(name, threshold)
    from simlib.classify.classifier import Classifier

    return method_of(name, threshold, feature_table(*Classifier.load(features or None).features()))


def chosen_category(name: str | None, database: Database | None, progress: Progress) -> "Category | None":
    """By the corpus's classifier where the corpus takes part, and else by the current model."""
    if name is None:
        return None
    from simlib.classify.category_index import Category, corpus_category
    from simlib.classify.classifier import Classifier

    return corpus_category(database, name, progress) if database else Category.named(name, Classifier.load())
