"""The commands of the daily job: run, set-aside, upkeep."""

from argparse import Namespace

import simlib
from simlib.cli.arguments import DONE, INCOMPLETE, WRONG_CALL, Commands, add_command, add_json


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, run)
    parser.add_argument("--retry", action="store_true", help="also try again what was set aside")
    add_json(parser)

    add_json(add_command(commands, set_aside))
    add_command(commands, upkeep)


def run(options: Namespace) -> int:
    """Do the daily job: read the saved sources, and find what the new documents copied.

    It works on whatever is pending, so a missed or doubled run does no harm.
    """
    from simlib.cli.console import progress_bars, say, write_json
    from simlib.crawl.source_table import all_sources
    from simlib.text.printable import pluralise

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        day = corpus.run(retry=options.retry, progress=progress)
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
        print(f"Today: {pluralise(day.documents_today, 'new document')}; new matches: {day.matches_today:,}.")
    if day.set_aside:
        say(f"{day.set_aside:,} set aside; `simlib set-aside` says what and why.")
    unread = any(
        counts.get("unread") or counts.get("failed") or counts.get("set_aside") for counts in day.stages.values()
    )
    return WRONG_CALL if day.errors else INCOMPLETE if unread else DONE


def set_aside(options: Namespace) -> int:
    """List the files, pages and documents that the daily job could not work on, and why."""
    from simlib.cli.console import write_json
    from simlib.text.printable import one_line

    with simlib.Corpus.open() as corpus:
        for each in corpus.set_aside(limit=None):
            line = one_line(f"{each.since[:10]} {each.stage}: {each.name}: {each.reason}")
            write_json(each) if options.json else print(line)
    return DONE


def upkeep(options: Namespace) -> int:
    """Merge the indexes' postings, and drop those of deleted documents."""
    from simlib.cli.console import progress_bars

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        counts = corpus.upkeep(progress)
    print(f"Segments: {counts['before']:,} before, {counts['after']:,} now.")
    return DONE
