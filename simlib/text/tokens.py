"""Splits text into tokens, each with its offsets in the original and the kind of break before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.jit import Array, kernel, signed
from simlib.text.characters import (
    byte_at,
    decode,
    finish_hash,
    hash_token,
    is_ascii_letter,
    is_ascii_word,
    scan_ascii_word,
    update_hash,
)
from simlib.text.folding import (
    AMBIGUOUS,
    CLASS_SHIFT,
    DIGIT,
    EXPANDS,
    FULL_STOP,
    HYPHEN,
    IDEOGRAPH,
    INVISIBLE,
    LETTER,
    LINE_BREAK,
    MARK,
    PERIOD,
    SOFT_HYPHEN,
    SPACE,
    VALUE_MASK,
)

# Lengths are measured in weight: a word says about as much as two Han characters.
WORD, HAN = 2, 1
# A doubtful break is a bare line end, which may be a heading's or a wrapped line's, or the period after "Dr".
NO_BREAK, DOUBTFUL, SENTENCE, PARAGRAPH = range(4)
MAX_TOKENS_PER_BYTE = 2  # ㌖ is three bytes, and folds to six kana
MAX_UNCOUNTED_BYTES = 1 << 21  # Above this, that bound wastes address space, so tokens are counted first.

# What the open token has just been given, which decides whether the next character goes on with it.
_CLOSED, _AFTER_IDEOGRAPH, _AFTER_DIGIT, _AFTER_LETTER, _AFTER_SOFT_HYPHEN, _AFTER_HYPHEN, _AFTER_WRAP = range(7)


_TITLES = np.array([hash_token(word) for word in ("mr", "mrs", "ms", "dr", "prof", "st", "jr", "vs", "inc")], np.uint64)


class Texts(NamedTuple):
    """Holds a batch of texts in one UTF-8 buffer. Text `n` is `data[bounds[n] : bounds[n + 1]]`."""

    data: Array
    bounds: Array


class Tokens(NamedTuple):
    """Holds each token's hash, its weight, the break before it, and its offsets in code points."""

    hashes: Array
    weights: Array
    breaks: Array
    starts: Array
    ends: Array


class TokenBatch(NamedTuple):
    """Holds the tokens of several texts, end to end."""

    tokens: Tokens
    bounds: Array

    def of(self, number: int) -> Tokens:
        """Return a view of one text's tokens."""
        first, last = self.bounds[number : number + 2]
        return Tokens(*(column[first:last] for column in self.tokens))


def pack_texts(encoded: Sequence[bytes]) -> Texts:
    """Pack UTF-8 texts into one buffer."""
    return Texts(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)]))


def tokenize(encoded: Sequence[bytes], folding: Array) -> TokenBatch:
    """Return the tokens of UTF-8 texts. A text gives the same tokens in any batch."""
    return TokenBatch(*_tokenize(pack_texts(encoded), folding))


def mask_numbers(texts: Sequence[str], batch: TokenBatch, folding: Array) -> Array:
    """Return a mask of the tokens that start with a digit."""
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    offsets = np.repeat(np.cumsum([0, *map(len, texts)])[:-1], np.diff(batch.bounds))
    figures: Array = folding[code_points[batch.tokens.starts + offsets]] >> CLASS_SHIFT == DIGIT
    return figures


@kernel
def _tokenize(texts: Texts, folding: Array) -> tuple[Tokens, Array]:
    tokens = _empty_tokens(max_tokens(texts, folding))
    bounds = np.zeros(len(texts.bounds), np.int64)
    for number in range(len(bounds) - 1):
        rest = slice_tokens(tokens, bounds[number], len(tokens.hashes))
        bounds[number + 1] = bounds[number] + len(scan(texts, number, folding, rest).hashes)
    return slice_tokens(tokens, bounds[0], bounds[-1]), bounds


@kernel
def max_tokens(texts: Texts, folding: Array) -> int:
    """Return an upper bound on the number of tokens in all the texts together."""
    if len(texts.data) <= MAX_UNCOUNTED_BYTES:
        return MAX_TOKENS_PER_BYTE * len(texts.data)
    most = 0
    for number in range(len(texts.bounds) - 1):
        most += _count_tokens(texts.data[texts.bounds[number] : texts.bounds[number + 1]], folding)
    return most


@kernel
def allocate_tokens(texts: Texts, folding: Array) -> Tokens:
    """Allocate a buffer that can hold the tokens of any one of the texts."""
    most = 0
    for number in range(len(texts.bounds) - 1):
        text = texts.data[texts.bounds[number] : texts.bounds[number + 1]]
        most = max(
            most, MAX_TOKENS_PER_BYTE * len(text) if len(text) <= MAX_UNCOUNTED_BYTES else _count_tokens(text, folding)
        )
    return _empty_tokens(most)


@kernel
def _count_tokens(text: Array, folding: Array) -> int:
    """Return an upper bound on a text's tokens, by counting.

    It counts one for each run of ASCII letters and digits, and one for each character that any other folds to.
    """
    count = at = 0
    in_word = False
    while at < len(text):
        code_point, at = decode(text, at)
        if code_point < 0x80:
            count += is_ascii_word(code_point) & (not in_word)
        elif folding[code_point] >> CLASS_SHIFT == EXPANDS:
            pooled = signed(folding[code_point] & VALUE_MASK)
            while folding[pooled]:
                count, pooled = count + 1, pooled + 1
        else:
            count += 1
        in_word = is_ascii_word(code_point) & (code_point < 0x80)
    return count


@kernel
def _empty_tokens(most: int) -> Tokens:
    hashes, weights, breaks = np.empty(most, np.uint64), np.empty(most, np.uint8), np.empty(most, np.uint8)
    return Tokens(hashes, weights, breaks, np.empty(most, np.int32), np.empty(most, np.int32))


@kernel
def slice_tokens(tokens: Tokens, first: int, last: int) -> Tokens:
    """Return a view of tokens `first` up to `last`."""
    hashes, weights, breaks, starts, ends = tokens
    return Tokens(hashes[first:last], weights[first:last], breaks[first:last], starts[first:last], ends[first:last])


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
    code_point = point = pooled = lines = 0
    gap, period = PARAGRAPH, NO_BREAK
    while at < stop or pooled:
        if not pooled:
            code_point, at = decode(data, at)
            point += 1
            entry = int(folding[np.uint64(code_point)])
            if entry >> CLASS_SHIFT == EXPANDS:
                pooled = entry & VALUE_MASK
            elif entry >> CLASS_SHIFT == AMBIGUOUS:
                before = at > 2 and point > 1 and is_ascii_letter(byte_at(data, at - 3))
                among_latin = before or (at < stop and is_ascii_letter(byte_at(data, at)))
                entry = int(folding[(entry & VALUE_MASK) + among_latin])
        if pooled:
            entry = int(folding[pooled])
            pooled = pooled + 1 if folding[pooled + 1] else 0
        kind, folded = entry >> CLASS_SHIFT, entry & VALUE_MASK

        if kind == IDEOGRAPH:
            last, value, state = last + one, update_hash(np.uint64(0), folded), _AFTER_IDEOGRAPH
            hashes[last], weights[last], breaks[last] = finish_hash(value), HAN, max(gap, period)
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
            gap = period = lines = 0
            if goes_on or code_point >= 0x80 or at + 8 >= stop:
                if kind != MARK or state == _CLOSED:
                    state = _AFTER_DIGIT if kind == DIGIT else _AFTER_LETTER
                value = update_hash(value, folded)
                hashes[last], ends[last] = finish_hash(value), point
                continue
            # Most English is plain words with a space or line break between them, and perhaps a comma.
            at, point = at - 1, point - 1
            while True:
                value, length = scan_ascii_word(data, at, stop)
                at, point = at + length, point + length
                hashes[last], ends[last] = finish_hash(value), point
                if at + 10 >= stop:
                    break
                space, step = byte_at(data, at), 1
                if space == 0x2C:
                    space, step = byte_at(data, at + 1), 2
                if not ((space == 0x20) | (space == 0x0A)) & is_ascii_word(byte_at(data, at + step)):
                    break
                last, at, point = last + one, at + step, point + step
                weights[last], breaks[last], starts[last] = WORD, DOUBTFUL if space == 0x0A else NO_BREAK, point
            state = _AFTER_LETTER if is_ascii_letter(byte_at(data, at - 1)) else _AFTER_DIGIT
        elif kind == SPACE:
            while not pooled and at < stop and byte_at(data, at) == 0x20:
                at, point = at + 1, point + 1
            gap = max(gap, period)
            state = _AFTER_WRAP if state == _AFTER_WRAP else _CLOSED
        elif kind == LINE_BREAK:
            if folded != 0x0D or at == stop or byte_at(data, at) != 0x0A:
                lines += 1
                gap = PARAGRAPH if lines > 1 or max(gap, period) >= SENTENCE else DOUBTFUL
                state = _AFTER_WRAP if _AFTER_SOFT_HYPHEN <= state <= _AFTER_HYPHEN else _CLOSED
        elif kind == HYPHEN:
            state = _AFTER_HYPHEN if _AFTER_LETTER <= state <= _AFTER_SOFT_HYPHEN else _CLOSED
        elif kind == SOFT_HYPHEN:
            state = _AFTER_SOFT_HYPHEN if state == _AFTER_LETTER else state
        elif kind != INVISIBLE:
            if kind == PERIOD:
                shortened = state == _AFTER_LETTER and (ends[last] - starts[last] == 1 or _is_title(hashes[last]))
                period = DOUBTFUL if shortened else SENTENCE
            elif kind == FULL_STOP:
                gap = max(gap, SENTENCE)
            state = _CLOSED
    return slice_tokens(room, signed(0), signed(last + one))
