"""The tokenizer's smallest steps: reading UTF-8, and hashing a token's folded characters."""

from functools import reduce

import numpy as np

from simlib.jit import Array, inlined, signed

_SPREAD, _CARRY, _FINISH = 0x9FB21C651E98DF25, 0xC2B2AE3D27D4EB4F, 0xFF51AFD7ED558CCD  # any odd, irregular numbers
_EACH_BYTE = 0x0101010101010101
_ONES, _HIGH, _LOWER_CASE = np.uint64(_EACH_BYTE), np.uint64(0x80 * _EACH_BYTE), np.uint64(0x20 * _EACH_BYTE)


@inlined
def byte_at(data: Array, at: int) -> int:
    return signed(data[np.uint64(at)])  # An unsigned index spares the test for a negative one.


@inlined
def is_ascii_letter(byte: int) -> bool:
    return bool(np.uint64((byte | 0x20) - 0x61) < np.uint64(26))


@inlined
def is_ascii_word(byte: int) -> bool:
    return is_ascii_letter(byte) | bool(np.uint64(byte - 0x30) < np.uint64(10))


@inlined
def decode(data: Array, at: int) -> tuple[int, int]:
    """Return the code point at a byte offset in valid UTF-8, and the offset after it."""
    lead = byte_at(data, at)
    if lead < 0x80:
        return lead, at + 1
    second = byte_at(data, at + 1) & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, at + 2
    third = byte_at(data, at + 2) & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, at + 3
    return (lead & 0x07) << 18 | second << 12 | third << 6 | byte_at(data, at + 3) & 0x3F, at + 4


@inlined
def update_hash(value: np.uint64, code_point: int) -> np.uint64:
    """Return a token's hash state with one more character.

    For up to eight ASCII characters it is simply their bytes.
    """
    added = np.uint64(code_point) * (np.uint64(1) if code_point < 0x80 else np.uint64(_SPREAD))
    return (value << np.uint64(8)) + (value >> np.uint64(56)) * np.uint64(_CARRY) + added


@inlined
def finish_hash(value: np.uint64) -> np.uint64:
    """Return a token's hash, given its final state."""
    return (value ^ value >> np.uint64(32)) * np.uint64(_FINISH)


def hash_token(token: str) -> np.uint64:
    """Return the tokenizer's hash of a token that is already folded."""
    with np.errstate(over="ignore"):
        return finish_hash.py_func(reduce(update_hash.py_func, map(ord, token), np.uint64(0)))  # type: ignore[attr-defined,no-any-return]


@inlined
def _in_range(bytes_: np.uint64, low: int, high: int) -> np.uint64:
    """Return a mask in which each byte's top bit says whether its other seven lie from `low` to `high`."""
    seven = bytes_ & ~_HIGH
    return (seven + np.uint64(0x80 - low) * _ONES) & ~(seven + np.uint64(0x7F - high) * _ONES)


@inlined
def scan_ascii_word(data: Array, at: int, stop: int) -> tuple[np.uint64, int]:
    """Return the hash state and length of the run of ASCII letters and digits at `at`. Eight bytes must follow `at`.

    Eight bytes are tested at once, since a branch for each would be mispredicted at the end of every word.
    """
    forward = backward = np.uint64(0)
    for step in range(8):  # The compiler makes one load of this, if no byte has a second use.
        forward |= np.uint64(data[np.uint64(at) + np.uint64(step)]) << np.uint64(8 * step)
    for step in range(8):
        backward |= (forward >> np.uint64(8 * step) & np.uint64(0xFF)) << np.uint64(56 - 8 * step)
    others = (forward | ~(_in_range(forward | _LOWER_CASE, 0x61, 0x7A) | _in_range(forward, 0x30, 0x39))) & _HIGH
    before_first = (others - np.uint64(1)) & ~others
    length = signed((before_first >> np.uint64(7) & _ONES) * _ONES >> np.uint64(56))
    value = (backward | _LOWER_CASE) >> np.uint64(64 - 8 * length)
    while length >= 8 and at + length < stop and is_ascii_word(byte_at(data, at + length)):
        value = update_hash(value, byte_at(data, at + length) | 0x20)
        length += 1
    return value, length
