"""Loads the table of terms: SymSpell's English word counts by Porter's stems, and jieba's Han characters."""

from functools import lru_cache
from hashlib import sha256

import numpy as np

from simlib.cache import cached_arrays
from simlib.jit import Array
from simlib.language.folding import packed_folding, unpack_folding
from simlib.language.lexicon import english_counts, jieba_file
from simlib.text import terms
from simlib.text.terms import Language


@lru_cache(4)
def load_language(packed: bytes | None = None) -> Language:
    """Load the table of terms, building it on first use.

    `packed` is an index's folding table; by default, this machine's.
    """
    packed = packed or packed_folding()
    folding, name = unpack_folding(packed), f"terms-{sha256(packed).hexdigest()[:16]}.bin"
    return Language(folding, *cached_arrays(name, lambda: [_build(folding)]))


def _build(folding: Array) -> Array:
    from Stemmer import Stemmer

    fields = english_counts().decode("utf-8-sig").split()
    stems = Stemmer("porter").stemWords(fields[::2])  # Porter's own rules, unlike Snowball's English, never change.
    chinese = jieba_file("dict.txt").read_text("utf-8")
    return terms.build_term_table(fields[::2], stems, np.array(fields[1::2], np.float64), chinese, folding)
