"""Reports for the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.table import Table

from simlib.check.results import Report, Source
from simlib.report import screen, wording
from simlib.report.reworded import Words, reworded_marks, split_sides
from simlib.report.screen import FLAGGED, KINDS, LABEL, PLAIN, QUIET, STRONG, WARNING, line, print_block, table
from simlib.report.stretches import Stretch, cut_document, group_runs
from simlib.report.wording import passages
from simlib.report.wording.findings import facts
from simlib.report.wording.searching import joint_methods, method_troubles, no_translations
from simlib.report.wording.sources import ORDER_UNCERTAIN, SHARES_OVERLAP, shares_overlap, source_details
from simlib.text.printable import one_line, printable

# About a line of unmatched text on each side of a passage: enough to find the place in the document.
CONTEXT = 100
# Narrower than this, two columns of text are harder to read than one text under the other.
TWO_COLUMNS = 80
MAX_REWORDED = 50  # passages shown beside their counterparts; a rewritten book has thousands


def print_report(report: Report, console: Console) -> None:
    """Print one document's score, its sources, and its text with the passages marked."""
    print_block(_overview(report), console)
    print_block(_sources(report), console)
    if report.text and (report.sources or report.flags or report.excluded):
        print_block(_legend(report), console)
        print_block(_marked_text(report), console)
    _print_reworded(report, console)


def print_summary(reports: Sequence[Report], console: Console) -> None:
    """Print a row for each document, highest score first. It reads no text, no passages and only the best source."""
    ranked = sorted(reports, key=wording.rank)
    collection = _shared(report.collection for report in ranked)
    source_collection = _shared(report.sources[0].collection for report in ranked if report.sources)
    rows = [(_summary_row(each, collection, source_collection), _score_style(each), each.shares) for each in ranked]
    segments, *lines = table(["Score", "Status", "Document", "Best source", "Kinds"], rows)
    for report, row in zip(ranked, lines, strict=True):
        segments += row
        if report.status != "checked":
            segments += line(" " * (len(row[0].text) + 2) + wording.status(report), WARNING)
    segments += [Segment.line(), *line(wording.tally(ranked), STRONG)]
    if collection:
        segments += line(f"Documents are in collection {collection}", QUIET)
    if source_collection:
        segments += line(f"Sources are in collection {source_collection}", QUIET)
    segments += line(wording.joint_coverage(ranked))
    segments += searching_lines(ranked)
    screen.print_segments(segments, console)


def searching_lines(reports: Sequence[Report]) -> Iterator[Segment]:
    """Yield a summary's lines on which methods ran, and which did not."""
    if methods := joint_methods(reports):
        yield from line(methods)
    yield from _unsearched(reports)


def _unsearched(reports: Sequence[Report]) -> Iterator[Segment]:
    for trouble in method_troubles(reports):
        yield from line(trouble, WARNING)
    if hint := no_translations(reports):
        yield from line(hint, QUIET)


def _shared(collections: Iterable[str | None]) -> str | None:
    """Return the collection that all belong to, if any. It is often a long path, so it is said once."""
    distinct = set(collections)
    return distinct.pop() if len(distinct) == 1 else None


def _summary_row(report: Report, collection: str | None, source_collection: str | None) -> list[str]:
    best = "" if report.score is None else wording.NO_SOURCE
    if report.sources:
        source = report.sources[0]
        best = f"{_titled(source, source_collection)}, {wording.percent(source.score)}"
    return [wording.score(report), report.status, one_line(_titled(report, collection)), one_line(best)]


def _titled(document: Report | Source, shared_collection: str | None = None) -> str:
    return wording.titled(document.title, document.id, None if shared_collection else document.collection)


def _score_style(report: Report) -> Style:
    if report.score:
        return LABEL
    return STRONG if report.status == "checked" else WARNING


def _overview(report: Report) -> Iterator[Segment]:
    yield from line(_titled(report), STRONG)
    yield Segment(wording.score(report), _score_style(report))
    yield from line(f" {wording.score_meaning(report)}")
    for kind, share in passages.sort_shares(report.shares):
        yield Segment(f"{wording.percent(share):>6} {passages.KIND_NAMES[kind]:<13}", KINDS[kind] + STRONG)
        yield from line(passages.KIND_MEANINGS[kind], QUIET)
    yield from line(wording.status(report), PLAIN if report.status == "checked" else WARNING)
    yield from line(wording.coverage(report))
    for heading, statement in facts(report):
        yield Segment(f"{heading}: ", STRONG)
        yield from line(statement)
    yield from _unsearched([report])


def _sources(report: Report) -> Iterator[Segment]:
    if report.sources:
        yield from line("Sources", STRONG)
    width = len(str(len(report.sources)))
    indent = " " * (width + len("  100%  "))
    for number, source in enumerate(report.sources, 1):
        yield Segment(f"{number:>{width}}  {wording.percent(source.score):>4}  ", STRONG)
        yield from line(_titled(source))
        yield from line(indent + source_details(source), QUIET)
        if source.url:
            yield from line(indent + source.url, QUIET)
    if shares_overlap(report):
        yield from line(SHARES_OVERLAP, QUIET)
    if report.order_uncertain:
        yield from line(ORDER_UNCERTAIN, WARNING)


def _legend(report: Report) -> Iterator[Segment]:
    kinds = {flag.kind for flag in report.flags}
    entries = [
        ("A passage starts with its source's number.", bool(report.sources)),
        ("((left out))", bool(report.excluded)),
        ("<U+hidden character>", "hidden-characters" in kinds),
        ("{look-alike letters}", "look-alike-letters" in kinds),
    ]
    yield Segment("Text  ", STRONG)
    for kind in passages.list_kinds(report):
        yield Segment(f"[[{passages.KIND_NAMES[kind]}]]  ", KINDS[kind])
    yield from line("  ".join(entry for entry, used in entries if used), QUIET)


def _marked_text(report: Report) -> Iterator[Segment]:
    for run in group_runs(cut_document(report, CONTEXT)):
        first = run[0]
        if first.marks:
            mark, style = first.marks[0], KINDS[first.marks[0].passage.kind]
            yield Segment(f"[[{passages.passage_label(mark.source, mark.passage)}: ", style + STRONG)
            yield from _text(run, style)
            yield Segment("]]", style + STRONG)
        elif first.excluded:
            yield Segment(f"(({passages.exclusion_label(first.excluded)}: ", QUIET)
            yield from _text(run, QUIET)
            yield Segment("))", QUIET)
        else:
            yield from _text(run, PLAIN)
    yield Segment.line()


def _text(run: Sequence[Stretch], style: Style) -> Iterator[Segment]:
    for stretch in run:
        if not stretch.pieces:
            yield Segment(f"[... {passages.elision(stretch)} ...]", QUIET)
        for piece in stretch.pieces:
            if piece.flag == "hidden-characters":
                yield Segment(f"<{passages.hidden_characters(piece.text)}>", FLAGGED)
            elif piece.flag:
                yield Segment(f"{{{printable(piece.text)}}}", FLAGGED)
            else:
                yield Segment(printable(piece.text), style)


def _print_reworded(report: Report, console: Console) -> None:
    if not (marks := reworded_marks(report)):
        return
    about = f"{passages.JUDGE_REWORDING} Words that both have are *starred*."
    print_block([*line(passages.REWORDED, STRONG), *line(about, QUIET)], console)
    for mark in marks[:MAX_REWORDED]:
        passage, style = mark.passage, KINDS[mark.passage.kind]
        head = line(passages.passage_label(mark.source, passage), style + STRONG)
        head += line(passages.MODEL_FOUND, QUIET) if passage.kind == "translated" else []
        names = passages.HERE, f"Source {mark.source}"
        sides = [_star_shared_words(side, style) for side in split_sides(mark)]
        if console.is_terminal and console.width >= TWO_COLUMNS and mark.end - mark.start <= screen.MAX_WRAPPED:
            columns = Table(box=None, expand=True, pad_edge=False, padding=(0, 2))
            for name in names:
                columns.add_column(name, ratio=1, overflow="fold")
            columns.add_row(*map(screen.join_segments, sides))
            console.print(screen.join_segments(head[:-1]), columns, "")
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
