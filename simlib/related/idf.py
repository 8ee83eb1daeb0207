"""Each word's inverse document frequency (idf) in the language at large, which no corpus can change.

The values are whole numbers, so that every machine ranks a text's words alike.
"""

from collections.abc import Sequence

import numpy as np

from simlib.jit import Array, kernel, signed
from simlib.text.bags import ABSENT, build_table, get_value
from simlib.text.folding import CLASS_SHIFT, DIGIT, IDEOGRAPH
from simlib.text.words import WordBatch, Words, hash_words

UNIT = 64  # the idf of a word that one document in e holds
UNLISTED_IDF = 12 * UNIT  # the median of jieba's table, which is jieba's own choice
# An unlisted word of a few letters is mostly an abbreviation, such as "mln", and a short figure is a day or a count.
PER_LETTER, PER_DIGIT, MAX_NUMBER_IDF = 5 * UNIT // 2, 3 * UNIT // 2, 7 * UNIT
MIN_KEYWORD_IDF = 3 * UNIT // 2  # commoner English words are "about", "which" and their like
ARTICLE_WORDS = 300  # turns an English word's frequency into the share of articles that hold it


def idf_table(chinese: str, english: str, folding: Array) -> Array:
    """Build the table from lines of a Chinese word and its idf, and lines of an English word and its count."""
    han, latin = chinese.split(), english.split()
    counts = np.array(latin[1::2], np.float64)
    held = -np.expm1(-ARTICLE_WORDS * counts / counts.sum())
    # An apostrophe parts tokens, and "isn" and "ll" must not pass for rare words.
    halves = [half for word in latin[::2] if "'" in word for half in word.split("'")]
    idfs = np.concatenate([np.array(han[1::2], np.float64), -np.log(held), np.zeros(len(halves))])
    hashes = hash_words([*han[::2], *latin[::2], *halves], folding)
    order = np.argsort(-idfs, kind="stable")  # Of spellings that fold alike, the commonest comes last, and stays.
    return build_table(hashes[order], np.rint(idfs[order] * UNIT).astype(np.int64), len(hashes))


def look_up_idfs(texts: Sequence[str], batch: WordBatch, table: Array, folding: Array) -> tuple[Array, Array]:
    """Return each word's idf, and whether it is rare enough to be a keyword. Numbers never are."""
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    return _idfs(batch.words, batch.bounds, code_points, np.cumsum([0, *map(len, texts)]), table, folding)


@kernel
def _idfs(
    words: Words, bounds: Array, code_points: Array, offsets: Array, table: Array, folding: Array
) -> tuple[Array, Array]:
    idfs, rare = np.empty(len(words.hashes), np.int16), np.empty(len(words.hashes), np.bool_)
    for text in range(len(bounds) - 1):
        for at in range(bounds[text], bounds[text + 1]):
            kind = folding[code_points[offsets[text] + words.starts[at]]] >> CLASS_SHIFT
            length, idf = signed(words.lengths[at]), get_value(table, words.hashes[at])
            if kind == DIGIT:
                idf = min(PER_DIGIT * length, MAX_NUMBER_IDF)
            elif idf == ABSENT:
                idf = UNLISTED_IDF if kind == IDEOGRAPH else min(PER_LETTER * length, UNLISTED_IDF)
            idfs[at], rare[at] = idf, kind != DIGIT and idf >= MIN_KEYWORD_IDF
    return idfs, rare
