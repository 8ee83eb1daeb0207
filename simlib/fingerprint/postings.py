"""Turns a batch of texts into sorted postings. A posting is a key with a document's number in its low bits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.fingerprint.keys import DOC_MASK, HOT, KIND_MASK, WINNOWED, hot_window_keys, max_keys, write_keys
from simlib.fingerprint.sorting import sort_hashes
from simlib.jit import Array, kernel, reserve, signed, trim
from simlib.text.terms import Language, look_up_terms
from simlib.text.tokens import Texts, allocate_tokens, scan


class KeyedTexts(NamedTuple):
    """Holds texts and their keys. Those of text `n` are `keys[bounds[n] : bounds[n + 1]]`."""

    texts: Texts
    keys: Array
    bounds: Array


def compute_keys(texts: Texts, language: Language) -> KeyedTexts:
    """Return the texts together with their keys."""
    return KeyedTexts(texts, *_compute_keys(texts, language))


@kernel
def _compute_keys(texts: Texts, language: Language) -> tuple[Array, Array]:
    room, firsts, lasts = allocate_tokens(texts, language.folding), np.empty(0, np.int32), np.empty(0, np.int32)
    keys, bounds = np.empty(len(texts.data) // 4, np.uint64), np.zeros(len(texts.bounds), np.int64)
    for number in range(len(bounds) - 1):
        tokens = scan(texts, number, language.folding, room)
        terms = look_up_terms(tokens, language.table)
        most = max_keys(tokens, terms)
        keys, firsts, lasts = reserve(keys, bounds[number] + most), reserve(firsts, most), reserve(lasts, most)
        bounds[number + 1] = bounds[number] + write_keys(tokens, terms, keys[bounds[number] :], firsts, lasts)
    return trim(keys, bounds[-1]), bounds


def build_postings(parts: Sequence[KeyedTexts], docs: Array, known_hot: Array, cap: int, folding: Array) -> Array:
    """Return the sorted, distinct postings of all the texts. Text `n` gets the number `docs[n]`.

    A shingle is hot if it is in `known_hot`, or more than `cap` of these texts hold it. Each window that chose one gets
    a key of its own, so that no check has to read through a hot shingle's posting list.
    """
    docs_by_part = np.split(docs.astype(np.uint64), np.cumsum([len(part.bounds) - 1 for part in parts])[:-1])
    postings, filled = np.empty(sum(len(part.keys) for part in parts), np.uint64), 0
    for part, own in zip(parts, docs_by_part, strict=True):
        _write_postings(part, own, postings[filled:])
        filled += len(part.keys)
    sort_hashes(postings)
    postings, affected = _drop_repeats(postings), np.zeros(len(docs), np.bool_)
    hot, filled = _mark_hot(postings, known_hot, cap, affected), len(postings)
    if not len(hot):
        return postings
    by_part = zip(parts, docs_by_part, strict=True)
    postings = np.concatenate(
        [postings, *(_window_postings(p.texts, own, affected, hot, folding) for p, own in by_part)]
    )
    sort_hashes(postings[filled:])
    postings.sort(kind="stable")  # merges the two sorted runs in one pass
    return _drop_repeats(postings)


@kernel
def _write_postings(part: KeyedTexts, docs: Array, postings: Array) -> None:
    """Write each key of the part as a posting, with its document's number."""
    for number in range(len(docs)):
        keys, placed = part.keys[part.bounds[number] : part.bounds[number + 1]], postings[part.bounds[number] :]
        for at in range(len(keys)):
            placed[at] = keys[at] | docs[number]


@kernel
def _drop_repeats(ordered: Array) -> Array:
    """Drop the repeats from a sorted array. It works in place, which spares a batch's worth of memory."""
    count, previous = np.uint64(0), np.uint64(0)
    for at in range(len(ordered)):
        ordered[count] = value = ordered[at]
        count += np.uint64(value != previous or at == 0)
        previous = value
    return ordered[: signed(count)]


@kernel
def _mark_hot(postings: Array, known: Array, cap: int, affected: Array) -> Array:
    """Turn hot shingles' postings into `HOT` ones, mark their documents in `affected`, and return their keys."""
    hot, count, following, at = np.empty(len(postings) // (cap + 1) + len(known), np.uint64), 0, 0, 0
    while at < len(postings):
        key = postings[at] & ~DOC_MASK
        while following < len(known) and known[following] < key:
            following += 1
        crowded = at + cap < len(postings) and postings[at + cap] & ~DOC_MASK == key
        if (crowded or (following < len(known) and known[following] == key)) and key & KIND_MASK == WINNOWED:
            hot[count] = key
            count += 1
            while at < len(postings) and postings[at] & ~DOC_MASK == key:
                affected[postings[at] & DOC_MASK] = True
                postings[at] |= HOT
                at += 1
        else:
            at += 1
    return hot[:count]


@kernel
def _window_postings(texts: Texts, docs: Array, affected: Array, hot: Array, folding: Array) -> Array:
    """Return a posting for each window of an affected text that chose a hot shingle."""
    room, postings, count = allocate_tokens(texts, folding), np.empty(0, np.uint64), 0
    for number in range(len(docs)):
        if affected[docs[number]]:
            keys = hot_window_keys(scan(texts, number, folding, room), hot)[0]
            postings = reserve(postings, count + len(keys))
            for key in keys:
                postings[count] = key | docs[number]
                count += 1
    return postings[:count]
