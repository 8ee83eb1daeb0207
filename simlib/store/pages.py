"""Postings packed into pages.

A segment has `2 ** page_bits` pages, and a key's top bits name its page, so a look-up needs no directory. A page is
little-endian 64-bit words: a count, then that many entries in order of key, bit after bit. An entry is the rest of
the key, then the document's number less the segment's first. A key's earliest holders, up to the segment's cap, are
in its page; the others are in an overflow page of the same form, which a check seldom reads.
"""

from typing import NamedTuple

import numpy as np

from simlib.fingerprint.keys import DOC_BITS
from simlib.jit import Array, inlined, kernel, signed

_ONE = np.uint64(1)


class Layout(NamedTuple):
    page_bits: int
    document_bits: int
    first_document: int
    key_bits: int
    """How many of a key's top bits are kept. Its other bits are zero."""


class Pages(NamedTuple):
    """Pages end to end: that of `numbers[n]` starts at word `bounds[n]`. Empty pages are left out."""

    numbers: Array
    words: Array
    bounds: Array


@inlined
def _mask(bits: int) -> np.uint64:
    return (_ONE << np.uint64(bits)) - _ONE


@inlined
def _top(value: np.uint64, bits: int) -> int:
    return signed(value >> _ONE >> np.uint64(63 - bits))  # in two steps, as a shift by 64 is undefined


@inlined
def _read(words: Array, bit: int, bits: int) -> np.uint64:
    word, offset = np.uint64(bit >> 6), np.uint64(bit & 63)
    beyond = words[np.uint64(bit + bits - 1 >> 6)] << _ONE << np.uint64(63) - offset
    return (words[word] >> offset | beyond) & _mask(bits)  # type: ignore[no-any-return]


@inlined
def _write(words: Array, bit: int, value: np.uint64) -> None:
    word, offset = np.uint64(bit >> 6), np.uint64(bit & 63)
    words[word] |= value << offset
    words[word + _ONE] = value >> _ONE >> np.uint64(63) - offset


@kernel
def split_overflow(postings: Array, place_bits: int, cap: int) -> tuple[Array, Array]:
    """Split sorted postings into each key's first `cap`, and the rest. The first part overwrites the input."""
    heads, tails = postings, np.empty(len(postings), np.uint64)
    head = tail = np.uint64(0)
    for at in range(len(postings)):
        if signed(head) >= cap and (postings[at] ^ heads[head - np.uint64(cap)]) >> np.uint64(place_bits) == 0:
            tails[tail] = postings[at]
            tail += _ONE
        else:
            heads[head] = postings[at]
            head += _ONE
    return heads[: signed(head)], tails[: signed(tail)]


@kernel
def pack(postings: Array, documents: Array, prefix: int, prefix_bits: int, layout: Layout) -> Pages:
    """Pack sorted postings whose keys all start with `prefix`.

    The prefix has been shifted out of them, which leaves as many more bits for the place in `documents`.
    """
    page_bits, key_bits = layout.page_bits - prefix_bits, layout.key_bits - layout.page_bits
    place_bits, most = DOC_BITS + prefix_bits, min(1 << page_bits, len(postings))
    words = np.empty(len(postings) * (key_bits + layout.document_bits) // 64 + 2 * most + 2, np.uint64)
    numbers, bounds = np.empty(most, np.int64), np.zeros(most + 1, np.int64)
    count = at = 0
    while at < len(postings):
        page, first, bit = _top(postings[at], page_bits), at, (bounds[count] + 1) * 64
        words[bounds[count] + 1] = 0
        while at < len(postings) and _top(postings[np.uint64(at)], page_bits) == page:
            posting = postings[np.uint64(at)]
            _write(words, bit, posting >> np.uint64(64 - layout.key_bits + prefix_bits) & _mask(key_bits))
            _write(words, bit + key_bits, np.uint64(documents[posting & _mask(place_bits)] - layout.first_document))
            bit += key_bits + layout.document_bits
            at += 1
        words[bounds[count]] = at - first
        numbers[count], bounds[count + 1] = prefix << page_bits | page, bit + 63 >> 6
        count += 1
    return Pages(numbers[:count], words[: bounds[count]], bounds[: count + 1])


@kernel
def unpack(pages: Pages, layout: Layout, places: Array, first_document: int, prefix: int, prefix_bits: int) -> Array:
    """Return the postings whose keys start with `prefix`, in the form that `pack` takes.

    Document `first_document + n` has `places[n]`, and is dropped where that is negative.
    """
    words, key_bits, total = pages.words, layout.key_bits - layout.page_bits, 0
    for page in range(len(pages.numbers)):
        total += signed(words[pages.bounds[page]])
    postings, count = np.empty(total, np.uint64), np.uint64(0)
    for page in range(len(pages.numbers)):
        top, bit = np.uint64(pages.numbers[page]) << np.uint64(key_bits), (pages.bounds[page] + 1) * 64
        for _ in range(signed(words[pages.bounds[page]])):
            key = (top | _read(words, bit, key_bits)) << np.uint64(64 - layout.key_bits)
            document = _read(words, bit + key_bits, layout.document_bits)
            place = places[document + np.uint64(layout.first_document - first_document)]
            postings[count] = key << np.uint64(prefix_bits) | np.uint64(place)
            count += np.uint64(place >= 0 and _top(key, prefix_bits) == prefix)
            bit += key_bits + layout.document_bits
    return postings[: signed(count)]


@kernel
def find(pages: Pages, layout: Layout, keys: Array) -> tuple[Array, Array]:
    """Look up sorted `keys`. For each posting found, return its key's index and its document."""
    words, key_bits = pages.words, layout.key_bits - layout.page_bits
    width = key_bits + layout.document_bits
    most = len(words) * 64 // width
    places, documents, count, page = np.empty(most, np.int64), np.empty(most, np.int64), 0, 0
    for place in range(len(keys)):
        number = _top(keys[place], layout.page_bits)
        while page < len(pages.numbers) and pages.numbers[page] < number:
            page += 1
        if page == len(pages.numbers) or pages.numbers[page] != number:
            continue
        wanted = keys[place] >> np.uint64(64 - layout.key_bits) & _mask(key_bits)
        bit, size = (pages.bounds[page] + 1) * 64, signed(words[pages.bounds[page]])
        end = bit + size * width
        while size > 1:
            bit += size // 2 * width if _read(words, bit + size // 2 * width, key_bits) < wanted else 0
            size -= size // 2
        while bit < end and _read(words, bit, key_bits) <= wanted:
            if _read(words, bit, key_bits) == wanted:
                document = signed(_read(words, bit + key_bits, layout.document_bits))
                places[count], documents[count] = place, layout.first_document + document
                count += 1
            bit += width
    return places[:count], documents[:count]
