"""The commands that show what simlib reads in a web page."""

from argparse import Namespace

from simlib.cli.arguments import DONE, INCOMPLETE, Commands, add_command, add_json


def add_commands(commands: Commands) -> None:
    about = "Take the text out of saved web pages."
    verbs = commands.add_parser("extract", help=about, description=about).add_subparsers(metavar="VERB", required=True)

    parser = add_command(verbs, article)
    parser.add_argument("paths", nargs="+", metavar="FILE", help="saved pages, folders, or - for standard input")
    parser.add_argument("--encoding", help="such as gb18030 or big5 (default: detected)")
    add_json(parser)


def article(options: Namespace) -> int:
    """Give each page's title, author, date and main text.

    Menus, adverts and comments are left out. Nothing is stored or fetched.
    """
    from simlib.cli.console import Problems, progress_bars, say, write_json
    from simlib.model import Problem
    from simlib.pipeline.articles import articles_in
    from simlib.report.printable import one_line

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
