"""The commands that keep the corpus: ingest, delete, split, status, export."""

from argparse import Namespace

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, add_json, reading
from simlib.cli.ingested import add_ingesting, show_ingested


def add_commands(commands: Commands) -> None:
    add_ingesting(add_command(commands, ingest))

    for parser in (add_command(commands, delete), add_command(commands, split)):
        parser.add_argument("ids", nargs="*", metavar="ID", help="an id, or the path of a file that was ingested")
        parser.add_argument("--collection", metavar="NAME", help="where the ids are; with no ids, all of it")
        parser.add_argument("--id-scope", metavar="FILE", help="which file's rows, where several files have the ids")
        add_json(parser)

    add_json(add_command(commands, status))

    parser = add_command(commands, export)
    parser.add_argument("--collection", metavar="NAME", help="only this collection")
    add_json(parser)


def ingest(options: Namespace) -> int:
    """Add documents to the corpus.

    Running it again changes nothing. A known id with another text becomes a further version, and new details of a known
    text are stored.
    """
    from simlib.cli.console import progress_bars, say
    from simlib.readers.paths import read

    with progress_bars() as progress:
        items = read(options.paths, reading(options), progress)
        with simlib.Corpus.open() as corpus:
            done = corpus.ingest(items, replace=options.replace, on_problem=say, progress=progress)
    return show_ingested(done, options)


def delete(options: Namespace) -> int:
    """Remove documents, with all their versions."""
    from simlib.cli.console import progress_bars, write_json
    from simlib.text.printable import pluralise

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        deleted = corpus.delete(
            *options.ids, collection=options.collection, id_scope=options.id_scope, progress=progress
        )
    if options.json:
        write_json({"deleted": deleted})
    else:
        print(f"Deleted {pluralise(deleted, 'document')}.")
    return DONE


def split(options: Namespace) -> int:
    """Make separate documents of texts that were stored as versions of one.

    They keep their ids, dates and marks, and the next run matches them with one another.
    """
    from simlib.cli.console import write_json
    from simlib.text.printable import pluralise

    with simlib.Corpus.open() as corpus:
        count = corpus.split(*options.ids, collection=options.collection, id_scope=options.id_scope)
    write_json({"split": count}) if options.json else print(f"Split off {pluralise(count, 'older version')}.")
    return DONE


def status(options: Namespace) -> int:
    """Count what is stored and pending."""
    from simlib.cli.console import print_counts, write_json
    from simlib.text.printable import one_line, pluralise

    with simlib.Corpus.open() as corpus:
        state = corpus.status()
    if options.json:
        write_json(state)
        return DONE
    print(f"{pluralise(state.documents, 'document')}, {state.pending:,} pending, {state.size / 1e6:,.1f} MB")
    print(f"Database: {one_line(state.database)}")
    print(f"Index: {pluralise(state.postings, 'posting')} in {pluralise(state.segments, 'segment')}")
    tables = {"Collections": state.collections, "Categories": state.categories, "Waiting for": state.later_stages}
    for heading, counts in tables.items():
        if counts:
            print_counts(heading, counts)
    return DONE


def export(options: Namespace) -> int:
    """Write the corpus to standard output as JSON Lines.

    `simlib ingest FILE --collection-column collection` reads it back. `simlib copy` moves everything else too.
    """
    from simlib.cli.console import progress_bars, write_json

    with progress_bars(streaming=True) as progress, simlib.Corpus.open() as corpus:
        for row in corpus.export(options.collection, progress):
            write_json(row)
    return DONE
