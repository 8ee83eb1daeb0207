"""The top keywords of articles and paragraphs, and a key for the set of the first n of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.fingerprint.shingles import mix
from simlib.jit import Array, kernel
from simlib.related.idf import look_up_idfs
from simlib.related.results import LEVELS
from simlib.related.vectors import count_terms, top_terms
from simlib.text.bags import ABSENT, Bags, build_table, get_value
from simlib.text.segmenting import Lexicon
from simlib.text.tokens import PARAGRAPH
from simlib.text.words import WordBatch, split_words

MIN_PARAGRAPH_KEYWORDS = 10  # one with fewer is a byline or a caption, and its keys outweigh it
NO_KEY = np.uint64(0)


class Units(NamedTuple):
    """Articles and paragraphs, a row each. Column `n - 1` is about the nth keyword."""

    keys: Array
    """Of the set of the first n keywords; `NO_KEY` if there are fewer."""
    words: Array
    """The keyword's place among the batch's words."""
    firsts: Array
    lasts: Array
    """The unit's first and last word."""


class Keywords(NamedTuple):
    """The keywords of a batch of texts."""

    starts: Array
    ends: Array
    """Of each word."""
    terms: Bags
    idfs: Array
    rare: Array
    """Of each term."""
    units: Units
    bounds: Array
    """Text `n` has the units from `bounds[n]` on: itself, and then its paragraphs if it has several."""

    def unit_keys(self, text: int) -> Array:
        return self.units.keys[self.bounds[text] : self.bounds[text + 1]]


def extract_keywords(encoded: Sequence[bytes], lexicon: Lexicon, idf_table: Array) -> Keywords:
    """Return the texts' keywords. They go by count times fixed idf, so each text's depend on that text alone."""
    words, bounds = batch = split_words(encoded, lexicon)
    idfs, rare = look_up_idfs([text.decode() for text in encoded], batch, idf_table, lexicon.folding)
    strengths, terms = idfs * rare, count_terms(words, bounds)
    articles = Units(*_first_keywords(terms, strengths), bounds[:-1], bounds[1:] - 1)
    paragraphs = _paragraphs(batch, strengths)
    owners = np.concatenate([np.arange(len(encoded)), bounds.searchsorted(paragraphs.firsts, "right") - 1])
    order = np.argsort(owners, kind="stable")
    units = Units(*(np.concatenate(columns)[order] for columns in zip(articles, paragraphs, strict=True)))
    unit_bounds = owners[order].searchsorted(np.arange(len(bounds)))
    return Keywords(words.starts, words.ends, terms, idfs[terms.firsts], rare[terms.firsts], units, unit_bounds)


def _paragraphs(batch: WordBatch, strengths: Array) -> Units:
    """Return the paragraphs that have enough keywords, and are not a whole text."""
    words, bounds = batch
    breaks = np.append(np.flatnonzero(words.breaks >= PARAGRAPH), len(words.breaks))
    terms, at_edge = count_terms(words, breaks), np.isin(breaks, bounds)
    rare = strengths[terms.firsts] > 0
    counts = np.diff(np.flatnonzero(rare).searchsorted(terms.bounds))
    kept = (counts >= MIN_PARAGRAPH_KEYWORDS) & ~(at_edge[:-1] & at_edge[1:])
    own = rare & kept.repeat(np.diff(terms.bounds))
    terms = Bags(terms.hashes[own], terms.counts[own], terms.firsts[own], np.append(0, counts[kept].cumsum()))
    return Units(*_first_keywords(terms, strengths), breaks[:-1][kept], breaks[1:][kept] - 1)


def _first_keywords(terms: Bags, strengths: Array) -> tuple[Array, Array]:
    best = top_terms(terms, terms.counts * strengths[terms.firsts].astype(np.float64), LEVELS)
    return _level_keys(terms.hashes, best), np.append(terms.firsts, ABSENT)[best]


@kernel
def _level_keys(hashes: Array, best: Array) -> Array:
    keys = np.zeros(best.shape, np.uint64)
    for unit in range(len(best)):
        total = np.uint64(0)  # A sum has no order. Short words' hashes are linear in their letters, so mix them first.
        for rank in range(LEVELS):
            if best[unit, rank] != ABSENT:
                total += mix(mix(hashes[best[unit, rank]]))
                keys[unit, rank] = mix(total)
    return keys


@kernel
def match_levels(own: Array, others: Array) -> Array:
    """Return, for each row of keys, the highest level at which a row of `others` has the same key, and the first such
    row.
    """
    places = np.flatnonzero(others.ravel())[::-1]
    table, found = build_table(others.ravel()[places], places // LEVELS, len(places)), np.zeros((len(own), 2), np.int64)
    for unit in range(len(own)):
        for rank in range(LEVELS):
            other = get_value(table, own[unit, rank])
            if other != ABSENT:
                found[unit, 0], found[unit, 1] = rank + 1, other
    return found
