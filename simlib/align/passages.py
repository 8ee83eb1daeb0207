"""Pieces → passages: which pieces are evidence of copying, and which of those belong together."""

import numpy as np

from simlib.align.pieces import COLUMNS, END, EVIDENCE, GUARANTEED, SOURCE_END, SOURCE_START, START, VERBATIM
from simlib.align.queries import Queries
from simlib.jit import Array, inlined, kernel, order_of, root_of
from simlib.text.tokens import WORD, Tokens

# Distances are in weight.
BRIDGE = 6 * WORD  # a longer stretch between two pieces is the writer's own, and stays unmarked
NEAR = 30 * WORD  # pieces this close in the document support one another...
NEAR_IN_SOURCE = 120 * WORD  # ...if they are this close in the source, in either order
LOOK_BACK = 6  # pieces

CHANCE = 22  # the evidence of a piece that any two texts on one subject share; only what exceeds it adds up
CONVINCING = 44  # for a group of pieces without a guaranteed run
LEAST_SECOND = 3  # what must come from other pieces, beside one short exact run
LEAST_PASSAGE = 36  # for a passage that stands apart within a convincing group


@kernel
def passages_of(query: Queries, source: Tokens, pieces: Array) -> Array:
    """Passages, with the columns of pieces. Every guaranteed piece lies in one."""
    pieces = _convincing(query, source, pieces)
    stretches = _source_stretches(source, pieces)
    passages, count, first = np.empty((len(pieces), COLUMNS), np.int64), 0, 0
    while first < len(pieces):
        last = first + 1
        while last < len(pieces) and stretches[last] == stretches[first] and _bridged(query, pieces, last):
            last += 1
        passage = passages[count]
        _join(pieces, first, last, passage)
        # Sentences gathered from all over a source have no one counterpart there.
        if passage[SOURCE_END] - passage[SOURCE_START] > 2 * (passage[END] - passage[START]) + BRIDGE:
            for piece in range(first, last):
                _join(pieces, piece, piece + 1, passages[count])
                count += _stands(passages[count])
        else:
            count += _stands(passage)
        first = last
    return passages[:count]


@inlined
def _within(weights: Array, start: int, end: int, most: int) -> bool:
    """Whether tokens `start` up to `end` weigh at most `most`."""
    if end - start > most:
        return False
    for at in range(start, end):
        most -= weights[at]
    return most >= 0


@inlined
def _stands(passage: Array) -> bool:
    return bool(passage[GUARANTEED] or passage[EVIDENCE] >= LEAST_PASSAGE)


@kernel
def _convincing(query: Queries, source: Tokens, pieces: Array) -> Array:
    groups, evidence = np.arange(len(pieces)), np.zeros(len(pieces), np.int64)
    for piece in range(len(pieces)):
        for other in range(max(piece - LOOK_BACK, 0), piece):
            start = min(pieces[piece, SOURCE_END], pieces[other, SOURCE_END])
            end = max(pieces[piece, SOURCE_START], pieces[other, SOURCE_START])
            near = _within(query.weights, pieces[other, END], pieces[piece, START], NEAR)
            if near and _within(source.weights, start, end, NEAR_IN_SOURCE):
                groups[root_of(groups, piece)] = root_of(groups, other)
    reach = 0
    for piece in _in_source_order(pieces):
        evidence[root_of(groups, piece)] += _support(pieces[piece], pieces[piece, SOURCE_END] <= reach)
        reach = max(reach, pieces[piece, SOURCE_END])
    count = 0
    for piece in range(len(pieces)):
        if evidence[root_of(groups, piece)] >= CONVINCING:
            _join(pieces, piece, piece + 1, pieces[count])
            count += 1
    return pieces[:count]


@inlined
def _support(piece: Array, repeated: bool) -> int:
    """What a piece adds to its group. A short exact run may be a name or a title: it counts once, and never alone."""
    if piece[GUARANTEED]:
        return CONVINCING
    own: int = max(piece[EVIDENCE] - CHANCE, 0)
    if piece[VERBATIM]:
        own = min(own, CONVINCING - LEAST_SECOND)
    return 0 if repeated and own < CONVINCING else own


@kernel
def _in_source_order(pieces: Array) -> Array:
    starts = np.empty(len(pieces), np.int64)
    for piece in range(len(pieces)):
        starts[piece] = pieces[piece, SOURCE_START]
    return order_of(starts)


@kernel
def _source_stretches(source: Tokens, pieces: Array) -> Array:
    """The same number for pieces that together cover one stretch of the source, whatever their order."""
    stretches, stretch, reach = np.empty(len(pieces), np.int64), 0, 0
    for piece in _in_source_order(pieces):
        stretch += not _within(source.weights, reach, pieces[piece, SOURCE_START], BRIDGE)
        stretches[piece], reach = stretch, max(reach, pieces[piece, SOURCE_END])
    return stretches


@kernel
def _bridged(query: Queries, pieces: Array, piece: int) -> bool:
    """Whether no more than a light edit lies between a piece and the one before it."""
    start, end = pieces[piece - 1, END], pieces[piece, START]
    return _within(query.weights, start, end, BRIDGE) and not query.blocked[start:end].any()


@kernel
def _join(pieces: Array, first: int, last: int, passage: Array) -> None:
    for column in range(COLUMNS):
        passage[column] = pieces[first, column]
    for piece in pieces[first + 1 : last]:
        passage[END], passage[VERBATIM] = piece[END], False
        passage[SOURCE_START] = min(passage[SOURCE_START], piece[SOURCE_START])
        passage[SOURCE_END] = max(passage[SOURCE_END], piece[SOURCE_END])
        passage[EVIDENCE] += piece[EVIDENCE]
        passage[GUARANTEED] |= piece[GUARANTEED]
