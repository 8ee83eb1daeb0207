"""The flags that choose and set up a cluster, which `dedup` and `backfill` share."""

import signal
import sys
from typing import TYPE_CHECKING

from simlib.cli.command import Context, Parser

if TYPE_CHECKING:
    from simlib.mapreduce.cluster import Cluster

CLUSTERS = ("hadoop", "spark")


def add_cluster_flags(parser: Parser, runners: tuple[str, ...]) -> None:
    """Add a flag for each field of `Cluster`. The first of `runners` is the default."""
    add = parser.add_argument_group("clusters", "With hadoop or spark, paths may be hdfs://.").add_argument
    add("--runner", choices=runners, default=runners[0], help=f"(default: {runners[0]})")
    add("--workers", type=int, default=2, metavar="N", help="tasks to cut the work for (default: 2)")
    add("--workers-env", metavar="ARCHIVE", help="from pack-workers (default: this Python, by its path)")
    add("--spark-master", metavar="URL", help="such as yarn (default: this machine)")
    add("--scratch", metavar="DIR", help="for staged input and the jobs' files")
    add("--jobconf", action="append", metavar="NAME=VALUE", help="a Hadoop or Spark setting; may be repeated")


def use_cluster(context: Context) -> "Cluster":
    """Return the cluster that the flags describe.

    Until the command ends, SIGTERM unwinds as Ctrl-C does, so that the job is killed and its scratch files go.
    """
    from simlib.mapreduce.cluster import Cluster

    def unwind(number: int, _: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # A second one must not cut the killing short.
        sys.exit(128 + number)

    context.resources.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, unwind))
    return Cluster(**context.pick(*Cluster.__dataclass_fields__))
