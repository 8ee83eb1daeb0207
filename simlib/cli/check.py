"""Report what each document shares with the corpus.

Nothing is stored.
"""

import simlib
from simlib.cli.check_flags import add_check_flags, read_check_options
from simlib.cli.command import PATHS_HELP, Context, Parser


def add_arguments(parser: Parser) -> None:
    add_check_flags(parser, has_corpus=True)
    parser.add_input(f"URLs, {PATHS_HELP}", nargs="*")


def run(context: Context) -> None:
    from simlib.cli.reports import show_reports
    from simlib.readers.inputs import read_arguments

    sites = getattr(context, "exclude_sites", [])
    if not context.paths and sites and sites[-1]:  # In `check --exclude-site draft.html` the flag has no value.
        context.paths, sites[-1] = sites[-1:], ""
    if not context.paths:
        raise simlib.SimlibError("name the files, folders or URLs to check")
    if "" in sites:
        context.exclude_own_site = True
    options = read_check_options(context)
    items = context.tell_problems(read_arguments(context.paths, context.reading, context.progress))
    show_reports(context, context.corpus.check_all(items, progress=context.progress, **vars(options)))
