"""Reworded and translated passages beside their counterparts, in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.table import Table

from simlib.check.results import Report
from simlib.report.reworded import InCommon, Words, reworded_marks, split_sides
from simlib.report.screen import KINDS, MAX_WRAPPED, QUIET, STRONG, join_segments, line, print_block
from simlib.report.wording.passages import HERE, JUDGE_REWORDING, MODEL_FOUND, REWORDED, passage_label
from simlib.text.printable import one_line

# Narrower than this, two columns of text are harder to read than one text under the other.
TWO_COLUMNS = 80
MAX_REWORDED = 50  # passages shown beside their counterparts; a rewritten book has thousands


def print_reworded(report: Report, console: Console, in_common: InCommon | None) -> None:
    if not (marks := reworded_marks(report)):
        return
    about = [JUDGE_REWORDING, *["Words that both have are *starred*."] * bool(in_common)]
    print_block([*line(REWORDED, STRONG), *line(" ".join(about), QUIET)], console)
    for mark in marks[:MAX_REWORDED]:
        passage, style = mark.passage, KINDS[mark.passage.kind]
        head = line(passage_label(mark.source, passage), style + STRONG)
        head += line(MODEL_FOUND, QUIET) if passage.kind == "translated" else []
        names = HERE, f"Source {mark.source}"
        sides = [_star_shared_words(side, style) for side in split_sides(mark, in_common)]
        if console.is_terminal and console.width >= TWO_COLUMNS and mark.end - mark.start <= MAX_WRAPPED:
            columns = Table(box=None, expand=True, pad_edge=False, padding=(0, 2))
            for name in names:
                columns.add_column(name, ratio=1, overflow="fold")
            columns.add_row(*map(join_segments, sides))
            console.print(join_segments(head[:-1]), columns, "")
        else:
            for name, side in zip(names, sides, strict=True):
                head += [Segment(f"  {name}: ", STRONG), *side, Segment.line()]
            print_block(head, console)
    if len(marks) > MAX_REWORDED:
        more = f"The report that --html writes has the other {len(marks) - MAX_REWORDED:,}."
        print_block(line(more, QUIET), console)


def _star_shared_words(side: Sequence[Words], style: Style) -> list[Segment]:
    return [
        Segment(f"*{one_line(text)}*", style + STRONG) if in_common else Segment(one_line(text))
        for text, in_common in side
    ]
