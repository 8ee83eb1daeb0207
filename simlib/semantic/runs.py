"""Finds the evidence that one text rewords another: runs of links, or one link over two short texts.

Two reports of one event have like sentences, but not in a row. Short texts have too few sentences for a run. But whole
texts are far fewer than places in texts, and meet by chance far less.
"""

import re
from collections.abc import Sequence

import numpy as np

from simlib.semantic.links import USUAL_RATIO, Link, Side, normalize, score_clues

# Two reports of one event often open with two like sentences, so a run of only two links must gain more.
MIN_GAIN, MIN_GAIN_OF_TWO = 6.0, 10.0
MAX_GAP, GAP_COST = 2, 1.0  # sentences skipped on either side, and the gain that each costs
NO_LINK = -1  # what comes before the first link of a run

MIN_WORDS, MAX_WORDS = 25, 120  # of texts that are linked whole
MIN_COSINE = 0.74
# The mean cosine of each side's sentences with the other's nearest. A longer text has more that are near by subject.
MIN_SUPPORT, SUPPORT_PER_WORD = 0.60, 0.001
OTHER_NAME = 0.03  # in cosine: briefs on two companies may differ in little else
_NAME = re.compile(r"(?<=[a-z,]\s)[A-Z][a-z]{2,}|^[A-Z][a-z]+(?=\s[A-Z])")


def find_runs(links: Sequence[Link]) -> list[list[Link]]:
    """Return the runs that gain enough, of which no two share a draft's sentence. `links` are in the draft's order."""
    totals: list[float] = []
    previous: list[int] = []
    ending: dict[int, list[int]] = {}
    for at, link in enumerate(links):
        best, before = 0.0, NO_LINK
        for gap in range(MAX_GAP + 1):
            for other in ending.get(link.first - gap, ()):
                source_gap = link.source_first - links[other].source_last
                if 0 <= source_gap <= MAX_GAP and (total := totals[other] - GAP_COST * (gap + source_gap)) > best:
                    best, before = total, other
        totals.append(best + link.gain)
        previous.append(before)
        ending.setdefault(link.last, []).append(at)

    runs, taken = [], set[int]()
    for end in sorted(range(len(links)), key=lambda at: -totals[at]):
        if totals[end] < MIN_GAIN:
            break
        run, step = list[Link](), end
        while step != NO_LINK and taken.isdisjoint(range(links[step].first, links[step].last)):
            run.append(links[step])
            step = previous[step]
        gain = totals[end] - (0 if step == NO_LINK else totals[step])
        if len(run) > 1 and gain >= (MIN_GAIN if len(run) > 2 else MIN_GAIN_OF_TWO):
            runs.append(run[::-1])
            taken.update(range(run[-1].first, run[0].last))
    return sorted(runs)


def link_whole_texts(draft: Side, source: Side) -> Link | None:
    """Return a link over all of both texts, in whatever order, or None if they are not short and alike enough."""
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
