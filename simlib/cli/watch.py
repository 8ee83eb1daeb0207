"""The commands that watch a collection for copies."""

from argparse import Namespace

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, add_json, add_verbs


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "watch", "Be told when a collection's documents are copied.")
    parser = add_command(verbs, add)
    parser.add_argument("collection", metavar="COLLECTION")
    parser.add_argument("--webhook", metavar="URL", help="where to POST each digest, as JSON")
    parser.add_argument("--no-webhook", dest="webhook", action="store_const", const="", help="stop sending them")
    parser.add_argument("--min-words", type=int, metavar="N", help="leave out smaller matches (default: 30)")
    add_json(add_command(verbs, list_))
    add_command(verbs, remove).add_argument("collection", metavar="COLLECTION")
    parser = add_command(verbs, digest)
    parser.add_argument("collection", nargs="?", metavar="COLLECTION", help="(default: each that is watched)")
    parser.add_argument("--last", type=int, default=1, metavar="N", help="how many digests (default: 1)")
    add_json(parser)


def add(options: Namespace) -> int:
    """Watch a collection, or change the settings that are given.

    Each daily run that finds other holders of its text makes a digest.
    """
    from simlib.crawl.source_table import planned_collections
    from simlib.matches.watches import watch
    from simlib.text.printable import one_line

    with simlib.Corpus.open() as corpus:
        planned = planned_collections(corpus.database)
        added = watch(corpus.database, options.collection, options.webhook, options.min_words, planned)
    print(one_line(f"Watching {added.collection}."))
    return DONE


def list_(options: Namespace) -> int:
    """Show the watched collections."""
    from simlib.cli.console import write_json
    from simlib.matches.watches import watches
    from simlib.text.printable import one_line

    with simlib.Corpus.open() as corpus:
        for each in watches(corpus.database):
            hook = f", sent to {each.webhook}" if each.webhook else ""
            line = one_line(f"{each.collection}: from {each.min_words} words{hook}")
            write_json(each) if options.json else print(line)
    return DONE


def remove(options: Namespace) -> int:
    """Stop watching a collection."""
    from simlib.matches.watches import unwatch

    with simlib.Corpus.open() as corpus:
        unwatch(corpus.database, options.collection)
    return DONE


def digest(options: Namespace) -> int:
    """Show the newest digests."""
    from simlib.cli.console import say, write_json
    from simlib.matches.watches import digests
    from simlib.report.match_lines import digest_lines

    with simlib.Corpus.open() as corpus:
        found = digests(corpus.database, options.collection, max(options.last, 0))
    for each in found:
        write_json(each) if options.json else print(*digest_lines(each), sep="\n")
    if not found:
        say("There is no digest yet: `simlib run` makes one when it finds copies of a watched collection.")
    return DONE
