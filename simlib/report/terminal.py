"""Reports for the terminal. Users' strings reach rich only as segments or Text, which it never reads as markup."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from simlib.model.reports import Report, Source
from simlib.report import wording
from simlib.report.printable import one_line, printable
from simlib.report.stretches import Stretch, cut_document, runs

# About a line of unmatched text on each side of a passage: enough to find the place in the document.
CONTEXT = 100
# Wrapping between words is rich's slowest step; past this many characters the terminal breaks the lines instead.
WRAP_LIMIT = 50_000
# One very long id pushes its own row aside rather than widening every row.
COLUMN_LIMIT = 60

PLAIN = Style()
STRONG = Style(bold=True)
QUIET = Style(dim=True)
WARNING = Style(color="yellow", bold=True)
COPIED = Style(color="red")
LABEL = Style(color="red", bold=True)
FLAGGED = Style(color="yellow", reverse=True)


def print_report(report: Report, console: Console) -> None:
    """Prints one document's score, its sources, and its text with the passages marked."""
    _print(_overview(report), console)
    _print(_sources(report), console)
    if report.text and (report.sources or report.flags or report.excluded):
        _print(_legend(report), console)
        _print(_marked_text(report), console)


def print_summary(reports: Sequence[Report], console: Console) -> None:
    """Prints a row for each document, highest score first. Reads no text, passages or source but the first."""
    # Laid out here because rich's Table measures every cell several times, which takes seconds for 10,000 rows.
    ranked = sorted(reports, key=wording.rank)
    collection = _shared(report.collection for report in ranked)
    source_collection = _shared(report.sources[0].collection for report in ranked if report.sources)
    heading = ["Score", "Status", "Document", "Best source"]
    rows = [_summary_row(report, collection, source_collection) for report in ranked]
    widths = [min(max(map(cell_len, column)), COLUMN_LIMIT) for column in zip(heading, *rows, strict=True)]

    segments = list(_row(heading, widths, STRONG, STRONG))
    for report, row in zip(ranked, rows, strict=True):
        segments += _row(row, widths, _score_style(report), PLAIN)
        if report.status != "checked":
            segments += _line(" " * (widths[0] + 2) + wording.status(report), WARNING)
    segments += [Segment.line(), *_line(wording.tally(ranked), STRONG)]
    if collection:
        segments += _line(f"Documents are in collection {collection}", QUIET)
    if source_collection:
        segments += _line(f"Sources are in collection {source_collection}", QUIET)
    segments += _line(wording.joint_coverage(ranked))
    if trouble := wording.engine_trouble(reports):
        segments += _line(trouble, WARNING)
    console.print(Segments(segments), soft_wrap=True)


def _shared(collections: Iterable[str | None]) -> str | None:
    """The one collection that all belong to. It is often a long path, so it is said once, under the table."""
    distinct = set(collections)
    return distinct.pop() if len(distinct) == 1 else None


def _summary_row(report: Report, collection: str | None, source_collection: str | None) -> list[str]:
    best = "" if report.score is None else wording.NO_SOURCE
    if report.sources:
        source = report.sources[0]
        best = f"{_titled(source, source_collection)}, {wording.percent(source.score)}"
    return [wording.score(report), report.status, one_line(_titled(report, collection)), one_line(best)]


def _titled(document: Report | Source, shared_collection: str | None = None) -> str:
    identity = wording.identity(document.id, None if shared_collection else document.collection)
    return f"{document.title} ({identity})" if document.title else identity


def _row(cells: Sequence[str], widths: Sequence[int], score_style: Style, style: Style) -> Iterator[Segment]:
    yield Segment(cells[0].rjust(widths[0]), score_style)
    padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells[1:], widths[1:], strict=True))
    yield Segment(f"  {'  '.join(padded).rstrip()}", style)
    yield Segment.line()


def _score_style(report: Report) -> Style:
    if report.score:
        return LABEL
    return STRONG if report.status == "checked" else WARNING


def _overview(report: Report) -> Iterator[Segment]:
    yield from _line(_titled(report), STRONG)
    yield Segment(wording.score(report), _score_style(report))
    yield from _line(f" {wording.score_meaning(report)}")
    yield from _line(wording.status(report), PLAIN if report.status == "checked" else WARNING)
    yield from _line(wording.coverage(report))
    for heading, statement in wording.facts(report):
        yield Segment(f"{heading}: ", STRONG)
        yield from _line(statement)


def _sources(report: Report) -> Iterator[Segment]:
    if report.sources:
        yield from _line("Sources", STRONG)
    width = len(str(len(report.sources)))
    indent = " " * (width + len("  100%  "))
    for number, source in enumerate(report.sources, 1):
        yield Segment(f"{number:>{width}}  {wording.percent(source.score):>4}  ", LABEL)
        yield from _line(_titled(source))
        yield from _line(indent + wording.source_details(source), QUIET)
        if source.url:
            yield from _line(indent + source.url, QUIET)
    if wording.shares_overlap(report):
        yield from _line(wording.SHARES_OVERLAP, QUIET)
    if report.order_uncertain:
        yield from _line(wording.ORDER_UNCERTAIN, WARNING)


def _legend(report: Report) -> Iterator[Segment]:
    kinds = {flag.kind for flag in report.flags}
    entries = [
        ("[[N: reused from source N]]", bool(report.sources)),
        ("((left out))", bool(report.excluded)),
        ("<U+hidden character>", "hidden-characters" in kinds),
        ("{look-alike letters}", "look-alike-letters" in kinds),
    ]
    yield Segment("Text  ", STRONG)
    yield from _line("  ".join(entry for entry, used in entries if used), QUIET)


def _marked_text(report: Report) -> Iterator[Segment]:
    for run in runs(cut_document(report, CONTEXT)):
        first = run[0]
        if first.marks:
            mark = first.marks[0]
            yield Segment(f"[[{wording.passage_label(mark.source, mark.passage)}: ", LABEL)
            yield from _text(run, COPIED)
            yield Segment("]]", LABEL)
        elif first.excluded:
            yield Segment(f"(({wording.exclusion_label(first.excluded)}: ", QUIET)
            yield from _text(run, QUIET)
            yield Segment("))", QUIET)
        else:
            yield from _text(run, PLAIN)
    yield Segment.line()


def _text(run: Sequence[Stretch], style: Style) -> Iterator[Segment]:
    for stretch in run:
        if not stretch.pieces:
            yield Segment(f"[... {wording.elision(stretch)} ...]", QUIET)
        for piece in stretch.pieces:
            if piece.flag == "hidden-characters":
                yield Segment(f"<{wording.hidden_characters(piece.text)}>", FLAGGED)
            elif piece.flag:
                yield Segment(f"{{{printable(piece.text)}}}", FLAGGED)
            else:
                yield Segment(printable(piece.text), style)


def _line(text: str, style: Style = PLAIN) -> list[Segment]:
    return [Segment(one_line(text), style), Segment.line()]


def _print(block: Iterable[Segment], console: Console) -> None:
    """Prints a block and a blank line. Piped output is not wrapped, so that a search finds a phrase or a URL whole."""
    segments = list(block)
    if not segments:
        return
    if console.is_terminal and sum(len(segment.text) for segment in segments) <= WRAP_LIMIT:
        console.print(Text.assemble(*((segment.text, segment.style or PLAIN) for segment in segments)))
    else:
        console.print(Segments([*segments, Segment.line()]), soft_wrap=True)
