"""Extends exact runs across edits into pieces, for as long as the two texts go on agreeing (X-drop extension)."""

import numpy as np

from simlib.align.evidence import MISS, WORD_REWARD
from simlib.align.queries import Queries
from simlib.fingerprint.shingles import GUARANTEE
from simlib.jit import Array, argsort, borrowed, kernel, signed
from simlib.text.tokens import WORD, Tokens

# The columns of a piece.
START, END, SOURCE_START, SOURCE_END, EVIDENCE, GUARANTEED, VERBATIM = range(7)
COLUMNS = 7

MIN_SEED_SCORE = 18  # three common words, or three Han characters, are everywhere
X_DROP = 9 * WORD * MISS  # extension gives up after nine words without a match
MIN_GAIN = WORD_REWARD  # past the end of an exact copy, one word may match by chance
CHANGED_FIGURE = 20  # a copy keeps its source's numbers, and two reports on one form do not
FIGURE_REACH = 40  # tokens around its expected position in which a number is looked for
_PRUNED = -(1 << 40)


@kernel
def extend_runs(query: Queries, source: Tokens, runs: Array, taken: Array, row: Array) -> Array:
    """Extend the runs into pieces, which are in the document's order and don't overlap there. Longer runs go first.

    `taken` is the mask of blocked tokens, and is restored on return. `row` is scratch space, longer than the source.
    """
    weights, rank = np.zeros(len(runs), np.int64), np.empty(len(runs), np.int64)
    for run in range(len(runs)):
        for at in range(runs[run, 0], runs[run, 1]):
            weights[run] += query.weights[at]
        rank[run] = -weights[run]
    pieces, count = np.empty((2 * len(runs), COLUMNS), np.int64), 0
    for run in argsort(rank):
        start, stop, shift = runs[run, 0], runs[run, 1], runs[run, 2] - runs[run, 0]
        while start < stop:
            end, score = start, 0
            while end < stop and not taken[end]:
                end, score = end + 1, score + query.reward[end]
            guaranteed = weights[run] >= GUARANTEE
            if end > start and (guaranteed or score >= MIN_SEED_SCORE):
                _grow(query, source, start, end, shift, score, taken, row, pieces[count])
                pieces[count, GUARANTEED], end = guaranteed, pieces[count, END]
                taken[pieces[count, START] : end] = True
                count += 1
            start = end + 1
    for piece in range(count):
        taken[pieces[piece, START] : pieces[piece, END]] = False
    ordered = np.empty((count, COLUMNS), np.int64)
    for pos, piece in enumerate(argsort(pieces[:count, START].copy())):
        for column in range(COLUMNS):
            ordered[pos, column] = pieces[piece, column]
    return ordered


@kernel
def _grow(
    query: Queries, source: Tokens, start: int, end: int, shift: int, score: int, taken: Array, row: Array, piece: Array
) -> None:
    """Extend an exact run in both directions, and write the result into `piece`.

    Too small a gain leaves it verbatim.
    """
    piece = borrowed(piece)
    back, source_back, back_gain = _extend(query, source, start, start + shift, signed(-1), taken, row)
    ahead, source_ahead, gain = _extend(query, source, end - 1, end - 1 + shift, signed(1), taken, row)
    if back_gain + gain < MIN_GAIN:
        back = source_back = ahead = source_ahead = back_gain = gain = 0
    piece[START], piece[END] = start - back, end + ahead
    piece[SOURCE_START], piece[SOURCE_END] = start + shift - source_back, end + shift + source_ahead
    piece[VERBATIM] = back + ahead == 0
    piece[EVIDENCE] = _score_piece(query, source.hashes, piece, score + back_gain + gain)


@kernel
def _score_piece(query: Queries, source: Array, piece: Array, score: int) -> int:
    """Return a piece's score, less signs of a shared form: stock phrases count a third, changed numbers cost."""
    start, length = piece[START], piece[END] - piece[START]
    source_start, source_end = piece[SOURCE_START], piece[SOURCE_END]
    common = changed = 0
    for at in range(start, start + length):
        common += query.common[at]
        if query.figures[at]:
            opposite, kept = source_start + (at - start) * (source_end - source_start) // length, False
            for pos in range(max(opposite - FIGURE_REACH, source_start), min(opposite + FIGURE_REACH, source_end)):
                kept |= source[pos] == query.hashes[at]
            changed += not kept
    return score * (3 * length - 2 * common) // (3 * length) - CHANGED_FIGURE * changed  # type: ignore[no-any-return]


@kernel
def _extend(
    query: Queries, source: Tokens, at: int, pos: int, step: int, taken: Array, row: Array
) -> tuple[int, int, int]:
    """Extend an alignment from two matched tokens in the direction of `step`. Return its length in each text, and gain.

    It ends on a match, never enters a taken token, and never falls more than `X_DROP` below its best score so far.
    """
    hashes, weights = source.hashes, source.weights
    most = at if step < 0 else len(taken) - at - 1
    source_most = pos if step < 0 else len(hashes) - pos - 1
    best = best_length = best_source_length = low = high = row[0] = 0
    while high < source_most and row[high] >= -X_DROP:
        row[high + 1] = row[high] - MISS * weights[pos + step * (high + 1)]
        high += 1
    for length in range(1, most + 1):
        token = at + step * length
        if taken[token]:
            break
        value, reward, miss = query.hashes[token], query.reward[token], MISS * query.weights[token]
        diagonal, score = row[low], row[low] - miss
        row[low] = score
        row[high + 1], high = _PRUNED, min(high + 1, source_most)
        for column in range(low + 1, high + 1):
            other = np.uint64(pos + step * column)
            above, other_miss = row[np.uint64(column)], MISS * weights[other]
            score = max(max(diagonal - max(miss, other_miss), above - miss), score - other_miss)
            if hashes[other] == value:
                score = max(score, diagonal + reward)
                if score > best:
                    best, best_length, best_source_length = score, length, column
            row[np.uint64(column)], diagonal = score, above
        while high < source_most and score >= best - X_DROP:
            high += 1
            row[high] = score = score - MISS * weights[pos + step * high]
        while low <= high and row[low] < best - X_DROP:
            low += 1
        if low > high:
            break
        while row[high] < best - X_DROP:
            high -= 1
    return best_length, best_source_length, best
