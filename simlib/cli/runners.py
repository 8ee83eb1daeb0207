"""The flags that choose and set up a cluster."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simlib.mapreduce.cluster import Cluster

CLUSTERS = ("hadoop", "spark")


def add_runner(parser: ArgumentParser, runners: tuple[str, ...]) -> None:
    """The first of `runners` is the default."""
    group = parser.add_argument_group("clusters", "With hadoop or spark, paths may be hdfs://.")
    group.add_argument("--runner", choices=runners, default=runners[0], help=f"(default: {runners[0]})")
    group.add_argument("--workers", type=int, default=2, metavar="N", help="tasks to cut the work for (default: 2)")
    group.add_argument("--workers-env", metavar="ARCHIVE", help="from pack-workers (default: this Python, by its path)")
    group.add_argument("--spark-master", metavar="URL", help="such as yarn (default: this machine)")
    group.add_argument("--scratch", metavar="DIR", help="for staged input and the jobs' files")
    group.add_argument(
        "--jobconf",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a Hadoop or Spark setting; may be repeated",
    )


@contextmanager
def chosen_cluster(options: Namespace) -> Iterator["Cluster"]:
    """Meanwhile SIGTERM unwinds as Ctrl-C does, so that the job is killed and its scratch files go."""
    from simlib.mapreduce.cluster import Cluster

    def unwind(number: int, _: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # A second one must not cut the killing short.
        sys.exit(128 + number)

    previous = signal.signal(signal.SIGTERM, unwind)
    try:
        yield Cluster(**{name: getattr(options, name) for name in Cluster.__dataclass_fields__})
    finally:
        signal.signal(signal.SIGTERM, previous)
