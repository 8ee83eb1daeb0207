"""Sorts values that start with a hash, by a most-significant-digit radix sort.

It takes 12 to 20 ns a value. numpy's sort depends on the processor: the same with AVX2, 6 on Zen 5, but 80 on Zen 4.
"""

import numpy as np

from simlib.jit import Array, inlined, kernel, signed

MAX_RADIX_BITS = 11  # of one pass: its buckets' ends stay in the first-level cache
MAX_INSERTION_SORT = 24  # a bucket this small is left to the insertion sort at the end

_ONE = np.uint64(1)


@kernel
def sort_hashes(values: Array) -> None:
    """Sort the values in place.

    A crowded bucket is split again by its own range, so the time stays linear for equal keys and any other input.
    """
    spare, ends = np.empty_like(values), np.empty((1 << MAX_RADIX_BITS) + 1, np.uint64)
    stack = [(0, len(values))]
    while stack:
        first, last = stack.pop()
        if last - first > MAX_INSERTION_SORT:
            start = first
            for end in ends[: _partition(values[first:last], spare, ends)]:
                if first + signed(end) - start > MAX_INSERTION_SORT:
                    stack.append((start, first + signed(end)))
                start = first + signed(end)
    for at in range(1, len(values)):
        value, pos = values[at], np.uint64(at)
        while pos and values[pos - _ONE] > value:
            values[pos] = values[pos - _ONE]
            pos -= _ONE
        values[pos] = value


@inlined
def _partition(part: Array, spare: Array, ends: Array) -> int:
    """Order values by the top bits in which they vary. Write each bucket's end, and return the number of buckets."""
    least = most = part[0]
    for value in part:
        least, most = min(least, value), max(most, value)
    if least == most:
        return 0
    shift = np.uint64(0)
    while most - least >> shift >= np.uint64(min(2 * len(part), 1 << MAX_RADIX_BITS)):
        shift += _ONE
    buckets = signed(most - least >> shift) + 1
    ends[: buckets + 1] = 0
    for value in part:
        ends[(value - least >> shift) + _ONE] += _ONE
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    for value in part:
        spare[ends[value - least >> shift]] = value
        ends[value - least >> shift] += _ONE
    for at in range(len(part)):
        part[at] = spare[at]
    return buckets
