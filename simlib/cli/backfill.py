"""The commands that only a cluster calls for: backfill, load, pack-workers."""

from argparse import Namespace
from pathlib import Path

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, reading
from simlib.cli.ingested import add_ingesting, add_storing, show_ingested
from simlib.cli.runners import CLUSTERS, add_runner, chosen_cluster


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, backfill)
    add_ingesting(parser)
    parser.add_argument("--out", metavar="DIR", help="keep the workers' output here, for `simlib load`")
    add_runner(parser, CLUSTERS)

    parser = add_command(commands, load)
    parser.add_argument("folder", metavar="DIR", help="the --out of a backfill, local or hdfs://")
    add_storing(parser)

    parser = add_command(commands, pack_workers)
    parser.add_argument("archive", type=Path, metavar="ARCHIVE", help="the file to write, such as workers.tar.gz")
    parser.add_argument("--overwrite", action="store_true", help="replace it if it exists")


def backfill(options: Namespace) -> int:
    """Add many documents to the corpus, fingerprinting them on Hadoop or Spark.

    The corpus ends up as after `ingest`.
    """
    from simlib.cli.console import progress_bars, say
    from simlib.mapreduce.backfill import backfill

    with chosen_cluster(options) as cluster, progress_bars() as progress, simlib.Corpus.open() as corpus:
        done = backfill(
            cluster,
            corpus.index,
            options.paths,
            reading(options),
            out=options.out,
            replace=options.replace,
            on_problem=say,
            progress=progress,
            log=say,
        )
    return show_ingested(done, options)


def load(options: Namespace) -> int:
    """Add the kept output of a backfill to the corpus.

    Running it again changes nothing, so it also finishes a load that was stopped.
    """
    from simlib.cli.console import progress_bars, say
    from simlib.mapreduce.backfill import load

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        done = load(corpus.index, options.folder, options.replace, say, progress)
    return show_ingested(done, options)


def pack_workers(options: Namespace) -> int:
    """Pack this Python and simlib for a cluster's workers.

    Give the archive to --workers-env. The workers then need no Python of their own.
    """
    from simlib.mapreduce.environment import pack_workers
    from simlib.text.printable import one_line

    if not options.archive.name.endswith((".tar.gz", ".tgz")):
        raise simlib.SimlibError("the archive's name must end in .tar.gz, by which Hadoop knows to unpack it")
    pack_workers(options.archive, options.overwrite)
    megabytes = options.archive.stat().st_size / 1e6
    print(f"Wrote {one_line(str(options.archive))} ({megabytes:,.0f} MB), for --workers-env.")
    return DONE
