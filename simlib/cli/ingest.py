"""Add documents to the corpus.

Running it again changes nothing. A known id with another text becomes a further version, and new details of a known
text are stored.
"""

import simlib
from simlib.cli.command import Context, Parser
from simlib.cli.exit_status import INCOMPLETE
from simlib.text.printable import pluralise

REPLACE_HELP = "drop the older versions of the ids that are read"


def add_arguments(parser: Parser) -> None:
    parser.add_switch("--replace", REPLACE_HELP)
    parser.add_input()


def run(context: Context) -> None:
    items = context.read()
    result = context.corpus.ingest(items, replace=context.replace, on_problem=context.say, progress=context.progress)
    show_ingest_result(context, result)


def show_ingest_result(context: Context, result: "simlib.IngestResult") -> None:
    kept = "" if context.replace else " (the older ones stay; --replace drops them)"
    others = [
        (result.new_versions, f"{pluralise(result.new_versions, 'new version')}{kept}"),
        (result.updated, f"{result.updated:,} updated"),
        (result.replaced, f"{pluralise(result.replaced, 'older version')} dropped"),
        (result.unchanged, f"{result.unchanged:,} unchanged"),
        (result.unread, f"{result.unread:,} not read in full"),
    ]
    line = "; ".join([f"Added {pluralise(result.added, 'document')}", *(text for count, text in others if count)])
    context.show({name: getattr(result, name) for name in result.__struct_fields__ if name != "problems"}, f"{line}.")
    context.set_status(INCOMPLETE, result.unread)
