"""The command that lists, exports and marks stored matches."""

import re
import sys
from argparse import ArgumentTypeError, Namespace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

import simlib
from simlib.cli.arguments import (
    DONE,
    Commands,
    add_command,
    add_html_language,
    add_json,
    share,
)

if TYPE_CHECKING:
    from simlib.matches.results import Review

SHOWN = 20  # matches, for people
MARKS = {"confirm": "confirmed", "dismiss": "dismissed", "unmark": "unreviewed"}
SHOWN_REVIEWS = ("open", "all", *MARKS.values())


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, matches)
    parser.add_argument("--since", metavar="DATE", help="only those found since this")
    parser.add_argument("--collection", metavar="NAME", help="only those with either side in this collection")
    parser.add_argument("--min-score", type=share, default=0, metavar="X", help="the least share of the copy")
    parser.add_argument("--limit", type=int, metavar="N", help=f"(default: {SHOWN}; all with --json or --csv)")
    parser.add_argument("--review", choices=SHOWN_REVIEWS, default="open", help="(default: open, all but dismissed)")
    output = parser.add_mutually_exclusive_group()
    add_json(output)
    output.add_argument("--csv", action="store_true", help="write CSV, one row a passage")
    output.add_argument("--report", type=_copy, metavar="NUMBER", help="show one copy's report, by the number after #")
    for flag, review in MARKS.items():
        said = f"mark matches as {review}, by the numbers after #"
        output.add_argument(f"--{flag}", nargs="+", type=_pair, metavar="COPY:SOURCE", help=said)
    parser.add_argument("--html", type=Path, metavar="OUT", help="with --report: also write it as HTML")
    add_html_language(parser)


def matches(options: Namespace) -> int:
    """List or export the matches that the daily job has found, newest first; or mark some."""
    from simlib.cli.console import say, write_json
    from simlib.report.match_lines import match_lines, write_csv

    if options.report is not None:
        return _report(options)
    if any(getattr(options, flag) for flag in MARKS):
        return _mark(options)
    if options.html:
        raise simlib.SimlibError("--html needs --report NUMBER, for the number after a match's #")
    limit = SHOWN if options.limit is None and not (options.json or options.csv) else options.limit
    with simlib.Corpus.open() as corpus:
        found = corpus.matches(
            since=options.since,
            collection=options.collection,
            min_score=options.min_score,
            limit=limit,
            review=options.review,
        )
        first, shown = next(found, None), 0
        found = chain([first] if first else [], found)
        if options.csv:
            sys.stdout.write("\ufeff")  # Excel needs the mark to show Chinese.
            write_csv(found, sys.stdout)
        for match in found:
            shown += 1
            write_json(match) if options.json else print(*match_lines(match), sep="\n")
        if waiting := corpus.unmatched():
            say(f"{waiting:,} stored documents are not matched yet; `simlib run` does that.")
        elif not first:
            say("There is no such match.")
        elif shown == limit and options.limit is None:
            say(f"These are the newest {SHOWN}; --limit, --json or --csv gives more.")
    return DONE


def _copy(given: str) -> int:
    return _pair(given)[0] if ":" in given else int(given.removeprefix("#"))


def _pair(given: str) -> tuple[int, int]:
    if not (numbers := re.fullmatch(r"#?([0-9]{1,18}):([0-9]{1,18})", given)):
        raise ArgumentTypeError(f"write a match as it is listed, such as 12:7, not {given!r}")
    return int(numbers[1]), int(numbers[2])


def _mark(options: Namespace) -> int:
    from simlib.report.match_lines import match_lines

    with simlib.Corpus.open() as corpus:
        for flag, review in MARKS.items():
            for copy, source in getattr(options, flag) or ():
                print(*match_lines(corpus.mark(copy, source, cast("Review", review))), sep="\n")
    return DONE


def _report(options: Namespace) -> int:
    from simlib.cli.console import Problems
    from simlib.cli.presenting import present

    with simlib.Corpus.open() as corpus:
        report = corpus.report(options.report)
    options.fail_above = None
    return present([report], options, Problems(), lambda: None)
