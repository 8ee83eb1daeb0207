"""The two ways to judge duplicates, and the parameters that follow from a threshold."""

from hashlib import sha256
from math import ceil, comb, log, log1p, sqrt
from typing import NamedTuple

from simlib.errors import SimlibError
from simlib.fingerprint.minhash import TAG_WORDS
from simlib.fingerprint.simhash import NO_FEATURES
from simlib.jit import Array

METHODS = ("jaccard", "paragraphs")
MIN_THRESHOLD = 0.1
MISS_RATE = 1e-4  # the chance that no band proposes a pair which is just at the threshold
TAG_BINS = 16 * TAG_WORDS
USUAL_BINS, MAX_BINS = 140, 256
MIN_BAND_ROWS = 4  # with fewer rows to a band, too many unlike pairs are proposed: spend more bins
TAG_SIGMAS = 5  # one such pair in 100,000 has tags further apart than this
SIMHASH_DISTANCE = 4  # bits of 64
MAX_BUCKET = 256
"""Documents under one key, beyond which it stands for a template or a footer. Only so many kept ones are tried."""


class Method(NamedTuple):
    """The parameters of a way to find duplicates. A document is one item, or with `paragraphs` several. An item has a
    key in each table, and a tag.

    Two items are candidates if they share a key and their tags differ in at most `distance` bits.
    """

    paragraphs: bool
    threshold: float
    tables: int
    rows: int
    bins: int
    tag_words: int
    distance: int
    features: Array = NO_FEATURES
    """A table of the words that weigh more in a paragraph's SimHash."""

    @property
    def id(self) -> str:
        return f"{self[:-1]}{'' if self.features is NO_FEATURES else sha256(self.features.data).hexdigest()[:16]}"

    @property
    def name(self) -> str:
        return METHODS[self.paragraphs]


def make_method(name: str, threshold: float, features: Array | None = None) -> Method:
    """Return the named method, with the LSH parameters that suit the threshold."""
    if name not in METHODS:
        raise SimlibError(f"the method must be {' or '.join(METHODS)}, not {name!r}")
    if not MIN_THRESHOLD <= threshold <= 1:
        raise SimlibError(f"the threshold must be from {MIN_THRESHOLD} to 1, not {threshold}")
    if name == "paragraphs":
        method = Method(True, float(threshold), comb(SIMHASH_DISTANCE + 2, 2), 0, 0, 1, SIMHASH_DISTANCE)
        return method if features is None else method._replace(features=features)
    if features is not None:
        raise SimlibError("a model's features weigh only in the method paragraphs")
    rows = _max_rows(threshold, USUAL_BINS)
    if rows < MIN_BAND_ROWS:
        rows = _max_rows(threshold, MAX_BINS)
    bands = _bands(threshold, rows)
    # A bin that differs flips each of its four bits with a chance of a half: two on average, five in the square.
    differs = 1 - threshold
    distance = TAG_BINS * 2 * differs + TAG_SIGMAS * sqrt(TAG_BINS * (5 * differs - 4 * differs**2))
    return Method(False, float(threshold), bands, rows, max(rows * bands, TAG_BINS), TAG_WORDS, ceil(distance))


def _bands(threshold: float, rows: int) -> int:
    return 1 if threshold == 1 else ceil(log(MISS_RATE) / log1p(-(threshold**rows)))


def _max_rows(threshold: float, bins: int) -> int:
    rows = 1
    while (rows + 1) * _bands(threshold, rows + 1) <= bins:
        rows += 1
    return rows
