"""Class association rules: "a text with these words is of this class"."""

from typing import NamedTuple

import numpy as np

from simlib.classify.weights import Vectors
from simlib.jit import Array, kernel
from simlib.text.bags import ABSENT

MAX_RULE_WORDS = 3  # longer rules fit the examples and nothing else


class Rules(NamedTuple):
    """Association rules, in order of rank."""

    words: Array
    """`MAX_RULE_WORDS` for each rule, the last of them `ABSENT` in a shorter one."""
    classes: Array
    confidences: Array


def match_rules(vectors: Vectors, rules: Rules, word_count: int, class_count: int) -> Array:
    """Return, for each text and class, the first rule that applies; where none does, the number of rules."""
    by_word = np.argsort(rules.words[:, 0], kind="stable")
    bounds = np.searchsorted(rules.words[by_word, 0], np.arange(word_count + 1))
    return _matches(vectors, rules, by_word, bounds, class_count)


@kernel
def _matches(vectors: Vectors, rules: Rules, by_word: Array, bounds: Array, class_count: int) -> Array:
    matches = np.full((len(vectors.known), class_count), len(by_word), np.int64)
    last_holder = np.full(len(bounds), -1, np.int64)
    for text in range(len(matches)):
        words = vectors.words[vectors.bounds[text] : vectors.bounds[text + 1]]
        last_holder[ABSENT] = text
        for word in words:
            last_holder[word] = text
        for word in words:
            for rule in by_word[bounds[word] : bounds[word + 1]]:
                applies = rule < matches[text, rules.classes[rule]]
                for place in range(1, MAX_RULE_WORDS):
                    applies = applies and last_holder[rules.words[rule, place]] == text
                if applies:
                    matches[text, rules.classes[rule]] = rule
    return matches
