"""The `simlib` command. Each subcommand imports what it needs only when it runs."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from simlib.cli import (
    backfill,
    check,
    classify,
    copy,
    corpus,
    crawl,
    dedup,
    demo,
    doctor,
    extract,
    matches,
    related,
    search,
    semantic,
    serve,
    sources,
    watch,
)
from simlib.cli import run as daily
from simlib.cli.arguments import WRONG_CALL

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
EPILOG = """\
exit status:
  0 done; 1 a score exceeded --fail-above, or doctor found a fault;
  2 wrong call, a full disk, or the database or cluster can't be reached;
  3 done, but some input could not be read or checked in full

environment:
  SIMLIB_HOME          where the corpus is kept (default: your data folder)
  SIMLIB_DATABASE_URL  postgresql://... to keep it in PostgreSQL instead
  SIMLIB_ELASTICSEARCH_URL  turns on full-text search, search-engine matching and Kibana
  SIMLIB_TOKEN         the secret that `serve` asks for; by default it makes one
"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("simlib", version("simlib"))
        parser.exit()


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="simlib",
        description="Find reused text in Chinese and English. Start with `simlib demo`.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    root.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = root.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (
        demo,
        check,
        dedup,
        related,
        search,
        semantic,
        classify,
        corpus,
        copy,
        crawl,
        sources,
        extract,
        daily,
        matches,
        watch,
        doctor,
        serve,
        backfill,
    ):
        module.add_commands(commands)
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    import logging

    from simlib.cli.console import LOG_HANDLER, say
    from simlib.errors import SimlibError
    from simlib.files import needing_room

    logger = logging.getLogger("simlib")
    logger.setLevel(logging.INFO)
    logger.addHandler(LOG_HANDLER)
    try:
        with needing_room("the output"):
            status = int(options.command(options))
            sys.stdout.flush()
        return status
    except BrokenPipeError:
        raise
    except (SimlibError, OSError) as error:
        with suppress(OSError):  # The results before it count, unless writing them is what failed.
            sys.stdout.flush()
        say(f"simlib: {error}")
        return WRONG_CALL


def _reuse_freed_memory() -> None:
    """glibc gives each batch's arrays back to the system, and a tenth of an ingest goes on getting them again."""
    if sys.platform == "linux":
        import ctypes
        import resource

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(M_TRIM_THRESHOLD, 128 << 20)
            mallopt(M_MMAP_THRESHOLD, 32 << 20)
            if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
                mallopt(M_ARENA_MAX, 1)  # Each thread's own heap would take 64 MB or more of what `ulimit -v` allows.


def run() -> NoReturn:
    """`main` as a process, which saves a third of a second of start-up and shut-down."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and nothing here uses them.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own starts by taking 1 GB of address space.
    gc.set_threshold(200_000, 20, 100)  # Importing numba makes many objects, and no garbage.
    sys.setswitchinterval(0.0005)  # A thread that wants the GIL only needs it to start its next kernel.
    _reuse_freed_memory()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = main()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        status = 128 + 13  # as if by SIGPIPE, which Windows lacks
    except Exception:
        sys.excepthook(*sys.exc_info())
        status = WRONG_CALL  # Python's own 1 would read as a score above the limit.
    sys.stderr.flush()
    os._exit(status)
