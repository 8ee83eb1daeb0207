"""The command `serve`."""

from argparse import Namespace

import simlib
from simlib.cli.arguments import DONE, Commands, add_command

PORT = 8000


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, serve)
    parser.add_argument("--port", type=int, default=PORT, metavar="N", help=f"(default: {PORT}; 0 takes a free one)")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="any other than 127.0.0.1 needs SIMLIB_TOKEN"
    )


def serve(options: Namespace) -> int:
    """Serve the web pages and the REST API."""
    from simlib.cli.console import progress_bars, say
    from simlib.web.config import Config

    config = Config.from_environment(options.host)
    from simlib.web.server import listening, server_for, url_of

    with listening(options.host, options.port) as listener:
        from simlib.pipeline.warming import warm_kernels

        with progress_bars() as progress, simlib.Corpus.open() as corpus:
            progress("Loading kernels, or the first time compiling them", 0, None)
            warm_kernels()
            corpus.index.catch_up(progress)
        say(f"Serving on {url_of(listener)}; the API's docs are at /api/docs. Ctrl-C stops it.")
        server_for(config).run([listener])
    return DONE
