"""The matching methods. To add one, subclass `check.method.Method` in a file of its own, and list it here."""

from simlib.check.method import Fingerprints, Method, Rewording
from simlib.search.method import SearchEngine
from simlib.semantic.method import Embeddings

METHODS: list[type[Method]] = [Fingerprints, Rewording, Embeddings, SearchEngine]
"""In the order in which a report lists them."""
