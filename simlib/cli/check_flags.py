"""The flags that `check` and `compare` share, which are made from the fields of `CheckOptions`."""

from argparse import SUPPRESS, BooleanOptionalAction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simlib.cli.command import Context, Parser, parse_share, to_flag

if TYPE_CHECKING:
    from simlib.check.options import CheckOptions

_BY_KIND: dict[str, dict[str, Any]] = {
    "switch": {"action": BooleanOptionalAction},
    "number": {"type": int, "metavar": "N"},
    "text": {"metavar": "NAME"},
    "date": {"metavar": "DATE"},
    "names": {"action": "append", "metavar": "NAME"},
    "documents": {"action": "append", "type": Path, "metavar": "PATH"},
}
_CHOICE_HELP = {
    "quotations": "Text in quotation marks.",
    "references": "The entries under a heading such as References or 参考文献.",
    "boilerplate": "Passages that many different documents hold.",
}


def add_check_flags(parser: Parser, has_corpus: bool) -> None:
    """Add the flags for the report, and one for each option or choice. Those not given keep `CheckOptions`' default."""
    from simlib.check.options import offered

    parser.add_html("also write a self-contained HTML report")
    about = "exit with 1 if a score is above X (0 to 1)"
    parser.add_argument("--fail-above", type=parse_share, metavar="X", help=about)
    checking = parser.add_argument_group("checking", argument_default=SUPPRESS)
    narrowing = parser.add_argument_group("narrowing the sources", argument_default=SUPPRESS)
    for name, option in offered().items():
        add = (narrowing if option.narrows_corpus else checking).add_argument
        flag, about = option.flag or to_flag(name), f"{option.label}. {option.description}".replace("%", "%%")
        if (option.narrows_corpus or option.needs_corpus) and not has_corpus:
            continue
        if option.kind == "choices":
            for choice in option.choices:
                about = f"{option.label}. {_CHOICE_HELP.get(choice, '')}".replace("%", "%%")
                add(f"{flag}-{choice}", dest=name, action="append_const", const=choice, help=about)
        elif name == "exclude_sites":  # Without a value it is short for --exclude-own-site.
            about += " With no SITE, the site of the document's own URL."
            add(flag, dest=name, action="append", nargs="?", const="", metavar="SITE", help=about)
        else:
            add(flag, dest=name, help=about, **_BY_KIND[option.kind])


def read_check_options(context: Context) -> "CheckOptions":
    from simlib.check.options import CheckOptions, offered

    return CheckOptions(source_texts=context.html is not None, **context.pick(*offered()))
