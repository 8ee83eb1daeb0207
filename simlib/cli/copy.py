"""Copy the whole corpus to another database.

Marks, watches, sources, first-seen times and indexes go with it. The corpus itself does not change.
"""

from argparse import SUPPRESS

import simlib
from simlib.cli.command import Context, Parser
from simlib.text.printable import pluralise


def add_arguments(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL", help="an empty database: postgresql://... or sqlite:///PATH")
    parser.add_argument("surplus", nargs="*", help=SUPPRESS)  # argparse's own refusal would quote their passwords.
    parser.add_json()


def run(context: Context) -> None:
    if context.surplus:
        raise simlib.SimlibError("give only the target's URL; SIMLIB_DATABASE_URL or SIMLIB_HOME names the source")
    count = context.corpus.copy(context.url, context.progress)
    line = f"Copied {pluralise(count, 'document')}. To use the copy, set SIMLIB_DATABASE_URL to its URL."
    context.show({"copied": count}, line)
