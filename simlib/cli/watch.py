"""Be told when a collection's documents are copied."""

from simlib.cli.command import Context, Parser


def add_arguments(group: Parser) -> None:
    parser = group.add_verb(add)
    parser.add_argument("collection", metavar="COLLECTION")
    parser.add_argument("--webhook", metavar="URL", help="where to POST each digest, as JSON")
    parser.add_argument("--no-webhook", dest="webhook", action="store_const", const="", help="stop sending them")
    parser.add_argument("--min-words", type=int, metavar="N", help="leave out smaller matches (default: 30)")
    group.add_verb(list_).add_json()
    group.add_verb(remove).add_argument("collection", metavar="COLLECTION")
    parser = group.add_verb(digest)
    parser.add_argument("collection", nargs="?", metavar="COLLECTION", help="(default: each that is watched)")
    parser.add_argument("--last", type=int, default=1, metavar="N", help="how many digests (default: 1)")
    parser.add_json()


def add(context: Context) -> None:
    """Watch a collection, or change the settings that are given.

    Each daily run that finds other holders of its text makes a digest.
    """
    from simlib.crawl.source_table import list_planned_collections
    from simlib.matches.watches import watch

    database = context.corpus.database
    added = watch(database, context.collection, context.webhook, context.min_words, list_planned_collections(database))
    context.print(f"Watching {added.collection}.")


def list_(context: Context) -> None:
    """Show the watched collections."""
    from simlib.matches.watches import list_watches

    for each in list_watches(context.corpus.database):
        webhook = f", sent to {each.webhook}" if each.webhook else ""
        context.show(each, f"{each.collection}: from {each.min_words} words{webhook}")


def remove(context: Context) -> None:
    """Stop watching a collection."""
    from simlib.matches.watches import unwatch

    unwatch(context.corpus.database, context.collection)


def digest(context: Context) -> None:
    """Show the newest digests."""
    from simlib.matches.digests import list_digests
    from simlib.report.match_lines import digest_lines

    digests = list_digests(context.corpus.database, context.collection, max(context.last, 0))
    if not context.show_each(digests, digest_lines):
        context.say("There is no digest yet: `simlib run` makes one when it finds copies of a watched collection.")
