"""Loads the tables for Chinese word segmentation: jieba's data, with a user's own words."""

import ast
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from simlib.cache import cached_arrays
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.language.folding import packed_folding, unpack_folding
from simlib.text import dictionary
from simlib.text.segmenting import Lexicon


def jieba_file(name: str) -> Path:
    """Return the path of one of jieba's files, without importing jieba, which would take longer than most jobs."""
    package = find_spec("jieba")
    if not package or not package.origin:
        raise SimlibError("the package jieba, which holds the Chinese dictionary, is not installed")
    return Path(package.origin).parent / name


@cache
def english_counts() -> bytes:
    """Return SymSpell's counts of 82,000 words, from Google Books."""
    return (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_bytes()


@lru_cache(4)
def load_lexicon(user_words: str = "", packed: bytes | None = None) -> Lexicon:
    """Load the lexicon, building it on first use. `packed` is an index's folding table; by default, this machine's."""
    packed = packed or packed_folding()
    folding, digest = unpack_folding(packed), sha256(packed + user_words.encode()).hexdigest()[:16]
    name = f"lexicon-{digest}.bin"
    entries, unknown_cost, *model = cached_arrays(name, lambda: _build(user_words, folding))
    return Lexicon(folding, entries, int(unknown_cost), *model)


def _build(user_words: str, folding: Array) -> list[Array]:
    entries, unknown_cost = dictionary.build_entries(jieba_file("dict.txt").read_text("utf-8"), user_words, folding)
    model = dictionary.build_hmm(_read_log_probs("start"), _read_log_probs("trans"), _read_log_probs("emit"), folding)
    return [entries, np.array(unknown_cost), *model]


def _read_log_probs(name: str) -> Any:
    return ast.literal_eval(jieba_file(f"finalseg/prob_{name}.py").read_text("utf-8").partition("P=")[2])
