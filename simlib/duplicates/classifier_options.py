"""Resolves the options of `dedup` that need a classifier, which is loaded only if one of them is used."""

import os
from typing import TYPE_CHECKING

from simlib.duplicates.method import Method, make_method
from simlib.fingerprint.simhash import build_feature_table
from simlib.progress import Progress
from simlib.store.database import Database

if TYPE_CHECKING:
    from simlib.classify.category_index import Category


def resolve_method(name: str, threshold: float, features: str | os.PathLike[str] | None) -> Method:
    """Return the method of this name. `features` is the path of a model; or empty, for the current one."""
    if features is None:
        return make_method(name, threshold)
    from simlib.classify.classifier import Classifier

    return make_method(name, threshold, build_feature_table(*Classifier.load(features or None).features()))


def choose_category(name: str | None, database: Database | None, progress: Progress) -> "Category | None":
    """Return the named category: of the corpus's classifier if the corpus takes part, else of the current model."""
    if name is None:
        return None
    from simlib.classify.category_index import Category, load_category
    from simlib.classify.classifier import Classifier

    return load_category(database, name, progress) if database else Category.named(name, Classifier.load())
