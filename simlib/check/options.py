"""What the user can say about a check."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args

from simlib.check.results import COMMON_HOLDERS
from simlib.document import Id
from simlib.errors import SimlibError
from simlib.readers.options import ReadOptions

Excludable = Literal["quotations", "references", "boilerplate"]


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    """The first four leave text out of the score and its denominator. The next four narrow the sources."""

    exclude: Collection[Excludable] = ()
    templates: Sequence[str | os.PathLike[str]] = ()
    """Texts or files of set wording."""
    min_words: int = 0
    """Leave out shorter passages. Two Han characters count as a word."""
    exclude_sources: Collection[Id] = ()
    """Ids, URLs, or COLLECTION:ID where an id is ambiguous. What only these sources hold is left out."""
    before: str | date | None = None
    exclude_sites: Collection[str] = ()
    """Each with its subdomains."""
    exclude_own_site: bool = False
    category: str | None = None
    search_engine: bool = True
    """Ask the corpus's search engine, if it has one, for further candidates."""
    semantic: bool | str | None = None
    """Whether to search by embeddings too. None is as your corpus has it; `compare` also takes True or a model."""
    newest: int | None = None
    """The number of the last stored document that may be a source, so that a check can be repeated as it was."""
    embed_first: bool = True
    """Embed the stored documents that wait for it. If not, the report says how many were not searched that way."""
    common_holders: int = COMMON_HOLDERS
    """How many different texts make a passage common wording."""
    source_texts: bool = False
    """Give each source's whole text, as the HTML report needs."""

    def __post_init__(self) -> None:
        for name in ("exclude", "templates", "exclude_sources", "exclude_sites"):
            if isinstance(getattr(self, name), str | os.PathLike):
                raise SimlibError(f"{name} takes a list")
        if unknown := set(self.exclude) - set(get_args(Excludable)):
            raise SimlibError(f"can't exclude {unknown.pop()!r}; choose among {', '.join(get_args(Excludable))}")
        if self.min_words < 0:
            raise SimlibError("the least number of words can't be negative")

    def require_no_corpus(self) -> None:
        """Raise SimlibError if an option is set that only narrows a corpus's sources."""
        for name in ("before", "exclude_sites", "exclude_own_site", "category", "newest"):
            if getattr(self, name):
                raise SimlibError(f"{name} narrows the sources in a corpus, and a comparison has none; use check")


def parted(options: dict[str, Any]) -> tuple[ReadOptions, CheckOptions]:
    """A Python caller's keywords, which are of both kinds."""
    reading = {name: options.pop(name) for name in list(options) if name in ReadOptions.__dataclass_fields__}
    return ReadOptions(**reading), CheckOptions(**options)
