"""Serve the web pages and the REST API.

They ask for a token: SIMLIB_TOKEN, or else one that is made, kept in SIMLIB_HOME and printed in a link.
"""

from urllib.parse import urlencode

from simlib.cli.command import Context, Parser


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="(default: 8000; 0 takes a free one)")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="(default: 127.0.0.1, this machine)")


def run(context: Context) -> None:
    from simlib.web.config import Config
    from simlib.web.tokens import configured_token

    config = Config.from_environment(context.host)
    from simlib.web.server import create_server, listener_url, open_listener

    with open_listener(context.host, context.port) as listener:
        from simlib.web.warm_up import warm_kernels

        with context.resources:  # The server's workers open the corpus for themselves.
            corpus = context.corpus
            context.progress("Loading kernels, or the first time compiling them", 0, None)
            warm_kernels()
            corpus.index.catch_up(context.progress)
        context.say(f"Serving on {listener_url(listener)}; the API's docs are at /api/docs. Ctrl-C stops it.")
        if not configured_token():  # Whoever set one knows it, and would not want it in a log.
            link = f"{listener_url(listener)}/sign-in?{urlencode({'token': config.token})}"
            context.say(f"Sign in with this link, and keep it private: {link}")
        create_server(config).run([listener])
