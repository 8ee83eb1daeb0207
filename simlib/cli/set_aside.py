"""List the files, pages and documents that the daily job could not work on, and why."""

from simlib.cli.command import Context, Parser

add_arguments = Parser.add_json


def run(context: Context) -> None:
    for each in context.corpus.set_aside(limit=None):
        context.show(each, f"{each.since[:10]} {each.stage}: {each.name}: {each.reason}")
