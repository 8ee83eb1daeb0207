"""Links similar sketches into components: sets of documents that can be judged without regard to any others."""

import numpy as np

from simlib.duplicates.method import MAX_BUCKET
from simlib.duplicates.sketches import are_near
from simlib.fingerprint.sorting import sort_hashes
from simlib.jit import Array, find_root, kernel, signed

_HALF, _LOW = np.uint64(32), np.uint64(2**32 - 1)


def find_links(keys: Array, tags: Array, owners: Array, distance: int) -> Array:
    """Return pairs of owners, enough to connect all the candidates of one table.

    Any part of a table will do, if it holds every item of the keys that it holds. The arguments have one row an item,
    and fewer than 2³² rows.
    """
    ordered = keys.astype(np.uint64)
    ordered <<= _HALF
    ordered |= np.arange(len(keys), dtype=np.uint32)
    sort_hashes(ordered)
    return _links(ordered, read_only(tags), read_only(owners), distance)


def read_only(values: Array) -> Array:
    """Return a read-only view.

    Files are mapped read-only, and numba would compile a second kernel for arrays that are not.
    """
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


@kernel
def _links(ordered: Array, tags: Array, owners: Array, distance: int) -> Array:
    pairs, count, start = np.empty((len(ordered), 2), np.int64), 0, 0
    parents = np.empty(MAX_BUCKET, np.int64)
    while start < len(ordered):
        key, end = ordered[start] >> _HALF, start + 1
        while end < len(ordered) and ordered[end] >> _HALF == key:
            end += 1
        if end - start > MAX_BUCKET:
            # Too many to compare. Whole documents are all linked, and a paragraph so common is boilerplate.
            for at in range(start + 1, start if key & np.uint64(1) else end):
                pairs[count, 0], pairs[count, 1] = owners[ordered[start] & _LOW], owners[ordered[at] & _LOW]
                count += 1
        elif end - start > 1:
            for one in range(end - start):
                item, parents[one] = signed(ordered[start + one] & _LOW), one
                for other in range(one):
                    other_item, root = signed(ordered[start + other] & _LOW), find_root(parents, other)
                    if root != one and are_near(tags, item, tags, other_item, distance):
                        pairs[count, 0], pairs[count, 1], parents[root] = owners[other_item], owners[item], one
                        count += 1
        start = end
    return pairs[:count]


@kernel
def connect(parents: Array, pairs: Array) -> None:
    """Join the components of each pair. `parents` starts as 0, 1, 2…, and a component's root is its least node."""
    for pair in range(len(pairs)):
        one, other = find_root(parents, pairs[pair, 0]), find_root(parents, pairs[pair, 1])
        parents[max(one, other)] = min(one, other)


@kernel
def find_components(parents: Array) -> tuple[Array, Array]:
    """Return the nodes that are not alone, in order, and the root of each."""
    linked = np.zeros(len(parents), np.bool_)
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]
        if parents[node] != node:
            linked[node] = linked[parents[node]] = True
    nodes, roots, count = np.empty(len(parents), np.int64), np.empty(len(parents), np.int64), 0
    for node in range(len(parents)):
        nodes[count], roots[count] = node, parents[node]
        count += linked[node]
    return nodes[:count], roots[:count]
