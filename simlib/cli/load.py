"""Add the kept output of a backfill to the corpus.

Running it again changes nothing, so it also finishes a load that was stopped.
"""

from simlib.cli.command import Context, Parser
from simlib.cli.ingest import REPLACE_HELP, show_ingest_result


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the --out of a backfill, local or hdfs://")
    parser.add_switch("--replace", REPLACE_HELP)
    parser.add_json()


def run(context: Context) -> None:
    from simlib.mapreduce.backfill import load

    result = load(context.corpus.index, context.folder, context.replace, context.say, context.progress)
    show_ingest_result(context, result)
