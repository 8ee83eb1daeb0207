"""Reports → the terminal, JSON Lines, an HTML file and an exit status."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from simlib.check.pair_results import Compared
from simlib.check.results import Report
from simlib.cli.arguments import ABOVE_LIMIT, DONE, INCOMPLETE
from simlib.cli.console import Problems, say, write_json
from simlib.errors import SimlibError


def present(
    reports: Iterable[Report],
    options: argparse.Namespace,
    problems: Problems,
    before_printing: Callable[[], None],
) -> int:
    if options.html:
        check_destination(options.html)
    kept: list[Report] = []
    count = above = incomplete = 0
    for report in reports:
        count += 1
        above += options.fail_above is not None and (report.score or 0) > options.fail_above
        incomplete += report.status != "checked"
        if options.json:
            sources = [replace(source, text=None) for source in report.sources] if options.html else report.sources
            write_json(replace(report, sources=sources))
        if options.html or not options.json:
            kept.append(report if options.html or not kept else _summary_of(report))
    before_printing()
    if not count:
        say("There was no document to check.")
    elif not options.json:
        show(kept if count == 1 else [], kept if count > 1 else [])
    if options.html and count:
        write_html(kept, options.html, options.html_language)
        say(f"The report is in {options.html}")
    return _exit_status(bool(above), bool(incomplete or problems.count or not count))


def present_pairs(compared: Compared, options: argparse.Namespace, problems: Problems) -> int:
    from rich.console import Console

    from simlib.report import wording
    from simlib.report.submissions import print_pairs

    incomplete = [each for each in compared.submissions if each.report.status != "checked"]
    if not compared.submissions:
        say("There was no document to compare.")
        return INCOMPLETE
    if options.json:
        for pair in compared.pairs:
            write_json(pair)
        for each in incomplete:
            say(f"{each.name}  {wording.status(each.report)}")
    else:
        print_pairs(compared, Console())
    if options.html:
        write_html(compared, options.html, options.html_language)
        say(f"The report is in {options.html}")
    above = options.fail_above is not None and any(pair.score > options.fail_above for pair in compared.pairs)
    return _exit_status(above, bool(incomplete or problems.count))


def _exit_status(above: bool, incomplete: bool) -> int:
    return ABOVE_LIMIT if above else INCOMPLETE if incomplete else DONE


def show(in_full: Sequence[Report], in_summary: Sequence[Report]) -> None:
    from rich.console import Console

    from simlib.report.terminal import print_report, print_summary
    from simlib.report.to_html import words_in_common

    console = Console()
    for report in in_full:
        print_report(report, console, words_in_common)
    if in_summary:
        print_summary(in_summary, console)


def write_html(found: Sequence[Report] | Compared, path: Path, language: str = "en") -> None:
    from simlib.files import needing_room, write_whole
    from simlib.report.to_html import to_html

    page = to_html(found, language).encode()
    with needing_room(path):
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(page)
        else:
            write_whole(path.resolve(), [page])


def check_destination(path: Path) -> None:
    if path.is_dir():
        raise SimlibError(f"--html takes the name of a file, and {path} is a folder")
    if path.exists() and not _is_report(path):
        raise SimlibError(f"{path} exists and is not a simlib report; choose another name for --html")
    path.parent.mkdir(parents=True, exist_ok=True)


def _is_report(path: Path) -> bool:
    """`check --html a.html b.html`, meant as two inputs, must not overwrite the first."""
    from simlib.report.html import SIGNATURE

    if not path.is_file():
        return True
    with path.open("rb") as file:
        start = file.read(1024)
    return not start or SIGNATURE.encode() in start


def _summary_of(report: Report) -> Report:
    sources = [replace(source, passages=[]) for source in report.sources[:1]]
    return replace(report, text="", flags=report.flags[:1], excluded=[], sources=sources)
