"""Tells the engine to cut text into terms by simlib's folding, so that scripts and widths match with no plugin."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np

from simlib.jit import Array
from simlib.text import folding

RUN = 3  # tokens in a term of the `runs` analyser: what the aligner needs to start from
_JOINERS = "'.,:;_\u00b7\u2018\u2019"  # The standard tokenizer keeps these inside a word, and simlib does not.
_HANGUL = range(0xAC00, 0xD7A4)  # 11,000 rules would only spell each syllable out.
_DROPPED = folding.INVISIBLE, folding.SOFT_HYPHEN


def build_analysis(table: Array) -> dict[str, Any]:
    """Return the analysis settings. Each Han character is a term and no word is dropped, so any phrase can match."""
    words = {"char_filter": ["folding"], "tokenizer": "standard", "filter": ["lowercase"]}
    runs = {"type": "shingle", "min_shingle_size": RUN, "max_shingle_size": RUN, "output_unigrams": False}
    rules = [f"{_escape(old)}=>{_escape(new)}" for old, new in _replacements(table)]
    return {
        "char_filter": {"folding": {"type": "mapping", "mappings": rules}},
        "filter": {"runs": runs},
        "analyzer": {"words": words, "runs": words | {"filter": ["lowercase", "runs"]}},
    }


def _replacements(table: Array) -> Iterator[tuple[str, str]]:
    yield from ((joiner, " ") for joiner in _JOINERS)
    entries = table[: folding.CODE_POINTS]
    differs = entries & folding.VALUE_MASK != np.arange(folding.CODE_POINTS)
    for point in np.flatnonzero(differs | np.isin(entries >> folding.CLASS_SHIFT, _DROPPED)).tolist():
        old = chr(point)
        if not (old.isascii() or point in _HANGUL or old in _JOINERS or unicodedata.category(old) == "Cn"):
            yield old, "".join(map(_spell, _entries(table, point)))


def _entries(table: Array, point: int) -> list[int]:
    entry = int(table[point])
    if (kind := entry >> folding.CLASS_SHIFT) not in (folding.EXPANDS, folding.AMBIGUOUS):
        return [entry]
    pool = table[entry & folding.VALUE_MASK :]
    return list(pool[: 1 if kind == folding.AMBIGUOUS else int((pool == 0).argmax())].tolist())


def _spell(entry: int) -> str:
    kind = entry >> folding.CLASS_SHIFT
    if folding.LETTER <= kind <= folding.MARK:
        return chr(entry & folding.VALUE_MASK)
    return "" if kind in _DROPPED else " "


def _escape(text: str) -> str:
    """Escape every character, so that none is taken for the syntax of a rule."""
    return "".join(f"\\u{unit}" for unit in text.encode("utf-16-be").hex(" ", 2).split())
