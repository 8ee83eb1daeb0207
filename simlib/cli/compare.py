"""Report what A shares with B alone; or, given only A, which of its documents share text with each other.

The corpus is not used, and nothing is stored.
"""

import os

import simlib
from simlib.cli.check_flags import add_check_flags, read_check_options
from simlib.cli.command import Context, Parser


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] A B\n       %(prog)s [options] FOLDER"
    parser.add_argument("a", metavar="A", help="the document to check; or alone, a folder or a file of rows")
    # With nargs="?", argparse would refuse `compare A --json B`.
    parser.add_argument("b", metavar="B", help="what it may have been copied from").required = False
    parser.add_json()
    add_check_flags(parser, has_corpus=False)
    parser.add_argument("--model", metavar="NAME", help="as --semantic, with this Hugging Face model or folder")
    parser.add_reading()


def run(context: Context) -> None:
    from simlib.cli.reports import check_destination, show_pairs, show_reports
    from simlib.comparison import compare_documents, compare_submissions
    from simlib.readers.inputs import read_arguments

    if context.model:
        context.semantic = context.model
    options = read_check_options(context)
    if context.a == context.b == "-":
        raise simlib.SimlibError("only one of A and B can be standard input")
    a = read_arguments([context.a], context.reading, context.progress)
    if context.b is not None:
        b = read_arguments([context.b], context.reading)
        show_reports(context, compare_documents(context.tell_problems(a), context.tell_problems(b), options))
        return
    if context.html:
        check_destination(context.html)
        # The last run's report, saved in the folder, quotes everyone and would be paired with them all.
        last_report = os.path.abspath(context.html)  # noqa: PTH100
        a = (item for item in a if item.id != last_report)
    show_pairs(context, compare_submissions(context.tell_problems(a), options, context.progress))
