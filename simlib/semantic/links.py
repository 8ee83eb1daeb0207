"""Finds the sentences of two texts that say the same, across splits and merges, and weighs each such link."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simlib.jit import Array
from simlib.semantic.sentences import EmbeddedText
from simlib.text.folding import IDEOGRAPHS
from simlib.text.tokens import WORD

# The cosine from which two sentences count for a run. Reports of one event mostly stay below it.
SAME_LANGUAGE, ACROSS_LANGUAGES = 0.68, 0.59
# Sentences on each side, and how much higher they must score: a sum of vectors is nearer to all of its subject.
SHAPES = {(1, 1): 0.0, (1, 2): 0.05, (2, 1): 0.05, (2, 2): 0.12}
USUAL_RATIO, RATIO_COST = 1.5, 0.25  # of two lengths; and the cosine that each e-fold beyond that costs
SHARED_FIGURE, OTHER_FIGURE, SHARED_NAME, MAX_AGREEMENT = 0.03, 0.10, 0.04, 0.12  # in cosine
LINKS_PER_SENTENCE = 3  # bounds the work on a text that repeats itself
CELLS = 1 << 22  # cosines in memory at a time

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_NAME = re.compile(r"[A-Z][A-Za-z]{2,}")
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")


class Link(NamedTuple):
    """A range of a draft's sentences, and the range of a source's that says the same."""

    first: int
    last: int
    source_first: int
    source_last: int
    gain: float
    """Words, times how far the cosine is above the bar."""


@dataclass
class Side:
    text: str
    embedded: EmbeddedText

    def between(self, first: int, last: int) -> str:
        """Return the text of a range of sentences."""
        return self.text[self.embedded.extents[first, 0] : self.embedded.extents[last - 1, 1]]

    @cached_property
    def windows(self) -> dict[int, tuple[Array, Array]]:
        """Return the direction and the words of single sentences and of neighbouring pairs; zero if not embedded."""
        single = normalize(self.embedded.vectors.astype(np.float32))
        words = self.embedded.extents[:, 2] / np.float32(WORD)
        weighted, is_known = single * words[:, None].astype(np.float32), np.count_nonzero(single, axis=1) > 0
        double = normalize(weighted[1:] + weighted[:-1]) * (is_known[1:] & is_known[:-1])[:, None]
        return {1: (single, words), 2: (double, words[1:] + words[:-1])}

    @cached_property
    def is_chinese(self) -> Array:
        extents = self.embedded.extents.tolist()
        return np.array([3 * len(_IDEOGRAPH.findall(self.text, start, end)) > weight for start, end, weight in extents])


def find_links(draft: Side, source: Side, among: Array | None = None) -> list[Link]:
    """Return the links that have a gain, in the draft's order. They start `among` its sentences, if any are given."""
    links = []
    for (size, source_size), extra in SHAPES.items():
        (vectors, words), (source_vectors, source_words) = draft.windows[size], source.windows[source_size]
        asked = np.arange(len(vectors)) if among is None else among[among < len(vectors)]
        least = ACROSS_LANGUAGES + extra - MAX_AGREEMENT
        places, columns, cosines = _nearest(vectors[asked], source_vectors, least)
        if not len(rows := asked[places]):
            continue
        is_across = draft.is_chinese[rows] != source.is_chinese[columns]
        excess = np.maximum(np.abs(np.log(words[rows] / source_words[columns])) - np.log(USUAL_RATIO), 0)
        margins = cosines - np.where(is_across, ACROSS_LANGUAGES, SAME_LANGUAGE) - extra - RATIO_COST * excess
        for at in np.flatnonzero(margins + MAX_AGREEMENT * is_across > 0).tolist():
            row, column = int(rows[at]), int(columns[at])
            texts = draft.between(row, row + size), source.between(column, column + source_size)
            clues = score_clues(*texts, is_across[at])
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


def score_clues(text: str, source_text: str, is_across: bool) -> float:
    """Return what figures and names add to a cosine, or take from it.

    The model hardly sees them: it takes any two earnings reports for one.
    """
    figures, source_figures = _figures(text), _figures(source_text)
    differing = min(len(figures - source_figures), len(source_figures - figures))
    if not is_across:  # In one language, two reports of one event share them too.
        return -OTHER_FIGURE * differing
    names = set(_NAME.findall(text)) & set(_NAME.findall(source_text))
    agreement = SHARED_FIGURE * len(figures & source_figures) + SHARED_NAME * len(names)
    return min(agreement, MAX_AGREEMENT) - OTHER_FIGURE * differing


def _figures(text: str) -> set[str]:
    """Return the significant digits of each figure, since 1.5 million is 150万."""
    return {"".join(str(int(c)) for c in figure if c.isdecimal()).strip("0") for figure in _FIGURE.findall(text)}


def normalize(vectors: Array) -> Array:
    """Return the vectors scaled to a length of 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-6)))
