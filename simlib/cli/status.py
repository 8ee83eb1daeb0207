"""Count what is stored and pending."""

from simlib.cli.command import Context, Parser
from simlib.cli.console import format_counts
from simlib.text.printable import pluralise

add_arguments = Parser.add_json


def run(context: Context) -> None:
    status = context.corpus.status()
    tables = {"Collections": status.collections, "Categories": status.categories, "Waiting for": status.later_stages}
    context.show(
        status,
        f"{pluralise(status.documents, 'document')}, {status.pending:,} pending, {status.size / 1e6:,.1f} MB",
        f"Database: {status.database}",
        f"Index: {pluralise(status.postings, 'posting')} in {pluralise(status.segments, 'segment')}",
        *(line for heading, counts in tables.items() if counts for line in format_counts(heading, counts)),
    )
