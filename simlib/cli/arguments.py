"""Flags and exit statuses that several commands share."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from simlib.readers.options import ReadOptions

DONE, ABOVE_LIMIT, WRONG_CALL, INCOMPLETE = range(4)
PATHS_HELP = "files, folders, or - for standard input: .txt .md .html .docx .pdf, or rows in .jsonl .csv .tsv .parquet"
ENCODING_HELP = "such as gb18030 or big5 (default: detected)"

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(commands: Commands, command: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
    """Named for its function, whose docstring's first line is its help."""
    name, about = command.__name__.strip("_").replace("_", "-"), command.__doc__ or ""
    parser = commands.add_parser(name, help=about.partition("\n")[0], description=about)
    parser.set_defaults(command=command)
    return parser


def add_verbs(commands: Commands, name: str, about: str) -> Commands:
    """A command that is a group of others."""
    return commands.add_parser(name, help=about, description=about).add_subparsers(metavar="VERB", required=True)


def add_json(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="write one JSON object per line")


def add_html_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html-language", choices=("en", "zh"), default="en", help="of that report (default: en)")


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--collection", metavar="NAME", help="the collection that the documents belong to")
    group.add_argument("--encoding", help=ENCODING_HELP)
    group.add_argument("--input-format", metavar="SUFFIX", help="such as csv, for standard input or odd file names")
    group.add_argument("--date-order", choices=["dmy", "mdy"], help="how to read 01/02/2024")
    for column in ("text", "id", "title", "url", "published", "label", "author", "first_seen", "id_scope"):
        group.add_argument(f"--{column.replace('_', '-')}-column", metavar="NAME", help=f"(default: {column})")
    group.add_argument("--collection-column", metavar="NAME", help="take each row's collection from a column")


def reading(options: argparse.Namespace) -> "ReadOptions":
    from simlib.readers.options import ReadOptions

    given: dict[str, Any] = {name: getattr(options, name) for name in ReadOptions.__dataclass_fields__}
    return ReadOptions(**given)


def share(text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share; write 0.2 or 20%")
    return value
