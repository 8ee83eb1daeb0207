"""Find the stored articles and paragraphs on the same subject.

It first indexes the keywords of the documents that are new to it.
"""

from pathlib import Path

from simlib.cli.command import PATHS_HELP, Context, Parser
from simlib.cli.exit_status import INCOMPLETE


def add_arguments(parser: Parser) -> None:
    about = "only articles and paragraphs with the same first N keywords, from 1 (loose) to 14 (strict)"
    parser.add_argument("--level", type=int, metavar="N", help=about)
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many to give (default: 10)")
    parser.add_argument("--category", metavar="NAME", help="only stored documents of this category")
    about = "your own Chinese words, one a line; the corpus remembers them, and an empty file forgets them"
    parser.add_argument("--dictionary", type=Path, metavar="FILE", help=about)
    parser.add_input(f"URLs, {PATHS_HELP}")


def run(context: Context) -> None:
    from simlib.readers.inputs import read_arguments

    items = context.tell_problems(read_arguments(context.paths, context.reading, context.progress))
    options, answer = context.pick("level", "limit", "category", "dictionary", "progress"), None
    for answer in context.corpus.related_all(items, **options):
        context.set_status(INCOMPLETE, answer.status != "checked")
        if context.json:
            context.write(answer)
        else:
            from simlib.report import related, screen

            context.progress.stop()
            screen.print_segments([*related.segments(answer, context.level, context.category), *screen.line("")])
    if answer is None:
        context.warn("There was no document to look up.")
