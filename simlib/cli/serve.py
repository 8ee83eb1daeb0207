"""The command `serve`."""

from argparse import Namespace

import simlib
from simlib.cli.arguments import DONE, Commands, add_command

PORT = 8000


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, serve)
    parser.add_argument("--port", type=int, default=PORT, metavar="N", help=f"(default: {PORT}; 0 takes a free one)")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="(default: 127.0.0.1, this machine)")


def serve(options: Namespace) -> int:
    """Serve the web pages and the REST API.

    They ask for a token: SIMLIB_TOKEN, or else one that is made, kept in SIMLIB_HOME and printed in a link.
    """
    from urllib.parse import urlencode

    from simlib.cli.console import progress_bars, say
    from simlib.web.config import Config
    from simlib.web.tokens import configured_token

    config = Config.from_environment(options.host)
    from simlib.web.server import listening, server_for, url_of

    with listening(options.host, options.port) as listener:
        from simlib.web.warm_up import warm_kernels

        with progress_bars() as progress, simlib.Corpus.open() as corpus:
            progress("Loading kernels, or the first time compiling them", 0, None)
            warm_kernels()
            corpus.index.catch_up(progress)
        say(f"Serving on {url_of(listener)}; the API's docs are at /api/docs. Ctrl-C stops it.")
        if not configured_token():  # Whoever set one knows it, and would not want it in a log.
            link = f"{url_of(listener)}/sign-in?{urlencode({'token': config.token})}"
            say(f"Sign in with this link, and keep it private: {link}")
        server_for(config).run([listener])
    return DONE
