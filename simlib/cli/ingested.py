"""What the commands that add to the corpus share: their flags, and telling what was added."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from simlib.cli.arguments import DONE, INCOMPLETE, PATHS_HELP, add_json, add_reading

if TYPE_CHECKING:
    from simlib.ingest.results import IngestResult


def add_ingesting(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=PATHS_HELP)
    add_storing(parser)
    add_reading(parser)


def add_storing(parser: ArgumentParser) -> None:
    parser.add_argument("--replace", action="store_true", help="drop the older versions of the ids that are read")
    add_json(parser)


def show_ingested(done: "IngestResult", options: Namespace) -> int:
    """Return the exit status."""
    from simlib.cli.console import write_json
    from simlib.text.printable import pluralise

    if options.json:
        write_json({name: getattr(done, name) for name in done.__struct_fields__ if name != "problems"})
    else:
        kept = "" if options.replace else " (the older ones stay; --replace drops them)"
        others = [
            (done.new_versions, f"{pluralise(done.new_versions, 'new version')}{kept}"),
            (done.updated, f"{done.updated:,} updated"),
            (done.replaced, f"{pluralise(done.replaced, 'older version')} dropped"),
            (done.unchanged, f"{done.unchanged:,} unchanged"),
            (done.unread, f"{done.unread:,} not read in full"),
        ]
        print(
            "; ".join([f"Added {pluralise(done.added, 'document')}", *(text for count, text in others if count)]) + "."
        )
    return INCOMPLETE if done.unread else DONE
