"""Embeds stored texts and drafts, and adds what a source shares with a draft to its match."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from simlib.align.aligner import Alignment, SourceAlignment, coverage_mask
from simlib.check.drafts import Drafts, Findings
from simlib.document import DocumentVersion
from simlib.jit import Array
from simlib.progress import Progress, no_progress
from simlib.semantic.links import Side
from simlib.semantic.model import Model
from simlib.semantic.sentences import EmbeddedText, clean_sentence, find_extents, split_sentences
from simlib.semantic.spans import find_spans
from simlib.store.selection import is_named
from simlib.text.tokens import Tokens, tokenize

MAX_COVERED = 0.5  # A sentence is not embedded if more of it than this is in passages already, or left out.


@dataclass
class Draft:
    side: Side
    sentences: Array
    tokens: Tokens
    blocked: Array
    matches: dict[int, SourceAlignment]
    """By the source's number."""

    def compare(
        self, source: DocumentVersion, text: bytes, side: Side, ignored: set[str], among: Array | None = None
    ) -> None:
        """Add the passages that embeddings find in a source, starting `among` these sentences if any are given."""
        known = self.matches.get(source.number)
        alignment = known.alignment if known else Alignment([], [])
        is_free = ~(coverage_mask(len(self.blocked), alignment.spans) | self.blocked)
        if spans := find_spans(self.side, self.sentences, self.tokens, is_free, side, among):
            alignment = alignment._replace(spans=sorted(alignment.spans + spans))
            self.matches[source.number] = SourceAlignment(source, text, alignment, is_named(source, ignored))


def embed_texts(model: Model, texts: Sequence[bytes], folding: Array) -> list[EmbeddedText]:
    """Return each text's sentences with their vectors."""
    batch, extents, wanted = tokenize(texts, folding), [], []
    for number, text in enumerate(map(bytes.decode, texts)):
        extents.append(find_extents(batch.of(number), split_sentences(text, batch.of(number))))
        wanted.append([clean_sentence(text, start, end, folding) for start, end, _ in extents[-1].tolist()])
    return list(map(EmbeddedText, extents, _vectors(model, wanted, no_progress)))


def embed_drafts(
    model: Model, drafts: Drafts, findings: Sequence[Findings], folding: Array, progress: Progress
) -> list[Draft]:
    """Return the drafts, with vectors only for the sentences that their `findings` leave open."""
    opened, wanted, places = [], [], []
    for number, (document, found) in enumerate(zip(drafts.documents, findings, strict=True)):
        text, tokens, matches = document.text, drafts.batch.of(number), found.matches
        blocked = drafts.queries.blocked[slice(*drafts.batch.bounds[number : number + 2])]
        sentences = split_sentences(text, tokens)
        spans = (span for match in matches if not match.ignored for span in match.alignment.spans)
        before = np.concatenate([[0], np.cumsum(coverage_mask(len(blocked), spans) | blocked)])
        is_open = np.diff(before[sentences])[:, 0] <= MAX_COVERED * np.diff(sentences)[:, 0]
        extents = find_extents(tokens, sentences)
        wanted.append([clean_sentence(text, start, end, folding) for start, end, _ in extents[is_open].tolist()])
        places.append(is_open)
        side = Side(text, EmbeddedText(extents, np.zeros((len(extents), model.config.hidden_size), np.int8)))
        opened.append(Draft(side, sentences, tokens, blocked, {match.source.number: match for match in matches}))
    for draft, is_open, vectors in zip(opened, places, _vectors(model, wanted, progress), strict=True):
        draft.side.embedded.vectors[is_open] = vectors
    return opened


def _vectors(model: Model, groups: list[list[str]], progress: Progress) -> list[Array]:
    vectors = model.embed([sentence for group in groups for sentence in group], progress)
    return [vectors[first:last] for first, last in pairwise(accumulate(map(len, groups), initial=0))]
