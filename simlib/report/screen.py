"""Styles, lines and tables for the terminal. Users' strings reach rich as segments or Text, never as markup."""

from collections.abc import Iterable, Mapping, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from simlib.align.kinds import PassageKind
from simlib.report.wording.passages import kind_share, sort_shares
from simlib.text.printable import one_line

# Wrapping between words is rich's slowest step; past this many characters the terminal breaks the lines instead.
MAX_WRAPPED = 50_000
# One very long id pushes its own row aside rather than widening every row.
MAX_COLUMN_WIDTH = 60

PLAIN = Style()
STRONG = Style(bold=True)
QUIET = Style(dim=True)
WARNING = Style(color="yellow", bold=True)
LABEL = Style(color="red", bold=True)
FLAGGED = Style(color="yellow", reverse=True)
KINDS: dict[PassageKind, Style] = {
    "verbatim": Style(color="red"),
    "edited": Style(color="magenta"),
    "paraphrased": Style(color="cyan"),
    "translated": Style(color="green"),
}

Shares = Mapping[PassageKind, float]


def line(text: str, style: Style = PLAIN) -> list[Segment]:
    """Return a text as one line, with its line end."""
    return [Segment(one_line(text), style), Segment.line()]


def table(heading: Sequence[str], rows: Sequence[tuple[list[str], Style, Shares]]) -> list[list[Segment]]:
    """Lay out a table, and return its lines. A row is its cells, the first one's style, and its kinds' shares."""
    # Laid out here because rich's Table measures every cell several times, which takes seconds for 10,000 rows.
    columns = zip(heading[:-1], *(cells for cells, _, _ in rows), strict=True)
    widths = [min(max(map(cell_len, column)), MAX_COLUMN_WIDTH) for column in columns]
    kinds = [Segment(heading[-1], STRONG)] if any(shares for _, _, shares in rows) else []
    lines = [_row(heading[:-1], widths, STRONG, STRONG, kinds)]
    return lines + [_row(cells, widths, style, PLAIN, _shares(shares)) for cells, style, shares in rows]


def _row(cells: Sequence[str], widths: Sequence[int], first: Style, style: Style, end: list[Segment]) -> list[Segment]:
    padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells[1:], widths[1:], strict=True))
    middle = f"  {'  '.join(padded)}  "
    lead = Segment(cells[0].rjust(widths[0]), first)
    return [lead, Segment(middle if end else middle.rstrip(), style), *end, Segment.line()]


def _shares(shares: Shares) -> list[Segment]:
    parts = [Segment(kind_share(kind, share), KINDS[kind]) for kind, share in sort_shares(shares)]
    return [segment for part in parts for segment in (Segment(", "), part)][1:]


def join_segments(segments: Iterable[Segment]) -> Text:
    return Text.assemble(*((segment.text, segment.style or PLAIN) for segment in segments))


def print_block(block: Iterable[Segment], console: Console) -> None:
    """Print a block and a blank line. Piped output is not wrapped, so that a search finds a phrase or URL whole."""
    segments = list(block)
    if not segments:
        return
    if console.is_terminal and sum(len(segment.text) for segment in segments) <= MAX_WRAPPED:
        console.print(join_segments(segments))
    else:
        print_segments([*segments, Segment.line()], console)


def print_segments(segments: Iterable[Segment], console: Console | None = None) -> None:
    """Print segments without wrapping them, by default to standard output."""
    (console or Console()).print(Segments(segments), soft_wrap=True)
