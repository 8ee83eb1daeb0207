"""Turns a document's alignments into its score, its sources and their passages."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import get_args

import numpy as np
from msgspec.structs import replace

from simlib.align.aligner import SourceAlignment, Span, coverage_mask
from simlib.align.common_wording import is_common
from simlib.align.kinds import PASSAGE_KINDS, PassageKind
from simlib.check.results import CopiedWhole, Exclusion, ExclusionKind, Extent, Passage, Report, Source, reason_fields
from simlib.errors import coded
from simlib.jit import Array
from simlib.order import age, order_is_uncertain
from simlib.text.tokens import PARAGRAPH, SENTENCE, WORD, Tokens
from simlib.text.units import unit_bounds

EXCLUSIONS: tuple[ExclusionKind, ...] = get_args(ExclusionKind)
MAX_SOURCES = 20  # named for any one token; a footer may have thousands


def score_spans(spans: Iterable[Span], tokens: int) -> tuple[float, dict[PassageKind, float]]:
    """Return the share of `tokens` that lie in these spans, and that share by kind of passage.

    A token counts once, for the closest kind of passage that holds it.
    """
    ordered, shares, inside = sorted(spans), {}, 0
    for kind in sorted({span.how for span in ordered}):
        count = reach = 0  # of the tokens in passages of this kind or a closer one
        for first, last, _, _, how in ordered:
            if how <= kind and last > reach:
                count, reach = count + last - max(first, reach), last
        if count > inside:
            shares[PASSAGE_KINDS[kind]], inside = (count - inside) / tokens, count
    return inside / max(tokens, 1), shares


def exclusion_code(kind: ExclusionKind) -> int:
    """Return the number that stands for a kind of exclusion in the `left_out` array, where 0 is for none."""
    return EXCLUSIONS.index(kind) + 1


def score_report(
    report: Report,
    tokens: Tokens,
    left_out: Array,
    matches: Sequence[SourceAlignment],
    common: Array,
    *,
    min_words: int,
    without_boilerplate: bool,
    source_texts: bool,
) -> Report:
    """Complete a report that has all but the findings. Dropped passages are added to `left_out`."""

    def reason_to_drop(match: SourceAlignment, span: Span) -> ExclusionKind | None:
        if match.ignored:
            return "source"
        if without_boilerplate and is_common(common, span):
            return "boilerplate"
        return "small-match" if min_words and tokens.weights[span.first : span.last].sum() < min_words * WORD else None

    kept = []
    for match in matches:
        spans = []
        for span in match.alignment.spans:
            if reason := reason_to_drop(match, span):
                left_out[span.first : span.last] = exclusion_code(reason)
            else:
                spans.append(span)
        if spans:
            kept.append((match, spans))
    kept_spans = [span for _, spans in kept for span in spans]
    inside = coverage_mask(len(left_out), kept_spans)
    left_out[inside] = 0
    counted = len(left_out) - int(np.count_nonzero(left_out))
    excluded = [Exclusion(EXCLUSIONS[kind - 1], start, end) for kind, start, end in _ranges(tokens, left_out)]
    report = replace(report, tokens=counted, excluded=excluded)
    if not counted:
        return replace(report, status="unchecked", **reason_fields(coded("all_left_out")))
    named, (score, shares) = _select_sources(len(left_out), kept), score_spans(kept_spans, counted)
    return replace(
        report,
        score=score,
        shares=shares,
        sources=[_source(report, tokens, match, spans, common, source_texts) for match, spans in named],
        copied_whole=_count_copied_whole(
            tokens, left_out, inside, [run for match, _ in kept for run in match.alignment.runs]
        ),
        common_wording=[Extent(start, end) for _, start, end in _ranges(tokens, common)],
        order_uncertain=order_is_uncertain([match.source for match, _ in named]),
    )


def _select_sources(
    size: int, found: list[tuple[SourceAlignment, list[Span]]]
) -> list[tuple[SourceAlignment, list[Span]]]:
    """Return the sources, best and then earliest first, without those that only repeat what many better ones show."""
    found = sorted(found, key=lambda pair: (sum(span.first - span.last for span in pair[1]), age(pair[0].source)))
    if len(found) <= MAX_SOURCES:
        return found
    shown, named = np.zeros(size, np.int32), []
    for match, spans in found:
        if any(shown[span.first : span.last].min() < MAX_SOURCES for span in spans):
            named.append((match, spans))
            for span in spans:
                shown[span.first : span.last] += 1
    return named


def _source(
    report: Report, tokens: Tokens, match: SourceAlignment, spans: list[Span], common: Array, with_text: bool
) -> Source:
    stored, text, passages = match.source, match.text.decode(), []
    for span in spans:
        start, end = tokens.starts.item(span.first), tokens.ends.item(span.last - 1)
        own, theirs = report.text[start:end], text[span.source_start : span.source_end]
        passages.append(
            Passage(span.kind, start, end, own, span.source_start, span.source_end, theirs, is_common(common, span))
        )
    details = stored.id, stored.collection, stored.version, stored.title, stored.url, stored.published
    score, whole = score_spans(spans, report.tokens)[0], text if with_text else None
    return Source(*details, stored.first_seen_date, score, passages, whole, id_scope=stored.id_scope)


def _ranges(tokens: Tokens, marks: Array) -> list[tuple[int, int, int]]:
    """Return the mark, start and end of each stretch of tokens that have one mark other than zero."""
    if not np.count_nonzero(marks):
        return []
    changes = [0, *(np.flatnonzero(np.diff(marks)) + 1).tolist(), len(marks)]
    return [(int(marks[a]), int(tokens.starts[a]), int(tokens.ends[b - 1])) for a, b in pairwise(changes) if marks[a]]


def _count_copied_whole(tokens: Tokens, left_out: Array, inside: Array, runs: list[tuple[int, int]]) -> CopiedWhole:
    """Count the units that lie in one exact run, however the source breaks its lines."""
    reach = np.zeros(len(inside), np.int64)
    for first, last in sorted(runs):
        reach[first] = last
    reach = np.maximum.accumulate(reach) * inside
    counts = []
    for level in (PARAGRAPH, SENTENCE):
        bounds = unit_bounds(tokens, level)
        counted = np.minimum.reduceat(left_out, bounds[:-1]) == 0
        counts += [int(np.count_nonzero(reach[bounds[:-1]] >= bounds[1:])), int(np.count_nonzero(counted))]
    return CopiedWhole(bool(reach[0] == len(inside)), *counts)
