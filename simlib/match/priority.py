"""Who had a passage first: of all the earlier documents that hold it, only the earliest is its source."""

from collections.abc import Sequence

import numpy as np

from simlib.fingerprint.shingles import GUARANTEE
from simlib.match.align import Span, align_all
from simlib.match.queries import Queries, queries_of
from simlib.match.scoring import Match, boilerplate_ranges, covered
from simlib.model import Stored
from simlib.text.terms import Language
from simlib.text.tokens import WORD, TokenBatch, Tokens, joined

# A much-reprinted article looks like boilerplate too, where each site adds a line of its own.
LONGEST_BOILERPLATE = 100 * WORD
SHORTEST = 6 * WORD  # for a whole text; whoever writes "Thanks, very helpful!" has copied nobody


def age(document: Stored) -> tuple[int, int]:
    return document.moment, document.number


def without_boilerplate(tokens: Tokens, matches: Sequence[Match]) -> list[Match]:
    """Less the footers and disclaimers: short passages that many texts hold, and that are not most of the document."""
    if not (common := boilerplate_ranges(len(tokens.weights), matches)):
        return list(matches)
    longest = min(LONGEST_BOILERPLATE, int(tokens.weights.sum()) // 2)
    kept = (
        _with(match, [s for s in match.alignment.spans if s[:2] not in common or weight(tokens, s) > longest])
        for match in matches
    )
    return [match for match in kept if match.alignment.spans]


def first_holders(tokens: Tokens, query: Queries, matches: Sequence[Match], language: Language) -> list[Match]:
    """Earliest first, each with only the passages that the earlier ones lack. No two of them overlap.

    One that is left with a mere phrase is no source.
    """
    claimed, firsts = np.zeros(len(tokens.hashes), np.bool_), []
    least = min(max(tokens.weights.sum() / 2, SHORTEST), GUARANTEE)
    for match in sorted(matches, key=lambda match: age(match.source)):
        spans = [span for span in match.alignment.spans if not claimed[span.first : span.last].any()]
        rest = covered(len(claimed), set(match.alignment.spans) - set(spans)) & ~claimed
        if tokens.weights[rest].sum() >= GUARANTEE:  # It has more of a passage than the earlier ones have.
            alone = TokenBatch(tokens._replace(hashes=tokens.hashes.copy()), np.array([0, len(rest)]))
            left = queries_of(alone, query.figures, ~rest, query.quoted, language.table)
            for _, _, alignment in align_all(left, joined([match.text]), language):
                spans = sorted(spans + alignment.spans)
        claimed |= covered(len(claimed), spans)
        if sum(weight(tokens, span) for span in spans) >= least:
            firsts.append(_with(match, spans))
    return firsts


def weight(tokens: Tokens, span: Span) -> int:
    return int(tokens.weights[span.first : span.last].sum())


def _with(match: Match, spans: list[Span]) -> Match:
    return match._replace(alignment=match.alignment._replace(spans=spans))
