"""Which stored documents may count as a draft's source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from os.path import isabs

from simlib.model import DEFAULT, FILES, Document, Progress, SimlibError, Stored, moment_of
from simlib.pipeline.options import CheckOptions
from simlib.read.dates import parse_date
from simlib.read.inputs import STDIN
from simlib.read.rows import text_id
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.documents import name_key, site_of

_NO_LIMIT = 1 << 62


@dataclass
class Eligibility:
    """A document is not its own source, and the user may narrow the sources by date, site and category."""

    before: int
    sites: frozenset[str]
    own_site: bool
    category: str | None
    newest: int
    _by_site: list[tuple[str | None, int]] | None = field(default=None, repr=False)
    _counts: dict[str | None, int] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, options: CheckOptions, database: Database, progress: Progress) -> "Eligibility":
        before = _NO_LIMIT if options.before is None else moment_given(options.before, "--before")
        sites, category = frozenset(filter(None, map(site_of, options.exclude_sites))), options.category
        if category is not None:
            from simlib.pipeline.categories import known_category

            category = known_category(database, category, progress)
        newest = _NO_LIMIT if options.newest is None else options.newest
        return cls(before, sites, options.exclude_own_site, category, newest)

    @property
    def narrows(self) -> bool:
        return self.before != _NO_LIMIT or bool(self.sites) or self.own_site or self.category is not None

    def admits(self, source: Stored) -> bool:
        """Whether it may be the source of any draft."""
        return self._fits(source) and (not self.sites or self._allows_site(None, site_of(source.url)))

    def allows(self, draft: Document, source: Stored) -> bool:
        if source.number > self.newest:
            return False
        return not _is_itself(draft, source) and (not self.narrows or self._in_scope(draft, source))

    def counts(self, database: Database, drafts: Sequence[Document]) -> list[int]:
        """How many stored documents each draft is checked against."""
        collections = documents.collections(database)
        keys = [[name_key(name, draft.id) for name in _homes(draft, collections)] for draft in drafts]
        versions = documents.versions_of(database, [key for own in keys for key in own])
        stored = documents.stored(database, [version.number for own in versions.values() for version in own])
        total = sum(collections.values())
        return [
            (self._count_in_scope(database, draft) if self.narrows else total)
            - sum(self._in_scope(draft, stored[version.number]) for key in own for version in versions[key])
            for draft, own in zip(drafts, keys, strict=True)
        ]

    def _in_scope(self, draft: Document, source: Stored) -> bool:
        return self._fits(source) and self._allows_site(self._site_of(draft), site_of(source.url))

    def _fits(self, source: Stored) -> bool:
        return source.number <= self.newest and source.moment < self.before and self.category in (None, source.category)

    def _site_of(self, draft: Document) -> str | None:
        return site_of(draft.url) if self.own_site else None

    def _allows_site(self, own: str | None, site: str | None) -> bool:
        return not site or not any(f".{site}".endswith(f".{other}") for other in (*self.sites, own) if other)

    def _count_in_scope(self, database: Database, draft: Document) -> int:
        if self._by_site is None:  # It reads every row, so once a run.
            query = "count_by_site" if self.category is None else "count_by_site_in_category"
            self._by_site = database.run(query, before=self.before, category=self.category)
        if (own := self._site_of(draft)) not in self._counts:
            self._counts[own] = sum(count for site, count in self._by_site if self._allows_site(own, site))
        return self._counts[own]


def moment_given(given: str | date, flag: str) -> int:
    try:
        return moment_of(parse_date(given))
    except ValueError as error:
        raise SimlibError(f"{flag}: {error}; write it as 2024-03-31") from None


def _is_addressed(draft: Document) -> bool:
    """A file or a web page is itself, in whatever collection it was stored."""
    is_file = draft.collection == FILES and isinstance(draft.id, str) and isabs(draft.id)  # noqa: PTH117
    return is_file or draft.id == draft.url == draft.file


def _is_nameless(draft: Document) -> bool:
    """A bare text, or a row from a pipe, has no name of the user's choosing: a stored twin is another document."""
    return draft.collection == DEFAULT and (draft.file == STDIN or draft.id == text_id(draft.text))


def _homes(draft: Document, collections: Iterable[str]) -> Iterable[str]:
    """The collections in which a document with the draft's id is the draft itself."""
    return collections if _is_addressed(draft) else [] if _is_nameless(draft) else [draft.collection]


def _is_itself(draft: Document, source: Stored) -> bool:
    if source.url and draft.url and draft.id == draft.url == draft.file:
        from simlib.crawl.scope import may_be_one_page

        if may_be_one_page(draft.url, source.url.partition("#")[0]):  # under another spelling, or one of its records
            return True
    return str(source.id) == str(draft.id) and source.collection in _homes(draft, [source.collection])
