"""The commands of the daily job: run, matches, watch, set-aside, upkeep."""

import re
import sys
from argparse import ArgumentTypeError, Namespace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

import simlib
from simlib.cli.arguments import DONE, INCOMPLETE, WRONG_CALL, Commands, add_command, add_json, add_verbs, share

if TYPE_CHECKING:
    from simlib.model.matches import Review

SHOWN = 20  # matches, for people
MARKS = {"confirm": "confirmed", "dismiss": "dismissed", "unmark": "unreviewed"}
SHOWN_REVIEWS = ("open", "all", *MARKS.values())


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, run)
    parser.add_argument("--retry", action="store_true", help="also try again what was set aside")
    add_json(parser)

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
    parser.add_argument("--html-language", choices=("en", "zh"), default="en", help="of that report (default: en)")

    verbs = add_verbs(commands, "watch", "Be told when a collection's documents are copied.")
    parser = add_command(verbs, add)
    parser.add_argument("collection", metavar="COLLECTION")
    parser.add_argument("--webhook", metavar="URL", help="where to POST each digest, as JSON")
    parser.add_argument("--min-words", type=int, metavar="N", help="leave out smaller matches (default: 30)")
    add_json(add_command(verbs, list_))
    add_command(verbs, remove).add_argument("collection", metavar="COLLECTION")
    parser = add_command(verbs, digest)
    parser.add_argument("collection", nargs="?", metavar="COLLECTION", help="(default: each that is watched)")
    parser.add_argument("--last", type=int, default=1, metavar="N", help="how many digests (default: 1)")
    add_json(parser)

    add_json(add_command(commands, set_aside))
    add_command(commands, upkeep)


def run(options: Namespace) -> int:
    """Do the daily job: read the saved sources, and find what the new documents copied.

    It works on whatever is pending, so a missed or doubled run does no harm.
    """
    from simlib.cli.console import progress_bars, say, write_json
    from simlib.report.printable import counted
    from simlib.store.sources import all_sources

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        day = corpus.run(retry=options.retry, log=say, progress=progress)
        if not all_sources(corpus.database):
            say("No source is saved, so nothing new was read; `simlib sources add` saves a site or a folder.")
    if options.json:
        write_json(day)
    else:
        for stage, counts in day.stages.items():
            print(
                f"{stage:<12}",
                ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "nothing to do",
            )
        print(f"Today: {counted(day.documents_today, 'new document')}; new matches: {day.matches_today:,}.")
    if day.set_aside:
        say(f"{day.set_aside:,} set aside; `simlib set-aside` says what and why.")
    unread = any(
        counts.get("unread") or counts.get("failed") or counts.get("set_aside") for counts in day.stages.values()
    )
    return WRONG_CALL if day.errors else INCOMPLETE if unread else DONE


def matches(options: Namespace) -> int:
    """List or export the matches that the daily job has found, newest first; or mark some."""
    from simlib.cli.console import say, write_json
    from simlib.report.matches import match_lines, write_csv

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
    from simlib.report.matches import match_lines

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


def add(options: Namespace) -> int:
    """Watch a collection, or change how. Each daily run that finds copies of it makes a digest."""
    from simlib.pipeline.watching import watch
    from simlib.report.printable import one_line

    with simlib.Corpus.open() as corpus:
        added = watch(corpus.database, options.collection, options.webhook, options.min_words)
    print(one_line(f"Watching {added.collection}."))
    return DONE


def list_(options: Namespace) -> int:
    """Show the watched collections."""
    from simlib.cli.console import write_json
    from simlib.pipeline.watching import watches
    from simlib.report.printable import one_line

    with simlib.Corpus.open() as corpus:
        for each in watches(corpus.database):
            hook = f", sent to {each.webhook}" if each.webhook else ""
            write_json(each) if options.json else print(
                one_line(f"{each.collection}: from {each.min_words} words{hook}")
            )
    return DONE


def remove(options: Namespace) -> int:
    """Stop watching a collection."""
    from simlib.pipeline.watching import unwatch

    with simlib.Corpus.open() as corpus:
        unwatch(corpus.database, options.collection)
    return DONE


def digest(options: Namespace) -> int:
    """Show the newest digests."""
    from simlib.cli.console import say, write_json
    from simlib.pipeline.watching import digests
    from simlib.report.matches import digest_lines

    with simlib.Corpus.open() as corpus:
        found = digests(corpus.database, options.collection, max(options.last, 0))
    for each in found:
        write_json(each) if options.json else print(*digest_lines(each), sep="\n")
    if not found:
        say("There is no digest yet: `simlib run` makes one when it finds copies of a watched collection.")
    return DONE


def set_aside(options: Namespace) -> int:
    """List the files, pages and documents that the daily job could not work on, and why."""
    from simlib.cli.console import write_json
    from simlib.report.printable import one_line

    with simlib.Corpus.open() as corpus:
        for each in corpus.set_aside(limit=None):
            write_json(each) if options.json else print(
                one_line(f"{each.since[:10]} {each.stage}: {each.name}: {each.reason}")
            )
    return DONE


def upkeep(options: Namespace) -> int:
    """Merge the indexes' postings, and drop those of deleted documents."""
    from simlib.cli.console import progress_bars

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        counts = corpus.upkeep(progress)
    print(f"Segments: {counts['before']:,} before, {counts['after']:,} now.")
    return DONE
