"""The command that finds stored documents on the same subject."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

import simlib
from simlib.cli.arguments import DONE, INCOMPLETE, PATHS_HELP, Commands, add_command, add_json, add_reading, reading

if TYPE_CHECKING:
    from simlib.related.results import Related


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, related)
    parser.add_argument("paths", nargs="+", metavar="PATH", help=f"URLs, {PATHS_HELP}")
    add_json(parser)
    about = "only articles and paragraphs with the same first N keywords, from 1 (loose) to 14 (strict)"
    parser.add_argument("--level", type=int, metavar="N", help=about)
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many to give (default: 10)")
    parser.add_argument("--category", metavar="NAME", help="only stored documents of this category")
    about = "your own Chinese words, one a line; the corpus remembers them, and an empty file forgets them"
    parser.add_argument("--dictionary", type=Path, metavar="FILE", help=about)
    add_reading(parser)


def related(options: argparse.Namespace) -> int:
    """Find the stored articles and paragraphs on the same subject.

    It first indexes the keywords of the documents that are new to it.
    """
    from simlib.cli.console import Problems, progress_bars, say, write_json
    from simlib.readers.inputs import read_arguments

    problems, count, incomplete = Problems(), 0, False
    choices = {name: getattr(options, name) for name in ("level", "limit", "category", "dictionary")}
    with progress_bars(streaming=options.json) as progress:
        items = problems.watch(read_arguments(options.paths, reading(options), progress))
        with simlib.Corpus.open() as corpus:
            for answer in corpus.related_all(items, progress=progress, **choices):
                count, incomplete = count + 1, incomplete or answer.status != "checked"
                if options.json:
                    write_json(answer)
                else:
                    progress.stop()
                    _show(answer, options)
    if not count:
        say("There was no document to look up.")
    return INCOMPLETE if incomplete or problems.count or not count else DONE


def _show(answer: "Related", options: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments

    from simlib.report.related import segments

    Console().print(Segments([*segments(answer, options.level, options.category), Segment.line()]), soft_wrap=True)
