"""Merge the indexes' postings, and drop those of deleted documents.

It also erases deleted text from the search engine's files.
"""

from simlib.cli.command import Context, Parser


def add_arguments(parser: Parser) -> None:
    """Add nothing: it takes no arguments."""


def run(context: Context) -> None:
    counts = context.corpus.upkeep(context.progress)
    context.print(f"Segments: {counts['before']:,} before, {counts['after']:,} now.")
