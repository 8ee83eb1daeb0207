"""Text → tokens, each with its place in the original and the kind of break before it."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from simlib.kernel import Array, inlined, kernel
from simlib.text.folding import (
    CLASS_SHIFT,
    DIGIT,
    FULL_STOP,
    HYPHEN,
    IDEOGRAPH,
    INVISIBLE,
    LETTER,
    LINE_BREAK,
    MARK,
    PERIOD,
    SEVERAL,
    SOFT_HYPHEN,
    SPACE,
    TWO_FACED,
    VALUE_MASK,
)

# Lengths are measured in weight: a word says about as much as two Han characters.
WORD, HAN = 2, 1
# A doubtful break is a bare line end, which may be a heading's or a wrapped line's, or the period after "Dr".
NO_BREAK, DOUBTFUL, SENTENCE, PARAGRAPH = range(4)
MOST_TOKENS_PER_BYTE = 2  # ㌖ is three bytes, and folds to six kana

_MULTIPLIER = np.uint64(0x9FB21C651E98DF25)
# What the open token has just been given, which decides whether the next character goes on with it.
_CLOSED, _AFTER_IDEOGRAPH, _AFTER_DIGIT, _AFTER_LETTER, _AFTER_SOFT_HYPHEN, _AFTER_HYPHEN, _AFTER_WRAP = range(7)


def hash_of(token: str) -> int:
    """The hash of a token that is folded already."""
    return reduce(lambda value, letter: (value ^ ord(letter)) * int(_MULTIPLIER) % 2**64, token, 0)


_TITLES = np.array([hash_of(word) for word in ("mr", "mrs", "ms", "dr", "prof", "st", "jr", "vs", "inc")], np.uint64)


class Texts(NamedTuple):
    """A batch of texts in one UTF-8 buffer. Text `n` is `data[bounds[n] : bounds[n + 1]]`."""

    data: Array
    bounds: Array


class Tokens(NamedTuple):
    hashes: Array
    weights: Array
    breaks: Array
    starts: Array
    ends: Array


class TokenBatch(NamedTuple):
    """The tokens of several texts, end to end."""

    tokens: Tokens
    bounds: Array

    def of(self, number: int) -> Tokens:
        first, last = self.bounds[number : number + 2]
        return Tokens(*(column[first:last] for column in self.tokens))


def joined(encoded: Sequence[bytes]) -> Texts:
    return Texts(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)]))


def tokenize(encoded: Sequence[bytes], folding: Array) -> TokenBatch:
    return TokenBatch(*_tokenize(joined(encoded), folding))


@kernel
def _tokenize(texts: Texts, folding: Array) -> tuple[Tokens, Array]:
    tokens = room_for(len(texts.data))
    bounds = np.zeros(len(texts.bounds), np.int64)
    for number in range(len(bounds) - 1):
        rest = between(tokens, bounds[number], len(tokens.hashes))
        bounds[number + 1] = bounds[number] + len(scan(texts, number, folding, rest).hashes)
    return between(tokens, bounds[0], bounds[-1]), bounds


@kernel
def room_for(size: int) -> Tokens:
    """Space for the tokens of `size` bytes. What is never written takes no memory."""
    most = MOST_TOKENS_PER_BYTE * size
    return Tokens(
        np.empty(most, np.uint64),
        np.empty(most, np.uint8),
        np.empty(most, np.uint8),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
    )


@kernel
def longest(bounds: Array) -> int:
    most = 0
    for number in range(len(bounds) - 1):
        most = max(most, bounds[number + 1] - bounds[number])
    return most


@kernel
def between(tokens: Tokens, first: int, last: int) -> Tokens:
    hashes, weights, breaks, starts, ends = tokens
    return Tokens(hashes[first:last], weights[first:last], breaks[first:last], starts[first:last], ends[first:last])


@inlined
def _byte(data: Array, at: int) -> int:
    return int(data[np.uint64(at)])  # An unsigned index spares the test for a negative one.


@inlined
def _is_ascii_letter(byte: int) -> bool:
    return bool(np.uint64((byte | 0x20) - 0x61) < np.uint64(26))


@inlined
def _decode(data: Array, at: int) -> tuple[int, int]:
    """The code point at a place in valid UTF-8, and the place after it."""
    lead = _byte(data, at)
    if lead < 0x80:
        return lead, at + 1
    second = _byte(data, at + 1) & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, at + 2
    third = _byte(data, at + 2) & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, at + 3
    return (lead & 0x07) << 18 | second << 12 | third << 6 | _byte(data, at + 3) & 0x3F, at + 4


@inlined
def _extended(value: np.uint64, code_point: int) -> np.uint64:
    return (value ^ np.uint64(code_point)) * _MULTIPLIER


@kernel
def _is_title(value: np.uint64) -> bool:
    for title in _TITLES:  # noqa: SIM110 - numba has no generators
        if title == value:
            return True
    return False


@kernel
def scan(texts: Texts, number: int, folding: Array, room: Tokens) -> Tokens:
    """Write one text's tokens into `room`, and return the part that they fill.

    Tokens that are equal after folding have equal hashes. Offsets count code points of the original.
    """
    data, at, stop = texts.data, texts.bounds[number], texts.bounds[number + 1]
    hashes, weights, breaks, starts, ends = room
    one = np.uint64(1)
    last, value, state = np.uint64(0) - one, np.uint64(0), _CLOSED
    point = pooled = lines = 0
    gap, period = PARAGRAPH, NO_BREAK
    while at < stop or pooled:
        if not pooled:
            code_point, at = _decode(data, at)
            point += 1
            entry = int(folding[np.uint64(code_point)])
            if entry >> CLASS_SHIFT == SEVERAL:
                pooled = entry & VALUE_MASK
            elif entry >> CLASS_SHIFT == TWO_FACED:
                before = at > 2 and point > 1 and _is_ascii_letter(_byte(data, at - 3))
                among_latin = before or (at < stop and _is_ascii_letter(_byte(data, at)))
                entry = int(folding[(entry & VALUE_MASK) + among_latin])
        if pooled:
            entry = int(folding[pooled])
            pooled = pooled + 1 if folding[pooled + 1] else 0
        kind, folded = entry >> CLASS_SHIFT, entry & VALUE_MASK

        if kind == IDEOGRAPH:
            last, value, state = last + one, _extended(np.uint64(0), folded), _AFTER_IDEOGRAPH
            hashes[last], weights[last], breaks[last] = value, HAN, max(gap, period)
            starts[last], ends[last] = point - 1, point
            gap = period = lines = 0
        elif LETTER <= kind <= MARK:
            if kind == LETTER:
                goes_on = state >= _AFTER_DIGIT
            else:
                goes_on = _AFTER_DIGIT - (kind == MARK) <= state <= _AFTER_SOFT_HYPHEN
            if not goes_on:
                last, value, state = last + one, np.uint64(0), _CLOSED
                weights[last], breaks[last], starts[last] = WORD, gap, point - 1
            if kind != MARK or state == _CLOSED:
                state = _AFTER_DIGIT if kind == DIGIT else _AFTER_LETTER
            value = _extended(value, folded)
            gap = period = lines = 0
            # Most English is plain words with one space between them, and needs none of the tests above.
            while kind == LETTER and not pooled:
                first = at
                while at < stop and _is_ascii_letter(_byte(data, at)):
                    value = _extended(value, _byte(data, at) | 0x20)
                    at += 1
                point += at - first
                if at + 1 >= stop or _byte(data, at) != 0x20 or not _is_ascii_letter(_byte(data, at + 1)):
                    break
                hashes[last], ends[last] = value, point
                last, value, at, point = last + one, np.uint64(0), at + 1, point + 1
                weights[last], breaks[last], starts[last] = WORD, NO_BREAK, point
            hashes[last], ends[last] = value, point
        elif kind == SPACE:
            gap = max(gap, period)
            state = _AFTER_WRAP if state == _AFTER_WRAP else _CLOSED
        elif kind == LINE_BREAK:
            if folded != 0x0D or at == stop or _byte(data, at) != 0x0A:
                lines += 1
                gap = PARAGRAPH if lines > 1 or max(gap, period) >= SENTENCE else DOUBTFUL
                state = _AFTER_WRAP if _AFTER_SOFT_HYPHEN <= state <= _AFTER_HYPHEN else _CLOSED
        elif kind == HYPHEN:
            state = _AFTER_HYPHEN if _AFTER_LETTER <= state <= _AFTER_SOFT_HYPHEN else _CLOSED
        elif kind == SOFT_HYPHEN:
            state = _AFTER_SOFT_HYPHEN if state == _AFTER_LETTER else state
        elif kind != INVISIBLE:
            if kind == PERIOD:
                shortened = state == _AFTER_LETTER and (ends[last] - starts[last] == 1 or _is_title(value))
                period = DOUBTFUL if shortened else SENTENCE
            elif kind == FULL_STOP:
                gap = max(gap, SENTENCE)
            state = _CLOSED
    return between(room, at - at, int(np.int64(last + one)))
