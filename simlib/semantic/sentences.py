"""Cuts a text into sentences to embed: none too short to mean anything, nor too long for the model."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simlib.jit import Array
from simlib.text.disguises import find_disguises
from simlib.text.folding import AMBIGUOUS, CLASS_SHIFT, IDEOGRAPHS, VALUE_MASK
from simlib.text.tokens import SENTENCE, WORD, Tokens
from simlib.text.units import unit_bounds

VERSION = 1  # raise it with any change to the sentences or their wording
# A shorter sentence joins the next. A longer one is cut, at a pause if it has one.
MIN_WEIGHT, MAX_WEIGHT = 6 * WORD, 44 * WORD
PAUSES = {";": 3, ":": 3, "；": 3, "：": 3, ",": 1, "，": 1, "—": 1}
PAUSE_WORTH = 4 * WORD  # how far from the middle a cut moves for each point of a pause
MAX_CHARACTERS = 2000  # of a sentence that the model is given, whatever lies between its tokens
SCALE = 127
_WRAP = re.compile(f"(?<=[{IDEOGRAPHS}]) (?=[{IDEOGRAPHS}])")


class EmbeddedText(NamedTuple):
    """A text's sentences."""

    extents: Array
    """Each one's start and end, in code points, and its weight."""
    vectors: Array
    """Of int8. Only the direction counts. One that was not embedded is zero."""


def split_sentences(text: str, tokens: Tokens) -> Array:
    """Return rows of first and last token, which together cover the text."""
    before, bounds = np.concatenate([[0], np.cumsum(tokens.weights, dtype=np.int64)]), [0]
    for last in unit_bounds(tokens, SENTENCE).tolist():
        is_end = last == len(tokens.hashes) > bounds[-1]
        if is_end or min(before[last] - before[bounds[-1]], before[-1] - before[last]) >= MIN_WEIGHT:
            bounds += _cuts(text, tokens, before, bounds[-1], last)
    return np.array(list(pairwise(bounds)), np.int64).reshape(-1, 2)


def _cuts(text: str, tokens: Tokens, before: Array, first: int, last: int) -> Iterator[int]:
    while (rest := int(before[last] - before[first])) > MAX_WEIGHT:
        even = before[first] + rest / -(rest // -MAX_WEIGHT)
        low, high = before.searchsorted(before[first] + np.array([MIN_WEIGHT, min(MAX_WEIGHT, rest - MIN_WEIGHT)]))
        yield (first := max(range(low, high), key=lambda at: _pause(text, tokens, at) - abs(before[at] - even)))
    yield last


def _pause(text: str, tokens: Tokens, at: int) -> int:
    gap = text[tokens.ends[at - 1] : tokens.starts[at]]
    points = max((PAUSES.get(character, 0) for character in gap), default=0) if gap != "," else 0  # as in 1,000
    return PAUSE_WORTH * points


def find_extents(tokens: Tokens, sentences: Array) -> Array:
    """Return each sentence's start and end, in code points, and its weight."""
    firsts, lasts = sentences.T
    before = np.concatenate([[0], np.cumsum(tokens.weights, dtype=np.int64)])
    return np.stack([tokens.starts[firsts], tokens.ends[lasts - 1], before[lasts] - before[firsts]], 1).astype(np.int32)


def clean_sentence(text: str, start: int, end: int, folding: Array) -> str:
    """Return a sentence as the model is to read it: with its stop, on one line, and without disguises."""
    sentence = text[start : min(end + 1, start + MAX_CHARACTERS)]
    characters = list(sentence)
    for flag in find_disguises(sentence, folding):
        for at in range(flag.start, flag.end):
            characters[at] = "" if flag.kind == "hidden-characters" else _latin(sentence[at], folding)
    plain = _WRAP.sub("", " ".join("".join(characters).split()))
    return plain.capitalize() if plain.isupper() and plain.isascii() else plain


def _latin(look_alike: str, folding: Array) -> str:
    entry = int(folding[ord(look_alike)])
    if entry >> CLASS_SHIFT == AMBIGUOUS:  # It points to its entry in its own alphabet, and then to that among Latin.
        entry = int(folding[(entry & VALUE_MASK) + 1])
    letter = chr(entry & VALUE_MASK)
    return letter.upper() if look_alike.isupper() else letter


def quantize(vector: Array) -> Array:
    """Return the vector scaled to fill the range of int8."""
    return np.asarray(np.rint(vector * (SCALE / (np.abs(vector).max() or 1))), np.int8)
