"""The entry point: it parses the arguments, sets up logging, runs one command and gives the exit status."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from simlib.cli.command import Context, Parser
from simlib.cli.console import say
from simlib.cli.exit_status import WRONG_CALL

COMMANDS = """
    demo check compare dedup related search publish kibana semantic classify ingest delete split status export copy
    crawl sources extract run set-aside upkeep matches watch doctor serve backfill load pack-workers
""".split()  # noqa: SIM905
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


def build_parser(names: Sequence[str] = COMMANDS) -> Parser:
    """Build the parser of the named commands. Given none, it lists all without their flags, as `--help` needs."""
    about = "Find reused text in Chinese and English. Start with `simlib demo`."
    root = Parser("simlib", description=about, epilog=EPILOG, formatter_class=argparse.RawDescriptionHelpFormatter)
    root.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = root.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in names or COMMANDS:
        module = import_module(f"simlib.cli.{name.replace('-', '_')}")
        about = module.__doc__ or ""
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        command.set_defaults(run=vars(module).get("run"))  # In a group of commands, each verb sets its own.
        if names:
            module.add_arguments(command)
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, importing no other, and return its exit status."""
    first = [word for word in (sys.argv[1:] if arguments is None else arguments) if word != "--"][:1]
    context = Context(build_parser([name for name in first if name in COMMANDS]).parse_args(arguments))
    from simlib.cli.logs import show_logs
    from simlib.errors import SimlibError
    from simlib.files import explain_full_disk

    show_logs()
    try:
        with explain_full_disk("the output"):
            with context.resources:
                context.run(context)
            sys.stdout.flush()
        return context.exit_status
    except BrokenPipeError:
        raise
    except (SimlibError, OSError) as error:
        with suppress(OSError):  # The results before it count, unless writing them is what failed.
            sys.stdout.flush()
        say(f"simlib: {error}")
        return WRONG_CALL


def _reuse_freed_memory() -> None:
    """Have glibc keep freed arrays. Otherwise a tenth of an ingest goes on getting them back from the system."""
    if sys.platform == "linux":
        import ctypes
        import resource

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(M_TRIM_THRESHOLD, 128 << 20)
            mallopt(M_MMAP_THRESHOLD, 32 << 20)
            if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
                mallopt(M_ARENA_MAX, 1)  # Each thread's own heap would take 64 MB or more of what `ulimit -v` allows.


def run() -> NoReturn:
    """Run `main` as a process, with settings that save a third of a second of start-up and shut-down."""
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
