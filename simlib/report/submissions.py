"""A set of submissions' pairs, for the terminal, and each pair as a report that the page can draw."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rich.segment import Segment

from simlib.check.pair_results import Compared, Pair
from simlib.check.results import Report, Source
from simlib.report import wording
from simlib.report.screen import QUIET, STRONG, WARNING, line, table
from simlib.report.terminal import searching_lines
from simlib.report.wording.pairs import ONLY_EACH_OTHER, WHO_COPIED, WIDELY_SHARED, WIDELY_SHARED_MEANING, pair_tally
from simlib.text.printable import one_line, pluralise

MAX_WIDELY_SHARED_ROWS = 20  # The rest are only named, or one question that all have copied would fill the screen.
RARE_MEANING = "Pairs are ranked by Rare: the larger share, less the text that many submissions hold."


def as_report(compared: Compared, pair: Pair) -> Report:
    """Return a pair as a report on its first submission, with the second as the only source."""
    own, other = (compared.submissions[side.number].report for side in (pair.a, pair.b))
    b = pair.b
    source = Source(b.id, b.collection or "", 1, b.name, None, None, None, pair.a.score, pair.passages, other.text)
    return replace(own, title=pair.a.name, score=pair.a.score, shares=pair.a.shares, sources=[source])


def segments(compared: Compared) -> Iterator[Segment]:
    """Yield the tables of pairs, and then what was compared and how."""
    rare_pairs, widely = ([pair for pair in compared.pairs if pair.widely_shared == each] for each in (False, True))
    if rare_pairs:
        yield from _table(rare_pairs, 1, any(pair.rare_score < pair.score for pair in rare_pairs))
    if widely:
        yield from line(WIDELY_SHARED, STRONG)
        yield from line(WIDELY_SHARED_MEANING, QUIET)
        yield from _table(widely[:MAX_WIDELY_SHARED_ROWS], len(rare_pairs) + 1, False)
    if rest := widely[MAX_WIDELY_SHARED_ROWS:]:
        names = ", ".join(dict.fromkeys(side.name for pair in rest for side in (pair.a, pair.b)))
        more = f"And {pluralise(len(rest), 'more such pair')}, at {wording.percent(rest[0].score)} or less"
        yield from [*line(f"{more}, among: {names}"), Segment.line()]
    yield from line(pair_tally(compared), STRONG)
    for each in compared.submissions:
        if each.report.status != "checked":
            yield from line(f"{each.name}  {wording.status(each.report)}", WARNING)
    if compared.pairs:
        yield from line(WHO_COPIED)
    yield from line(ONLY_EACH_OTHER)
    yield from searching_lines([each.report for each in compared.submissions])


def _table(pairs: Sequence[Pair], first: int, with_rare: bool) -> Iterator[Segment]:
    heading, rows = ["#", *["Rare"] * with_rare, "Share of one", "Share of the other", "Words", "Kinds"], []
    for rank, pair in enumerate(pairs, first):
        sides = [f"{wording.percent(side.score):>4} {one_line(side.name)}" for side in (pair.a, pair.b)]
        rare = [f"{wording.percent(pair.rare_score):>4}"] * with_rare
        rows.append(([str(rank), *rare, *sides, f"{pair.words:>5,}"], STRONG, pair.a.shares))
    for row in table(heading, rows):
        yield from row
    if with_rare:
        yield from line(RARE_MEANING, QUIET)
    yield Segment.line()
