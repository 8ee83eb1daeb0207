"""List or export the matches that the daily job has found, newest first; or mark some."""

import re
import sys
from argparse import ArgumentTypeError
from itertools import chain
from typing import Any

import simlib
from simlib.cli.command import JSON_FLAG, Context, Parser, parse_share

MAX_SHOWN = 20  # matches, unless the output is for a program
MARKS: dict[str, Any] = {"confirm": "confirmed", "dismiss": "dismissed", "unmark": "unreviewed"}


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--since", metavar="DATE", help="only those found since this")
    parser.add_argument("--collection", metavar="NAME", help="only those with either side in this collection")
    parser.add_argument("--min-score", type=parse_share, default=0, metavar="X", help="the least share of the copy")
    parser.add_argument("--limit", type=int, metavar="N", help=f"(default: {MAX_SHOWN}; all with --json or --csv)")
    reviews = ("open", "all", *MARKS.values())
    parser.add_argument("--review", choices=reviews, default="open", help="(default: open, all but dismissed)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", **JSON_FLAG)
    add("--csv", action="store_true", help="write CSV, one row a passage")
    add("--report", type=_parse_copy, metavar="NUMBER", help="show one copy's report, by the number after #")
    for flag, review in MARKS.items():
        about = f"mark matches as {review}, by the numbers after #"
        add(f"--{flag}", nargs="+", type=_parse_pair, metavar="COPY:SOURCE", help=about)
    parser.add_html("with --report: also write it as HTML")
    parser.set_defaults(fail_above=None)


def run(context: Context) -> None:
    from simlib.report.match_lines import match_lines

    if context.report is not None:
        from simlib.cli.reports import show_reports

        show_reports(context, [context.corpus.report(context.report)])
    elif marks := context.pick(*MARKS):
        [(flag, pairs)] = marks.items()
        for copy, source in pairs:
            context.print(*match_lines(context.corpus.mark(copy, source, MARKS[flag])))
    elif context.html:
        raise simlib.SimlibError("--html needs --report NUMBER, for the number after a match's #")
    else:
        _list_matches(context)


def _list_matches(context: Context) -> None:
    from simlib.report.match_lines import match_lines, write_csv

    limit = MAX_SHOWN if context.limit is None and not (context.json or context.csv) else context.limit
    matches = context.corpus.matches(limit=limit, **context.pick("since", "collection", "min_score", "review"))
    first = next(matches, None)
    matches = chain([first] if first else [], matches)
    if context.csv:
        sys.stdout.write("\ufeff")  # Excel needs the mark to show Chinese.
        write_csv(matches, sys.stdout)
    shown = context.show_each(matches, match_lines)
    if waiting := context.corpus.unmatched():
        context.say(f"{waiting:,} stored documents are not matched yet; `simlib run` does that.")
    elif not first:
        context.say("There is no such match.")
    elif shown == limit and context.limit is None:
        context.say(f"These are the newest {MAX_SHOWN}; --limit, --json or --csv gives more.")


def _parse_copy(given: str) -> int:
    return _parse_pair(given)[0] if ":" in given else int(given.removeprefix("#"))


def _parse_pair(given: str) -> tuple[int, int]:
    if not (numbers := re.fullmatch(r"#?([0-9]{1,18}):([0-9]{1,18})", given)):
        raise ArgumentTypeError(f"write a match as it is listed, such as 12:7, not {given!r}")
    return int(numbers[1]), int(numbers[2])
