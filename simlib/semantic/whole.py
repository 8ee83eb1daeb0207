"""Links two short texts that say the same from start to end, in whatever order and sentences.

They have too few sentences for a run. But whole texts are far fewer than places in texts, and meet by chance far less.
"""

import re

import numpy as np

from simlib.semantic.links import USUAL_RATIO, Link, Side, normalize, score_clues

MIN_WORDS, MAX_WORDS = 25, 120  # words
MIN_COSINE = 0.74
# The mean cosine of each side's sentences with the other's nearest. A longer text has more that are near by subject.
MIN_SUPPORT, SUPPORT_PER_WORD = 0.60, 0.001
OTHER_NAME = 0.03  # in cosine: briefs on two companies may differ in little else
_NAME = re.compile(r"(?<=[a-z,]\s)[A-Z][a-z]{2,}|^[A-Z][a-z]+(?=\s[A-Z])")


def link_whole_texts(draft: Side, source: Side) -> Link | None:
    """Return a link over all of both texts, or None if they are not short and alike enough."""
    (vectors, words), (source_vectors, source_words) = draft.windows[1], source.windows[1]
    shorter, longer = sorted([float(words.sum()), float(source_words.sum())])
    if shorter < MIN_WORDS or longer > min(MAX_WORDS, USUAL_RATIO * shorter):
        return None
    if len(words) == len(source_words) == 1 or not vectors.any(axis=1).all():
        return None
    if (_support(draft, source) + _support(source, draft)) / 2 < MIN_SUPPORT + SUPPORT_PER_WORD * longer:
        return None
    ours, theirs = normalize(np.stack([words @ vectors, source_words @ source_vectors]))
    doubts = OTHER_NAME * min(_own_names(draft.text, source.text), _own_names(source.text, draft.text))
    margin = float(ours @ theirs) + score_clues(draft.text, source.text, is_across=False) - doubts - MIN_COSINE
    return Link(0, len(words), 0, len(source_words), margin * shorter) if margin > 0 else None


def _support(side: Side, other: Side) -> float:
    vectors, words = side.windows[1]
    others = np.concatenate([directions for directions, _ in other.windows.values()])
    return float(np.average((vectors @ others.T).max(axis=1), weights=words))


def _own_names(text: str, other: str) -> int:
    return sum(name.lower() not in other.lower() for name in set(_NAME.findall(text)))
