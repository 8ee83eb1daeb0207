"""The one rule that removes documents, whichever runner brings them.

Documents come earliest first. One is removed if an earlier *kept* one meets the threshold against it, so a chain of
similar documents never removes two unlike ones in each other's favour, and many copies cost one comparison each.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simlib.duplicates.method import MAX_BUCKET, Method
from simlib.duplicates.similarity import covered_share, jaccard, make_shingle_set
from simlib.duplicates.sketches import are_near, max_items, sketch_one
from simlib.fingerprint.minhash import hash_shingles
from simlib.fingerprint.shingles import mix, roll_hash
from simlib.jit import Array, inlined, kernel, signed
from simlib.text.tokens import Texts, allocate_tokens, scan

KEPT = -1
_DOCUMENTS, _ITEMS, _COMPONENT, _LABEL = range(4)  # `_KeptDocuments.counts`: components are counted as they come
_NUMBER, _END, _TRIED = range(3)  # the columns of `_KeptDocuments.documents`
_KEY, _FIRST, _SIZE = range(3)  # the columns of `_KeptDocuments.buckets`


class _KeptDocuments(NamedTuple):
    """The kept documents of the component in hand, and a hash table of their items by key."""

    counts: Array
    documents: Array
    shingles: Array
    """Those of document `n` end at `documents[n + 1, _END]`."""
    owners: Array
    tags: Array
    following: Array
    """For each item and table, the item before it under the same key."""
    buckets: Array


class Judge:
    """Takes a stream of documents in batches, by component, and within one component in order of precedence.

    It holds only the kept documents of the component in hand, in arrays that `allocate` makes.
    """

    def __init__(self, method: Method, folding: Array, allocate: Callable[[Any, Any], Array] = np.empty) -> None:
        self._method, self._folding, self._allocate = method, folding, allocate
        self._kept = _KeptDocuments(
            np.array([0, 0, 0, -1]),
            np.zeros((64, 3), np.int64),
            np.empty(1 << 16, np.uint64),
            np.empty(64, np.int64),
            np.empty((64, method.tag_words), np.uint64),
            np.empty((64, method.tables), np.int32),
            np.zeros((0, 3), np.int64),
        )

    def __call__(self, texts: Texts, numbers: Array, components: Array, protected: Array) -> tuple[Array, Array]:
        """Return, for each text, the number of the document kept for it, or `KEPT`; and their similarity.

        Numbers and components are not negative. A `protected` text is never removed.
        """
        kept_for, similarities = np.empty(len(numbers), np.int64), np.zeros(len(numbers))
        given = numbers.astype(np.int64), components.astype(np.int64), protected.astype(np.bool_)
        needs, at = np.zeros(2, np.int64), 0
        while True:
            at = _judge(self._kept, self._method, self._folding, texts, *given, at, kept_for, similarities, needs)
            if at == len(numbers):
                return kept_for, similarities
            self._grow(*needs.tolist())

    def _grow(self, shingles: int, items: int) -> None:
        kept = self._kept._replace(shingles=self._larger(self._kept.shingles, shingles))
        by_item = {name: self._larger(getattr(kept, name), items) for name in ("owners", "tags", "following")}
        kept = kept._replace(documents=self._larger(kept.documents, items + 1), **by_item)
        if len(kept.buckets) < 2 * items * self._method.tables:
            buckets = self._allocate((4 * items * self._method.tables, 3), np.int64)
            buckets[:] = 0
            _rehash(kept.buckets, buckets, kept.counts[_COMPONENT])
            kept = kept._replace(buckets=buckets)
        self._kept = kept

    def _larger(self, old: Array, rows: int) -> Array:
        if len(old) >= rows:
            return old
        new = self._allocate((2 * rows, *old.shape[1:]), old.dtype)
        new[: len(old)] = old
        return new


@inlined
def _bucket(buckets: Array, key: int, component: int) -> int:
    """Return where a key is, or would go.

    A bucket that an earlier component filled counts as free, so none is cleared.
    """
    slot = signed((np.uint64(key) >> np.uint64(32)) * np.uint64(len(buckets)) >> np.uint64(32))
    while _size(buckets, slot, component) and buckets[slot, _KEY] != key:
        slot = slot + 1 if slot + 1 < len(buckets) else 0
    return slot


@inlined
def _size(buckets: Array, slot: int, component: int) -> int:
    size: int = buckets[slot, _SIZE] - component * (MAX_BUCKET + 1)
    return max(size, 0)


@inlined
def _key(keys: Array, item: int, table: int) -> int:
    return signed(mix(roll_hash(np.uint64(keys[item, table]), np.uint64(table))))


@kernel
def _rehash(old: Array, new: Array, component: int) -> None:
    for slot in range(len(old)):
        if _size(old, slot, component):
            place = _bucket(new, old[slot, _KEY], component)
            for column in range(3):
                new[place, column] = old[slot, column]


@kernel
def _judge(
    kept: _KeptDocuments,
    method: Method,
    folding: Array,
    texts: Texts,
    numbers: Array,
    components: Array,
    protected: Array,
    start: int,
    kept_for: Array,
    similarities: Array,
    needs: Array,
) -> int:
    """Judge from text `start` on. Return where it stopped: at the end, or where `kept` is smaller than it `needs`."""
    room, counts = allocate_tokens(texts, folding), kept.counts
    capacity = max_items(len(room.hashes), 1, method)
    keys, tags = np.empty((capacity, method.tables), np.uint32), np.empty((capacity, method.tag_words), np.uint64)
    for at in range(start, len(numbers)):
        if components[at] != counts[_LABEL]:
            counts[_DOCUMENTS], counts[_ITEMS], counts[_LABEL] = 0, 0, components[at]
            counts[_COMPONENT] += 1
        tokens = scan(texts, at, folding, room)
        shingles = hash_shingles(texts, at, tokens)
        items, end = sketch_one(tokens, shingles, method, keys, tags), kept.documents[counts[_DOCUMENTS], _END]
        needs[0], needs[1] = end + len(shingles), counts[_ITEMS] + items
        if needs[0] > len(kept.shingles) or 2 * needs[1] * method.tables > len(kept.buckets):
            return at
        if needs[1] > len(kept.owners) or needs[1] >= len(kept.documents):
            return at
        own, best, most_alike = make_shingle_set(shingles, kept.shingles[end:]), KEPT, 0.0
        for document in _find_candidates(kept, method, keys[: 0 if protected[at] else items], tags, numbers[at]):
            other = kept.shingles[kept.documents[document, _END] : kept.documents[document + 1, _END]]
            alike = covered_share(own, tokens, other) if method.paragraphs else jaccard(own, other)
            if alike >= method.threshold and (alike > most_alike or (alike == most_alike and document < best)):
                best, most_alike = document, alike
        kept_for[at], similarities[at] = KEPT if best == KEPT else kept.documents[best, _NUMBER], most_alike
        if best == KEPT:
            _keep(kept, numbers[at], end + own.size, keys[:items], tags)
    return len(numbers)


@kernel
def _find_candidates(kept: _KeptDocuments, method: Method, keys: Array, tags: Array, number: int) -> Array:
    """Return the kept documents that share a key with these items, and have a near tag. Each comes once."""
    component, buckets = kept.counts[_COMPONENT], kept.buckets
    found, count = np.empty(min(keys.size * MAX_BUCKET, kept.counts[_DOCUMENTS]), np.int64), 0
    for item in range(len(keys)):
        for table in range(method.tables):
            slot = _bucket(buckets, _key(keys, item, table), component)
            other = buckets[slot, _FIRST]
            for _ in range(_size(buckets, slot, component)):
                document = kept.owners[other]
                if kept.documents[document, _TRIED] != number and are_near(
                    tags, item, kept.tags, other, method.distance
                ):
                    kept.documents[document, _TRIED], found[count] = number, document
                    count += 1
                other = kept.following[other, table]
    return found[:count]


@kernel
def _keep(kept: _KeptDocuments, number: int, end: int, keys: Array, tags: Array) -> None:
    counts, buckets = kept.counts, kept.buckets
    document, component = counts[_DOCUMENTS], counts[_COMPONENT]
    kept.documents[document, _NUMBER], kept.documents[document, _TRIED] = number, -1
    kept.documents[document + 1, _END] = end
    for item in range(len(keys)):
        new = counts[_ITEMS] + item
        kept.owners[new] = document
        for word in range(tags.shape[1]):
            kept.tags[new, word] = tags[item, word]
        for table in range(keys.shape[1]):
            key = _key(keys, item, table)
            slot = _bucket(buckets, key, component)
            size = _size(buckets, slot, component)
            if size < MAX_BUCKET:
                kept.following[new, table] = buckets[slot, _FIRST]
                buckets[slot, _KEY], buckets[slot, _FIRST] = key, new
                buckets[slot, _SIZE] = component * (MAX_BUCKET + 1) + size + 1
    counts[_DOCUMENTS] += 1
    counts[_ITEMS] += len(keys)
