"""What every command is given: a `Parser` to declare its flags, and a `Context` to run in."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import simlib
from simlib.cli.console import ProgressBars, say, write_json
from simlib.cli.exit_status import DONE, INCOMPLETE
from simlib.text.printable import one_line

if TYPE_CHECKING:
    from simlib.readers.options import ReadOptions

Item = TypeVar("Item")
PATHS_HELP = "files, folders, or - for standard input: {documents}, or rows in {rows}"
ENCODING_HELP = "such as gb18030 or big5 (default: detected)"
JSON_FLAG: dict[str, Any] = {"action": "store_true", "help": "write one JSON object per line"}


class Parser(ArgumentParser):
    """The parser of one command."""

    @cached_property
    def _verbs(self) -> "_SubParsersAction[Parser]":
        return self.add_subparsers(metavar="VERB", required=True)

    def add_verb(self, run: Callable[..., None]) -> "Parser":
        """Add a subcommand that has the function's name, with its docstring as the help."""
        about = run.__doc__ or ""
        parser = self._verbs.add_parser(run.__name__.strip("_"), help=about.partition("\n")[0], description=about)
        parser.set_defaults(run=run)
        return parser

    def add_switch(self, flag: str, about: str) -> None:
        self.add_argument(flag, action="store_true", help=about)

    def add_json(self) -> None:
        self.add_argument("--json", **JSON_FLAG)

    def add_html(self, about: str) -> None:
        """Add the flags that ask for an HTML report."""
        self.add_argument("--html", type=Path, metavar="OUT", help=about)
        self.add_argument("--html-language", choices=("en", "zh"), default="en", help="of that report (default: en)")

    def add_input(self, about: str = PATHS_HELP, nargs: str = "+") -> None:
        """Add the paths to read, `--json`, and the flags that say how to read them. `about` may ask for the formats."""
        from simlib.readers.formats import FORMATS, ROW_FORMATS

        documents = " ".join(f".{name}" for name in FORMATS if name not in ROW_FORMATS)
        rows = " ".join(f".{name}" for name in ROW_FORMATS)
        self.add_argument("paths", nargs=nargs, metavar="PATH", help=about.format(documents=documents, rows=rows))
        self.add_json()
        self.add_reading()

    def add_reading(self) -> None:
        """Add a flag for each field of `ReadOptions`."""
        from simlib.readers.options import DateOrder, ReadOptions

        details: dict[str, dict[str, Any]] = {
            "collection": {"metavar": "NAME", "help": "the collection that the documents belong to"},
            "encoding": {"help": ENCODING_HELP},
            "input_format": {"metavar": "SUFFIX", "help": "such as csv, for standard input or odd file names"},
            "collection_column": {"help": "take each row's collection from a column"},
            "date_order": {"choices": get_args(DateOrder), "help": "how to read 01/02/2024"},
        }
        group = self.add_argument_group("reading")
        for name in ReadOptions.__dataclass_fields__:
            column = name.removesuffix("_column")
            usual: dict[str, Any] = {"metavar": "NAME", "help": f"(default: {column})"} if column != name else {}
            group.add_argument(to_flag(name), **usual | details.get(name, {}))


class Context(Namespace):
    """One run of a command. Its flags are attributes, and `resources` is closed when the command ends."""

    json = False  # for the commands that have no such flag
    say = staticmethod(say)

    def __init__(self, flags: Namespace) -> None:
        super().__init__(**vars(flags))
        self.exit_status, self.progress, self.resources = DONE, ProgressBars(), ExitStack()
        self.resources.callback(self.progress.stop)

    @cached_property
    def corpus(self) -> "simlib.Corpus":
        """The user's corpus, which is opened on first use."""
        return self.resources.enter_context(simlib.Corpus.open())

    @cached_property
    def reading(self) -> "ReadOptions":
        from simlib.readers.options import ReadOptions

        return ReadOptions(**self.pick(*ReadOptions.__dataclass_fields__))

    def pick(self, *names: str) -> dict[str, Any]:
        """Return those of the named attributes that have a value, as keyword arguments."""
        return {name: value for name in names if (value := getattr(self, name, None)) is not None}

    def read(self) -> Iterator["simlib.Document | simlib.Problem"]:
        """Read the command's paths. One that does not exist is refused at once, before any work is done."""
        from simlib.readers.paths import read

        return read(self.paths, self.reading, self.progress)

    def set_status(self, status: int, when: object) -> None:
        """Set the exit status if the condition holds. INCOMPLETE gives way to any other failure."""
        if when and self.exit_status in (DONE, INCOMPLETE):
            self.exit_status = status

    def warn(self, message: str) -> None:
        """Say why the work is incomplete, which the exit status then tells too."""
        say(message)
        self.set_status(INCOMPLETE, True)

    def on_problem(self, problem: "simlib.Problem") -> None:
        """Name a problem with the input. If something went unread, the work is incomplete."""
        say(problem)
        self.set_status(INCOMPLETE, problem.unread)

    def tell_problems(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items, and call `on_problem` for each that is a problem."""
        from simlib.document import Problem

        for item in items:
            if isinstance(item, Problem):
                self.on_problem(item)
            yield item

    def write(self, result: object, lines: Iterable[str] = ()) -> None:
        """Write a result while the work goes on: as JSON with `--json`, and otherwise as lines that are made safe."""
        self.progress.stop_for_streaming()
        write_json(result) if self.json else print(*map(one_line, lines), sep="\n")

    def show(self, result: object, *lines: str) -> None:
        """Remove the progress bars, and write a result of work that is done."""
        self.progress.stop()
        self.write(result, lines)

    def print(self, *lines: str) -> None:
        """Show lines for a command that has no `--json`."""
        self.show(None, *lines)

    def show_each(self, results: Iterable[Item], to_lines: Callable[[Item], Iterable[str]]) -> int:
        """Write each result as it comes, and return how many there were."""
        count = 0
        for result in results:
            count += 1
            self.write(result, () if self.json else to_lines(result))
        return count


def to_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_share(text: str) -> float:
    """Return a share from 0 to 1, which may be written as 0.2 or as 20%."""
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise ArgumentTypeError(f"{text!r} is not a share; write 0.2 or 20%")
    return value
