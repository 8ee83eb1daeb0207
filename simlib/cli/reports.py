"""Showing reports on the terminal, as JSON Lines and as HTML, and setting the exit status by them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from simlib.check.pair_results import Compared
from simlib.check.results import Report
from simlib.cli.command import Context
from simlib.cli.exit_status import ABOVE_LIMIT, INCOMPLETE
from simlib.errors import SimlibError
from simlib.files import explain_full_disk, write_atomically


def show_reports(context: Context, reports: Iterable[Report]) -> None:
    """Write JSON as the reports come; or else print a single report in full, or several as a summary."""
    if context.html:
        check_destination(context.html)
    kept: list[Report] = []
    count = 0
    for report in reports:
        count += 1
        _check_score(context, report.score or 0)
        context.set_status(INCOMPLETE, report.status != "checked")
        if context.json:
            sources = [replace(source, text=None) for source in report.sources] if context.html else report.sources
            context.write(replace(report, sources=sources))
        if context.html or not context.json:
            kept.append(report if context.html or not kept else _summarise(report))
    context.progress.stop()
    if not count:
        context.warn("There was no document to check.")
        return
    if not context.json:
        print_reports(kept, in_full=count == 1)
    _write_asked_html(context, kept)


def show_pairs(context: Context, compared: Compared) -> None:
    """Show which of a set of submissions share text with each other."""
    from simlib.report import screen, submissions, wording

    context.progress.stop()
    if not compared.submissions:
        context.warn("There was no document to compare.")
        return
    incomplete = [each for each in compared.submissions if each.report.status != "checked"]
    context.set_status(INCOMPLETE, incomplete)
    _check_score(context, max((pair.score for pair in compared.pairs), default=0))
    if context.json:
        for pair in compared.pairs:
            context.write(pair)
        for each in incomplete:
            context.say(f"{each.name}  {wording.status(each.report)}")
    else:
        screen.print_segments(submissions.segments(compared))
    _write_asked_html(context, compared)


def print_reports(reports: Sequence[Report], in_full: bool) -> None:
    from rich.console import Console

    from simlib.report.terminal import print_report, print_summary

    if in_full:
        for report in reports:
            print_report(report, Console())
    else:
        print_summary(reports, Console())


def write_html(found: Sequence[Report] | Compared, path: Path, language: str = "en") -> None:
    from simlib.report.html import to_html

    page = to_html(found, language).encode()
    with explain_full_disk(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(page)
        else:
            write_atomically(path.resolve(), [page])


def check_destination(path: Path) -> None:
    """Refuse a path for `--html` that holds anything but a report, and make its folder.

    `check --html a.html b.html`, meant as two inputs, must not overwrite the first.
    """
    from simlib.report.html import SIGNATURE

    if path.is_dir():
        raise SimlibError(f"--html takes the name of a file, and {path} is a folder")
    if path.is_file():
        with path.open("rb") as file:
            if (start := file.read(1024)) and SIGNATURE.encode() not in start:
                raise SimlibError(f"{path} exists and is not a simlib report; choose another name for --html")
    path.parent.mkdir(parents=True, exist_ok=True)


def _write_asked_html(context: Context, found: Sequence[Report] | Compared) -> None:
    if context.html:
        write_html(found, context.html, context.html_language)
        context.say(f"The report is in {context.html}")


def _check_score(context: Context, score: float) -> None:
    context.set_status(ABOVE_LIMIT, context.fail_above is not None and score > context.fail_above)


def _summarise(report: Report) -> Report:
    """Keep only what a summary shows, so that many reports fit in memory."""
    sources = [replace(source, passages=[]) for source in report.sources[:1]]
    return replace(report, text="", flags=report.flags[:1], excluded=[], sources=sources)
