"""Which sentences of two texts say the same thing, across splits and merges, and how much each such pair tells."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simlib.jit import Array
from simlib.semantic.sentences import Embedded
from simlib.text.folding import IDEOGRAPHS
from simlib.text.tokens import WORD

# The cosine from which two sentences count for a run. Reports of one event mostly stay below it.
SAME_LANGUAGE, ACROSS_LANGUAGES = 0.68, 0.59
# Sentences on each side, and how much higher they must score: a sum of vectors is nearer to all of its subject.
SHAPES = {(1, 1): 0.0, (1, 2): 0.05, (2, 1): 0.05, (2, 2): 0.12}
USUAL_RATIO, RATIO_COST = 1.5, 0.25  # of two lengths; and the cosine that each e-fold beyond that costs
SHARED_FIGURE, OTHER_FIGURE, SHARED_NAME, MOST_AGREEMENT = 0.03, 0.10, 0.04, 0.12  # in cosine
LINKS_PER_SENTENCE = 3  # bounds the work on a text that repeats itself
CELLS = 1 << 22  # cosines in memory at a time

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_NAME = re.compile(r"[A-Z][A-Za-z]{2,}")
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")


class Link(NamedTuple):
    """Ranges of sentences."""

    first: int
    last: int
    source_first: int
    source_last: int
    gain: float
    """Words, times how far the cosine is above the bar."""


@dataclass
class Side:
    text: str
    embedded: Embedded

    def between(self, first: int, last: int) -> str:
        return self.text[self.embedded.extents[first, 0] : self.embedded.extents[last - 1, 1]]

    @cached_property
    def windows(self) -> dict[int, tuple[Array, Array]]:
        """For single sentences and for neighbours, their direction and their words. Zero where one is not embedded."""
        single, words = unit(self.embedded.vectors.astype(np.float32)), self.embedded.extents[:, 2] / np.float32(WORD)
        weighted, is_known = single * words[:, None].astype(np.float32), np.count_nonzero(single, axis=1) > 0
        double = unit(weighted[1:] + weighted[:-1]) * (is_known[1:] & is_known[:-1])[:, None]
        return {1: (single, words), 2: (double, words[1:] + words[:-1])}

    @cached_property
    def is_chinese(self) -> Array:
        extents = self.embedded.extents.tolist()
        return np.array([3 * len(_IDEOGRAPH.findall(self.text, start, end)) > weight for start, end, weight in extents])


def links_between(draft: Side, source: Side, among: Array | None = None) -> list[Link]:
    """Those with a gain, in the draft's order. They start `among` the draft's sentences, if some are given."""
    links = []
    for (size, source_size), extra in SHAPES.items():
        (vectors, words), (source_vectors, source_words) = draft.windows[size], source.windows[source_size]
        asked = np.arange(len(vectors)) if among is None else among[among < len(vectors)]
        least = ACROSS_LANGUAGES + extra - MOST_AGREEMENT
        places, columns, cosines = _nearest(vectors[asked], source_vectors, least)
        if not len(rows := asked[places]):
            continue
        is_across = draft.is_chinese[rows] != source.is_chinese[columns]
        excess = np.maximum(np.abs(np.log(words[rows] / source_words[columns])) - np.log(USUAL_RATIO), 0)
        margins = cosines - np.where(is_across, ACROSS_LANGUAGES, SAME_LANGUAGE) - extra - RATIO_COST * excess
        for at in np.flatnonzero(margins + MOST_AGREEMENT * is_across > 0).tolist():
            row, column = int(rows[at]), int(columns[at])
            clues = clues_in(
                draft.between(row, row + size), source.between(column, column + source_size), is_across[at]
            )
            if (gain := float((margins[at] + clues) * min(words[row], source_words[column]))) > 0:
                links.append(Link(row, row + size, column, column + source_size, gain))
    return sorted(links)


def _nearest(vectors: Array, others: Array, least: float) -> tuple[Array, Array, Array]:
    parts, step = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))], CELLS // (len(others) + 1) + 1
    for first in range(0, len(vectors), step):
        cosines = vectors[first : first + step] @ others.T
        rows, columns = np.nonzero(cosines > least)
        if len(rows) > LINKS_PER_SENTENCE * len(cosines):
            best = np.zeros(cosines.shape, np.bool_)
            np.put_along_axis(best, cosines.argpartition(-LINKS_PER_SENTENCE)[:, -LINKS_PER_SENTENCE:], True, axis=1)
            rows, columns = np.nonzero(best & (cosines > least))
        parts.append((rows + first, columns, cosines[rows, columns]))
    rows, columns, cosines = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, cosines


def clues_in(text: str, source_text: str, is_across: bool) -> float:
    """The model hardly sees figures and names: it takes any two earnings reports for one."""
    figures, source_figures = _figures(text), _figures(source_text)
    differing = min(len(figures - source_figures), len(source_figures - figures))
    if not is_across:  # In one language, two reports of one event share them too.
        return -OTHER_FIGURE * differing
    names = set(_NAME.findall(text)) & set(_NAME.findall(source_text))
    agreement = SHARED_FIGURE * len(figures & source_figures) + SHARED_NAME * len(names)
    return min(agreement, MOST_AGREEMENT) - OTHER_FIGURE * differing


def _figures(text: str) -> set[str]:
    """Their significant digits, since 1.5 million is 150万."""
    return {"".join(str(int(c)) for c in figure if c.isdecimal()).strip("0") for figure in _FIGURE.findall(text)}


def unit(vectors: Array) -> Array:
    directions: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-6))
    return directions
