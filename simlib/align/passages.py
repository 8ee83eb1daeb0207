"""Decides which pieces are evidence of copying, and joins those that belong together into passages."""

import numpy as np

from simlib.align.pieces import COLUMNS, END, EVIDENCE, GUARANTEED, SOURCE_END, SOURCE_START, START, VERBATIM
from simlib.align.queries import Queries
from simlib.jit import Array, argsort, find_root, inlined, kernel
from simlib.text.tokens import WORD, Tokens

# Distances are in weight.
MAX_GAP = 6 * WORD  # a longer stretch between two pieces is the writer's own, and stays unmarked
NEAR = 30 * WORD  # pieces this close in the document support one another...
NEAR_IN_SOURCE = 120 * WORD  # ...if they are this close in the source, in either order
LOOK_BACK = 6  # pieces

CHANCE = 22  # the evidence of a piece that any two texts on one subject share; only what exceeds it adds up
MIN_EVIDENCE = 44  # for a group of pieces without a guaranteed run
MIN_OTHER_EVIDENCE = 3  # what must come from other pieces, beside one short exact run
MIN_PASSAGE_EVIDENCE = 36  # for a passage that stands apart within a convincing group


@kernel
def join_pieces(query: Queries, source: Tokens, pieces: Array) -> Array:
    """Return passages in the document's order, with the columns of pieces. Every guaranteed piece lies in one."""
    pieces = _drop_weak_groups(query, source, pieces)
    stretches = _label_stretches(source, pieces)
    passages, count, first = np.empty((len(pieces), COLUMNS), np.int64), 0, 0
    while first < len(pieces):
        last = first + 1
        while last < len(pieces) and stretches[last] == stretches[first] and _is_bridged(query, pieces, last):
            last += 1
        passage = passages[count]
        _join(pieces, first, last, passage)
        # Sentences gathered from all over a source have no one counterpart there.
        if passage[SOURCE_END] - passage[SOURCE_START] > 2 * (passage[END] - passage[START]) + MAX_GAP:
            for piece in range(first, last):
                _join(pieces, piece, piece + 1, passages[count])
                count += _stands_alone(passages[count])
        else:
            count += _stands_alone(passage)
        first = last
    return passages[:count]


@inlined
def _within(weights: Array, start: int, end: int, most: int) -> bool:
    """Return whether tokens `start` up to `end` weigh at most `most`."""
    if end - start > most:
        return False
    for at in range(start, end):
        most -= weights[at]
    return most >= 0


@inlined
def _stands_alone(passage: Array) -> bool:
    return bool(passage[GUARANTEED] or passage[EVIDENCE] >= MIN_PASSAGE_EVIDENCE)


@kernel
def _drop_weak_groups(query: Queries, source: Tokens, pieces: Array) -> Array:
    """Group pieces that are near in both texts, and keep those whose group has enough evidence. It works in place."""
    groups, evidence = np.arange(len(pieces)), np.zeros(len(pieces), np.int64)
    for piece in range(len(pieces)):
        for other in range(max(piece - LOOK_BACK, 0), piece):
            start = min(pieces[piece, SOURCE_END], pieces[other, SOURCE_END])
            end = max(pieces[piece, SOURCE_START], pieces[other, SOURCE_START])
            near = _within(query.weights, pieces[other, END], pieces[piece, START], NEAR)
            if near and _within(source.weights, start, end, NEAR_IN_SOURCE):
                groups[find_root(groups, piece)] = find_root(groups, other)
    reach = 0
    for piece in argsort(pieces[:, SOURCE_START].copy()):
        evidence[find_root(groups, piece)] += _support(pieces[piece], pieces[piece, SOURCE_END] <= reach)
        reach = max(reach, pieces[piece, SOURCE_END])
    count = 0
    for piece in range(len(pieces)):
        if evidence[find_root(groups, piece)] >= MIN_EVIDENCE:
            _join(pieces, piece, piece + 1, pieces[count])
            count += 1
    return pieces[:count]


@inlined
def _support(piece: Array, repeated: bool) -> int:
    """Return the evidence that a piece adds to its group.

    A short exact run may be a name or a title, so it counts once, and never suffices alone.
    """
    if piece[GUARANTEED]:
        return MIN_EVIDENCE
    own: int = max(piece[EVIDENCE] - CHANCE, 0)
    if piece[VERBATIM]:
        own = min(own, MIN_EVIDENCE - MIN_OTHER_EVIDENCE)
    return 0 if repeated and own < MIN_EVIDENCE else own


@kernel
def _label_stretches(source: Tokens, pieces: Array) -> Array:
    """Label the pieces, so that those that together cover one stretch of the source, in any order, share a label."""
    stretches, stretch, reach = np.empty(len(pieces), np.int64), 0, 0
    for piece in argsort(pieces[:, SOURCE_START].copy()):
        stretch += not _within(source.weights, reach, pieces[piece, SOURCE_START], MAX_GAP)
        stretches[piece], reach = stretch, max(reach, pieces[piece, SOURCE_END])
    return stretches


@kernel
def _is_bridged(query: Queries, pieces: Array, piece: int) -> bool:
    """Return whether no more than a light edit lies between a piece and the one before it."""
    start, end = pieces[piece - 1, END], pieces[piece, START]
    return _within(query.weights, start, end, MAX_GAP) and not query.blocked[start:end].any()


@kernel
def _join(pieces: Array, first: int, last: int, passage: Array) -> None:
    """Write into `passage` the union of pieces `first` up to `last`, with their evidence summed."""
    for column in range(COLUMNS):
        passage[column] = pieces[first, column]
    for piece in pieces[first + 1 : last]:
        passage[END], passage[VERBATIM] = piece[END], False
        passage[SOURCE_START] = min(passage[SOURCE_START], piece[SOURCE_START])
        passage[SOURCE_END] = max(passage[SOURCE_END], piece[SOURCE_END])
        passage[EVIDENCE] += piece[EVIDENCE]
        passage[GUARANTEED] |= piece[GUARANTEED]
