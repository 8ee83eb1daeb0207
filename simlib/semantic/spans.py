"""Turns runs of similar sentences into passages, over the tokens that are still free."""

import re
from collections.abc import Iterator

import numpy as np

from simlib.align.aligner import Span
from simlib.align.kinds import PASSAGE_KINDS
from simlib.jit import Array
from simlib.semantic.links import Link, Side, find_links
from simlib.semantic.runs import find_runs, link_whole_texts
from simlib.text.tokens import WORD, Tokens

PARAPHRASED, TRANSLATED = PASSAGE_KINDS.index("paraphrased"), PASSAGE_KINDS.index("translated")
MIN_REST = 4 * WORD  # of a sentence that other passages hold in part
# English prose has one of these in every seven words or so, and other languages have none.
_ENGLISH = re.compile(r"\b(?:the|and|of|to|that|with|for|it|is|was|are|have|you|he|she|they)\b", re.IGNORECASE)
PLAINLY_ENGLISH = 5


def find_spans(
    draft: Side, sentences: Array, tokens: Tokens, is_free: Array, source: Side, among: Array | None = None
) -> list[Span]:
    """Return the passages, in order and not overlapping. `sentences` are the draft's, as ranges of its tokens."""
    spans: list[Span] = []
    runs = find_runs(find_links(draft, source, among))
    if not runs and (whole := link_whole_texts(draft, source)):
        runs = [[whole]]
    for run in runs:
        is_foreign, reached = _one_is_english(draft, source, run), None
        for link in run:
            is_across = draft.is_chinese[link.first] != source.is_chinese[link.source_first]
            how = TRANSLATED if is_across or is_foreign else PARAPHRASED
            start, end = source.embedded.extents[[link.source_first, link.source_last - 1], [0, 1]].tolist()
            for first, last in _free(tokens, is_free, sentences[link.first, 0], sentences[link.last - 1, 1]):
                if spans and reached == link.source_first and (spans[-1].last, spans[-1].how) == (first, how):
                    spans[-1] = spans[-1]._replace(last=last, source_end=end)
                else:
                    spans.append(Span(first, last, start, end, how))
            reached = link.source_last
    return sorted(spans)


def _free(tokens: Tokens, is_free: Array, first: int, last: int) -> Iterator[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(is_free[first:last], prepend=False, append=False)) + first
    for start, end in edges.reshape(-1, 2).tolist():
        if tokens.weights[start:end].sum() >= MIN_REST:
            yield start, end


def _one_is_english(draft: Side, source: Side, run: list[Link]) -> bool:
    """Return whether one side of a run is English and the other is not, as with French or German."""
    texts = draft.between(run[0].first, run[-1].last), source.between(run[0].source_first, run[-1].source_last)
    fewer, more = sorted(len(_ENGLISH.findall(text)) for text in texts)
    return more >= PLAINLY_ENGLISH * (2 * fewer + 1)
