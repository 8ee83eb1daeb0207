"""Take the text out of saved web pages."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import simlib
from simlib.cli.command import ENCODING_HELP, JSON_FLAG, Context, Item, Parser
from simlib.cli.exit_status import DONE


def add_arguments(group: Parser) -> None:
    parser = group.add_verb(article)
    parser.add_argument("paths", nargs="+", metavar="FILE", help="saved pages, folders, or - for standard input")
    parser.add_argument("--encoding", help=ENCODING_HELP)
    parser.add_json()

    parser = group.add_verb(records)
    parser.add_argument("paths", nargs="+", metavar="FILE", help="saved pages, folders, URLs, or - for standard input")
    parser.add_argument("--encoding", help=ENCODING_HELP)
    parser.add_switch("--render", "run each page's scripts and measure it in Chromium")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", **JSON_FLAG)
    output.add_argument("--csv", action="store_true", help="write CSV, one row a record")
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write the pages with their records outlined")


def article(context: Context) -> None:
    """Give each page's title, author, date and main text.

    Menus, adverts and comments are left out. Nothing is stored or fetched.
    """
    from simlib.readers.articles import read_articles

    for gap, page in _skip_problems(context, read_articles(context.paths, context.encoding, context.progress)):
        if not page.text:
            context.say(f"{page.file}: has no text; if scripts fill it in, save it from a browser once it has loaded")
        fields = {name: getattr(page, name) for name in ("file", "title", "text", "author", "published")}
        heads = [f"{name.title()}: {value}" for name, value in fields.items() if value and name != "text"]
        context.write(fields, [*gap, *heads, "", *page.text.split("\n")])


def records(context: Context) -> None:
    """Give each page's comments, reviews or forum posts.

    Each has its title, text, author, date and rating. Nothing is stored.
    """
    from simlib.readers.records import read_records
    from simlib.report import records as report

    if context.html:
        from simlib.cli.reports import check_destination

        check_destination(context.html)
    pages = read_records(context.paths, context.encoding, context.progress, context.render, bool(context.html))
    outlined = []
    context.progress.stop_for_streaming()
    if context.csv:
        sys.stdout.buffer.write(report.csv_header())
    for gap, page in _skip_problems(context, pages):
        if context.csv:
            sys.stdout.buffer.write(report.csv_rows(page))
        else:
            context.write({"file": page.file, "records": page.records}, chain(gap, report.record_lines(page)))
        if context.html:
            outlined.append(page)
    if outlined:
        context.html.write_text(report.render_outlined(outlined), "utf-8")
        context.say(f"The outlined pages are in {context.html}")


def _skip_problems(context: Context, pages: Iterable["Item | simlib.Problem"]) -> Iterator[tuple[list[str], Item]]:
    """Yield each page that could be read, after the blank lines that part it from the one before."""
    gap: list[str] = []
    for page in context.tell_problems(pages):
        if not isinstance(page, simlib.Problem):
            yield gap, page
            gap = [""]
    if not gap and context.exit_status == DONE:
        context.warn("There was no page to read.")
