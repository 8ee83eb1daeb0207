"""Write the corpus to standard output as JSON Lines.

`simlib ingest FILE --collection-column collection` reads it back. `simlib copy` moves everything else too.
"""

from simlib.cli.command import Context, Parser
from simlib.cli.console import write_json


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--collection", metavar="NAME", help="only this collection")
    parser.add_json()


def run(context: Context) -> None:
    context.progress.stop_for_streaming()
    for row in context.corpus.export(context.collection, context.progress):
        write_json(row)
