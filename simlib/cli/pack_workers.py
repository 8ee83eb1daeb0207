"""Pack this Python and simlib for a cluster's workers.

Give the archive to --workers-env. The workers then need no Python of their own.
"""

from pathlib import Path

import simlib
from simlib.cli.command import Context, Parser


def add_arguments(parser: Parser) -> None:
    parser.add_argument("archive", type=Path, metavar="ARCHIVE", help="the file to write, such as workers.tar.gz")
    parser.add_switch("--overwrite", "replace it if it exists")


def run(context: Context) -> None:
    from simlib.mapreduce.environment import pack_workers

    if not context.archive.name.endswith((".tar.gz", ".tgz")):
        raise simlib.SimlibError("the archive's name must end in .tar.gz, by which Hadoop knows to unpack it")
    pack_workers(context.archive, context.overwrite)
    context.print(f"Wrote {context.archive} ({context.archive.stat().st_size / 1e6:,.0f} MB), for --workers-env.")
