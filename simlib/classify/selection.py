"""Feature selection: which words tell the classes apart."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simlib.classify.counts import Tally
from simlib.classify.results import Selection
from simlib.jit import Array


class Features(NamedTuple):
    """The selected words, best first."""

    words: Array
    scores: Array


def select_features(tally: Tally, sizes: Array, frequencies: Array, selection: Selection, budget: int) -> Features:
    """Select up to `budget` words. The classes take turns to name their best, so that a small class has its say.

    `mi` is a word's mutual information with the class, log P(word | class) / P(word). It is highest for any word that
    no other class has, however rare; among those the commoner go first. `fstm` multiplies it by the number of the
    class's documents that hold the word often enough, and by its mean frequency in those that hold it.
    """
    words, scores, turns = [], [], []
    for size, (first, last) in zip(sizes, pairwise(tally.bounds), strict=True):
        own, documents, frequent, occurrences = (column[first:last] for column in tally[:4])
        score = np.log(documents / frequencies[own] * (sizes.sum() / size))
        if selection == "fstm":
            score *= frequent.astype(float) * occurrences / documents
        best = np.flatnonzero(score > 0)
        if len(best) > budget:
            best = best[score[best] >= np.partition(score[best], -budget)[-budget]]
        best = best[np.lexsort((-documents[best], -score[best]))]
        words.append(own[best])
        scores.append(score[best])
        turns.append(np.arange(len(best)))
    order = np.argsort(np.concatenate(turns), kind="stable")
    named = np.concatenate(words)[order]
    firsts = np.sort(np.unique(named, return_index=True)[1])[:budget]
    return Features(named[firsts], np.concatenate(scores)[order[firsts]])
