"""Do the daily job: read the saved sources, and find what the new documents copied.

It works on whatever is pending, so a missed or doubled run does no harm.
"""

from simlib.cli.command import Context, Parser
from simlib.cli.exit_status import INCOMPLETE, WRONG_CALL
from simlib.text.printable import pluralise


def add_arguments(parser: Parser) -> None:
    parser.add_switch("--retry", "also try again what was set aside")
    parser.add_json()


def run(context: Context) -> None:
    from simlib.crawl.source_table import list_sources

    result, lines = context.corpus.run(retry=context.retry, progress=context.progress), []
    if not list_sources(context.corpus.database):
        context.say("No source is saved, so nothing new was read; `simlib sources add` saves a site or a folder.")
    for stage, counts in result.stages.items():
        done = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        lines.append(f"{stage:<12} {done or 'nothing to do'}")
        context.set_status(INCOMPLETE, counts.get("unread") or counts.get("failed") or counts.get("set_aside"))
    today = f"Today: {pluralise(result.documents_today, 'new document')}; new matches: {result.matches_today:,}."
    context.show(result, *lines, today)
    if result.set_aside:
        context.say(f"{result.set_aside:,} set aside; `simlib set-aside` says what and why.")
    context.set_status(WRONG_CALL, result.errors)
