"""Reworded and translated passages beside their counterparts, with the words that the two have in common."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from simlib.align.kinds import PassageKind
from simlib.check.results import Report
from simlib.report.stretches import Mark, document_marks

REWORDED: tuple[PassageKind, ...] = "paraphrased", "translated"


class Words(NamedTuple):
    text: str
    in_common: bool


def reworded_marks(report: Report) -> list[Mark]:
    """Return the reworded and translated passages in the document's order; at one place, the best source's first."""
    marks = [mark for mark in document_marks(report) if mark.passage.kind in REWORDED]
    return sorted(marks, key=lambda mark: mark.start)


def split_sides(mark: Mark) -> tuple[list[Words], list[Words]]:
    """Split a passage and its counterpart into the words that they share and those that they don't."""
    # Imported here, so that a report with nothing reworded loads no word table.
    from simlib.align.shared_terms import find_shared_terms
    from simlib.language.terms import load_language

    text, source_text = mark.passage.text, mark.passage.source_text
    own, others = find_shared_terms(text, source_text, load_language())
    return _split_words(text, own), _split_words(source_text, others)


def _split_words(text: str, ranges: Sequence[tuple[int, int]]) -> list[Words]:
    edges = [0, *(edge for both in ranges for edge in both), len(text)]
    return [Words(text[start:end], at % 2 == 1) for at, (start, end) in enumerate(pairwise(edges)) if start < end]
