"""The commands that show what simlib reads in a web page."""

import sys
from argparse import Namespace
from pathlib import Path

from simlib.cli.arguments import DONE, ENCODING_HELP, INCOMPLETE, Commands, add_command, add_json, add_verbs


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "extract", "Take the text out of saved web pages.")

    parser = add_command(verbs, article)
    parser.add_argument("paths", nargs="+", metavar="FILE", help="saved pages, folders, or - for standard input")
    parser.add_argument("--encoding", help=ENCODING_HELP)
    add_json(parser)

    parser = add_command(verbs, records)
    parser.add_argument("paths", nargs="+", metavar="FILE", help="saved pages, folders, URLs, or - for standard input")
    parser.add_argument("--encoding", help=ENCODING_HELP)
    parser.add_argument("--render", action="store_true", help="run each page's scripts and measure it in Chromium")
    output = parser.add_mutually_exclusive_group()
    add_json(output)
    output.add_argument("--csv", action="store_true", help="write CSV, one row a record")
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write the pages with their records outlined")


def article(options: Namespace) -> int:
    """Give each page's title, author, date and main text.

    Menus, adverts and comments are left out. Nothing is stored or fetched.
    """
    from simlib.cli.console import Problems, progress_bars, say, write_json
    from simlib.document import Problem
    from simlib.readers.articles import articles_in
    from simlib.text.printable import one_line

    problems, seen = Problems(), False
    with progress_bars(streaming=True) as progress:
        for item in articles_in(options.paths, options.encoding, progress):
            if isinstance(item, Problem):
                problems.tell(item)
                continue
            if not item.text:
                say(f"{item.file}: has no text; if scripts fill it in, save it from a browser once it has loaded")
            fields = {name: getattr(item, name) for name in ("file", "title", "text", "author", "published")}
            if options.json:
                write_json(fields)
            else:
                heads = [f"{name.title()}: {value}" for name, value in fields.items() if value and name != "text"]
                print(*map(one_line, [*[""] * seen, *heads, "", *item.text.split("\n")]), sep="\n")
            seen = True
    if not seen and not problems.count:
        say("There was no page to read.")
    return INCOMPLETE if problems.count or not seen else DONE


def records(options: Namespace) -> int:
    """Give each page's comments, reviews or forum posts.

    Each has its title, text, author, date and rating. Nothing is stored.
    """
    from simlib.cli.console import Problems, progress_bars, say, write_json
    from simlib.document import Problem
    from simlib.readers.records import records_in
    from simlib.report import records as report

    if options.html:
        from simlib.cli.presenting import check_destination

        check_destination(options.html)
    problems, count, outlined = Problems(), 0, []
    with progress_bars(streaming=True) as progress:
        pages = records_in(options.paths, options.encoding, progress, options.render, bool(options.html))
        if options.csv:
            sys.stdout.buffer.write(report.csv_head())
        for page in pages:
            if isinstance(page, Problem):
                problems.tell(page)
                continue
            if options.json:
                write_json({"file": page.file, "records": page.records})
            elif options.csv:
                sys.stdout.buffer.write(report.csv_rows(page))
            else:
                print(*[""] * bool(count), *report.lines_of(page), sep="\n")
            count += 1
            outlined += [page] * bool(options.html)
    if outlined:
        from simlib.report.records_page import render

        options.html.write_text(render(outlined), "utf-8")
        say(f"The outlined pages are in {options.html}")
    if not count and not problems.count:
        say("There was no page to read.")
    return INCOMPLETE if problems.count or not count else DONE
