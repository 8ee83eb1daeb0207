"""A set of submissions' pairs, for the terminal, and each pair as a report that the page can draw."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rich.console import Console
from rich.segment import Segment, Segments

from simlib.model.reports import Report, Source
from simlib.model.submissions import Compared, Pair
from simlib.report import wording
from simlib.report.printable import one_line
from simlib.report.screen import QUIET, STRONG, WARNING, line, table
from simlib.report.terminal import searching_lines

WIDELY_SHARED_ROWS = 20  # The rest are only named, or one question that all have copied would fill the screen.


def as_report(compared: Compared, pair: Pair) -> Report:
    own, other = (compared.submissions[side.number].report for side in (pair.a, pair.b))
    b = pair.b
    source = Source(b.id, b.collection or "", 1, b.name, None, None, None, pair.a.score, pair.passages, other.text)
    return replace(own, title=pair.a.name, score=pair.a.score, shares=pair.a.shares, sources=[source])


def print_pairs(compared: Compared, console: Console) -> None:
    console.print(Segments(list(_segments(compared))), soft_wrap=True)


def _segments(compared: Compared) -> Iterator[Segment]:
    telling, widely = ([pair for pair in compared.pairs if pair.widely_shared == each] for each in (False, True))
    if telling:
        yield from _table(telling, 1, any(pair.rare_score < pair.score for pair in telling))
    if widely:
        yield from line(wording.WIDELY_SHARED, STRONG)
        yield from line(wording.WIDELY_SHARED_MEANING, QUIET)
        yield from _table(widely[:WIDELY_SHARED_ROWS], len(telling) + 1, False)
    if rest := widely[WIDELY_SHARED_ROWS:]:
        yield from [*line(wording.further_pairs(rest)), Segment.line()]
    yield from line(wording.pair_tally(compared), STRONG)
    for each in compared.submissions:
        if each.report.status != "checked":
            yield from line(f"{each.name}  {wording.status(each.report)}", WARNING)
    if compared.pairs:
        yield from line(wording.WHO_COPIED)
    yield from line(wording.ONLY_EACH_OTHER)
    yield from searching_lines([each.report for each in compared.submissions])


def _table(pairs: Sequence[Pair], first: int, with_rare: bool) -> Iterator[Segment]:
    heading, rows = wording.pair_heading(with_rare), []
    for rank, pair in enumerate(pairs, first):
        sides = [f"{wording.percent(side.score):>4} {one_line(side.name)}" for side in (pair.a, pair.b)]
        rare = [f"{wording.percent(pair.rare_score):>4}"] * with_rare
        rows.append(([str(rank), *rare, *sides, f"{pair.words:>5,}"], STRONG, pair.a.shares))
    for row in table(heading, rows):
        yield from row
    if with_rare:
        yield from line(wording.RARE_MEANING, QUIET)
    yield Segment.line()
