"""A check's options. The command line, the REST API, the web form and the DAG are all made from this one struct."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_type_hints

from simlib.align.kinds import COMMON_HOLDERS
from simlib.document import Id
from simlib.errors import SimlibError
from simlib.readers.keywords import ReadKeywords
from simlib.readers.options import ReadOptions

Excludable = Literal["quotations", "references", "boilerplate"]


class Option(NamedTuple):
    """How the interfaces offer a field of `CheckOptions`."""

    kind: Literal["switch", "number", "text", "date", "names", "documents", "choices"]
    """The last three take lists. `documents` are paths on the command line, and texts elsewhere."""
    label: str
    description: str
    flag: str = ""
    """Its flag, where that is not the field's name with dashes."""
    choices: tuple[str, ...] = ()
    narrows_corpus: bool = False
    """Whether it chooses among a corpus's documents, so that a comparison refuses it."""
    needs_corpus: bool = False
    """Whether it does nothing without a corpus, so that `simlib compare` has no flag for it."""


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    """Fields with an `Option` are offered by every interface. The others are for programs."""

    exclude: Annotated[
        Collection[Excludable],
        Option("choices", "Leave out of the score", "Kinds of text that do not count.", choices=get_args(Excludable)),
    ] = ()
    templates: Annotated[
        Sequence[str | os.PathLike[str]],
        Option("documents", "Template", "Set wording that does not count, such as a question.", "--template"),
    ] = ()
    min_words: Annotated[
        int, Option("number", "Shortest passage", "Leave out passages of fewer words. Two Han characters are a word.")
    ] = 0
    exclude_sources: Annotated[
        Collection[Id],
        Option("names", "Leave out sources", "By id, URL or COLLECTION:ID.", "--exclude-source"),
    ] = ()
    before: Annotated[
        str | date | None,
        Option("date", "Sources before", "Only those published, or else first seen, earlier.", narrows_corpus=True),
    ] = None
    exclude_sites: Annotated[
        Collection[str],
        Option("names", "Leave out sites", "Each with its subdomains.", "--exclude-site", narrows_corpus=True),
    ] = ()
    exclude_own_site: Annotated[
        bool, Option("switch", "Other sites only", "No sources from the document's own site.", narrows_corpus=True)
    ] = False
    category: Annotated[
        str | None, Option("text", "Category", "Only sources that the classifier gives it.", narrows_corpus=True)
    ] = None
    search_engine: Annotated[
        bool,
        Option(
            "switch",
            "Use the search engine",
            "Ask it for further candidates, if the corpus has one.",
            needs_corpus=True,
        ),
    ] = True
    semantic: Annotated[
        bool | str | None,
        Option("switch", "Look for translations", "And for deep rewording. By default, as the corpus is set up."),
    ] = None
    """A comparison also takes a model's name."""
    source_texts: bool = False
    """Give each source's whole text, from which an HTML report takes its context."""
    newest: int | None = None
    """The number of the last stored document that may be a source, so that a check can be repeated as it was."""
    embed_first: bool = True
    """Embed the stored documents that wait for it. If not, the report says how many were not searched that way."""
    common_holders: int = COMMON_HOLDERS
    """How many different texts make a passage common wording."""

    def __post_init__(self) -> None:
        for name, option in offered().items():
            if option.kind in ("names", "documents", "choices") and isinstance(getattr(self, name), str | os.PathLike):
                raise SimlibError(f"{name} takes a list")
        if unknown := set(self.exclude) - set(get_args(Excludable)):
            raise SimlibError(f"can't exclude {unknown.pop()!r}; choose among {', '.join(get_args(Excludable))}")
        if self.min_words < 0:
            raise SimlibError("the least number of words can't be negative")

    def require_no_corpus(self) -> None:
        """Raise SimlibError if an option is set that only narrows a corpus's sources."""
        for name, option in offered().items():
            if option.narrows_corpus and getattr(self, name):
                raise SimlibError(f"{name} narrows the sources in a corpus, and a comparison has none; use check")


class CheckKeywords(ReadKeywords, total=False):
    """The fields of `CheckOptions` as keyword arguments of the public calls. A test holds the two together."""

    exclude: Collection[Excludable]
    templates: Sequence[str | os.PathLike[str]]
    min_words: int
    exclude_sources: Collection[Id]
    before: str | date | None
    exclude_sites: Collection[str]
    exclude_own_site: bool
    category: str | None
    search_engine: bool
    semantic: bool | str | None
    source_texts: bool
    newest: int | None
    embed_first: bool
    common_holders: int


@cache
def offered() -> dict[str, Option]:
    """Return the options that every interface offers, by field. A field's default is `CheckOptions`' own."""
    hints = get_type_hints(CheckOptions, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}


def split_options(options: Mapping[str, Any]) -> tuple[ReadOptions, CheckOptions]:
    """Return a Python caller's keywords as the options for reading and those for checking."""
    checking = dict(options)
    reading = {name: checking.pop(name) for name in options if name in ReadOptions.__dataclass_fields__}
    return ReadOptions(**reading), CheckOptions(**checking)
