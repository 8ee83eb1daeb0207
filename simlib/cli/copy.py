"""The `copy` command."""

from argparse import SUPPRESS, Namespace

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, add_json


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, copy)
    parser.add_argument("url", metavar="URL", help="an empty database: postgresql://... or sqlite:///PATH")
    parser.add_argument("surplus", nargs="*", help=SUPPRESS)  # argparse's own refusal would quote their passwords.
    add_json(parser)


def copy(options: Namespace) -> int:
    """Copy the whole corpus to another database.

    Marks, watches, sources, first-seen times and indexes go with it. The corpus itself does not change.
    """
    from simlib.cli.console import progress_bars, write_json
    from simlib.text.printable import pluralise

    if options.surplus:
        raise simlib.SimlibError("give only the target's URL; SIMLIB_DATABASE_URL or SIMLIB_HOME names the source")
    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        copied = corpus.copy(options.url, progress)
    if options.json:
        write_json({"copied": copied})
    else:
        print(f"Copied {pluralise(copied, 'document')}. To use the copy, set SIMLIB_DATABASE_URL to its URL.")
    return DONE
