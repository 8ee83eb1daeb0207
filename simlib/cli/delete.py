"""Remove documents, with all their versions."""

from simlib.cli.command import Context, Parser
from simlib.text.printable import pluralise


def add_arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="an id, or the path of a file that was ingested")
    parser.add_argument("--collection", metavar="NAME", help="where the ids are; with no ids, all of it")
    parser.add_argument("--id-scope", metavar="FILE", help="which file's rows, where several files have the ids")
    parser.add_json()


def run(context: Context) -> None:
    count = context.corpus.delete(*context.ids, **context.pick("collection", "id_scope", "progress"))
    context.show({"deleted": count}, f"Deleted {pluralise(count, 'document')}.")
