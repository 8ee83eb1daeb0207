"""Exact runs → pieces: each run grown across edits for as long as the two texts go on agreeing."""

import numpy as np

from simlib.align.evidence import MISS, WORD_WORTH
from simlib.align.queries import Queries
from simlib.fingerprint.shingles import GUARANTEE
from simlib.jit import Array, borrowed, kernel, order_of, signed
from simlib.text.tokens import WORD, Tokens

# The columns of a piece.
START, END, SOURCE_START, SOURCE_END, EVIDENCE, GUARANTEED, VERBATIM = range(7)
COLUMNS = 7

LEAST_ANCHOR = 18  # three common words, or three Han characters, are everywhere
MOST_LOSS = 9 * WORD * MISS  # growth gives up after nine words without a match
LEAST_GAIN = WORD_WORTH  # past the end of an exact copy, one word may match by chance
CHANGED_FIGURE = 20  # a copy keeps its source's numbers, and two reports on one form do not
FIGURE_REACH = 40  # tokens from its place in which a figure is looked for
_DEAD = -(1 << 40)


@kernel
def pieces_of(query: Queries, source: Tokens, runs: Array, taken: Array, row: Array) -> Array:
    """Pieces that don't overlap in the document, in its order. Longer runs choose first.

    `taken` starts and ends as the blocked tokens. `row` is scratch space, longer than the source.
    """
    weights, rank = np.zeros(len(runs), np.int64), np.empty(len(runs), np.int64)
    for run in range(len(runs)):
        for at in range(runs[run, 0], runs[run, 1]):
            weights[run] += query.weights[at]
        rank[run] = -weights[run]
    pieces, count = np.empty((2 * len(runs), COLUMNS), np.int64), 0
    for run in order_of(rank):
        start, stop, shift = runs[run, 0], runs[run, 1], runs[run, 2] - runs[run, 0]
        while start < stop:
            end, worth = start, 0
            while end < stop and not taken[end]:
                end, worth = end + 1, worth + query.worth[end]
            guaranteed = weights[run] >= GUARANTEE
            if end > start and (guaranteed or worth >= LEAST_ANCHOR):
                _grow(query, source, start, end, shift, worth, taken, row, pieces[count])
                pieces[count, GUARANTEED], end = guaranteed, pieces[count, END]
                taken[pieces[count, START] : end] = True
                count += 1
            start = end + 1
    starts, ordered = np.empty(count, np.int64), np.empty((count, COLUMNS), np.int64)
    for piece in range(count):
        starts[piece] = pieces[piece, START]
        taken[pieces[piece, START] : pieces[piece, END]] = False
    for place, piece in enumerate(order_of(starts)):
        for column in range(COLUMNS):
            ordered[place, column] = pieces[piece, column]
    return ordered


@kernel
def _grow(
    query: Queries, source: Tokens, start: int, end: int, shift: int, worth: int, taken: Array, row: Array, piece: Array
) -> None:
    piece = borrowed(piece)
    back, source_back, back_gain = _extend(query, source, start, start + shift, signed(-1), taken, row)
    ahead, source_ahead, gain = _extend(query, source, end - 1, end - 1 + shift, signed(1), taken, row)
    if back_gain + gain < LEAST_GAIN:
        back = source_back = ahead = source_ahead = back_gain = gain = 0
    piece[START], piece[END] = start - back, end + ahead
    piece[SOURCE_START], piece[SOURCE_END] = start + shift - source_back, end + shift + source_ahead
    piece[VERBATIM] = back + ahead == 0
    piece[EVIDENCE] = _evidence(query, source.hashes, piece, worth + back_gain + gain)


@kernel
def _evidence(query: Queries, source: Array, piece: Array, score: int) -> int:
    """A piece's score, less what speaks for a shared form: stock phrases count a third, and other figures against."""
    start, length, source_start, source_end = (
        piece[START],
        piece[END] - piece[START],
        piece[SOURCE_START],
        piece[SOURCE_END],
    )
    common = changed = 0
    for at in range(start, start + length):
        common += query.common[at]
        if query.figures[at]:
            opposite, kept = source_start + (at - start) * (source_end - source_start) // length, False
            for place in range(max(opposite - FIGURE_REACH, source_start), min(opposite + FIGURE_REACH, source_end)):
                kept |= source[place] == query.hashes[at]
            changed += not kept
    return score * (3 * length - 2 * common) // (3 * length) - CHANGED_FIGURE * changed  # type: ignore[no-any-return]


@kernel
def _extend(
    query: Queries, source: Tokens, at: int, place: int, step: int, taken: Array, row: Array
) -> tuple[int, int, int]:
    """The best alignment that goes on from two matched tokens: how far it goes in each text, and its gain.

    It ends on a match, never enters a taken token, and never falls more than `MOST_LOSS` below its best so far.
    """
    hashes, weights = source.hashes, source.weights
    most = at if step < 0 else len(taken) - at - 1
    source_most = place if step < 0 else len(hashes) - place - 1
    best = best_length = best_source_length = low = high = row[0] = 0
    while high < source_most and row[high] >= -MOST_LOSS:
        row[high + 1] = row[high] - MISS * weights[place + step * (high + 1)]
        high += 1
    for length in range(1, most + 1):
        token = at + step * length
        if taken[token]:
            break
        value, worth, miss = query.hashes[token], query.worth[token], MISS * query.weights[token]
        diagonal, score = row[low], row[low] - miss
        row[low] = score
        row[high + 1], high = _DEAD, min(high + 1, source_most)
        for column in range(low + 1, high + 1):
            other = np.uint64(place + step * column)
            above, other_miss = row[np.uint64(column)], MISS * weights[other]
            score = max(max(diagonal - max(miss, other_miss), above - miss), score - other_miss)
            if hashes[other] == value:
                score = max(score, diagonal + worth)
                if score > best:
                    best, best_length, best_source_length = score, length, column
            row[np.uint64(column)], diagonal = score, above
        while high < source_most and score >= best - MOST_LOSS:
            high += 1
            row[high] = score = score - MISS * weights[place + step * high]
        while low <= high and row[low] < best - MOST_LOSS:
            low += 1
        if low > high:
            break
        while row[high] < best - MOST_LOSS:
            high -= 1
    return best_length, best_source_length, best
