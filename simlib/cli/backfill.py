"""Add many documents to the corpus, fingerprinting them on Hadoop or Spark.

The corpus ends up as after `ingest`.
"""

from simlib.cli import ingest
from simlib.cli.clusters import CLUSTERS, add_cluster_flags, use_cluster
from simlib.cli.command import Context, Parser


def add_arguments(parser: Parser) -> None:
    ingest.add_arguments(parser)
    parser.add_argument("--out", metavar="DIR", help="keep the workers' output here, for `simlib load`")
    add_cluster_flags(parser, CLUSTERS)


def run(context: Context) -> None:
    from simlib.mapreduce.backfill import backfill

    options = context.pick("out", "replace", "progress")
    options |= {"on_problem": context.say, "log": context.say}
    result = backfill(use_cluster(context), context.corpus.index, context.paths, context.reading, **options)
    ingest.show_ingest_result(context, result)
