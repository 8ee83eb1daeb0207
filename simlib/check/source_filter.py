"""Decides which stored documents may count as a draft's source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from simlib.check.options import CheckOptions
from simlib.document import Document, DocumentVersion
from simlib.errors import SimlibError
from simlib.identity import is_page, is_same_document, origin_file, site_name
from simlib.progress import Progress
from simlib.readers.dates import parse_date
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.documents import name_key
from simlib.timestamps import to_timestamp

_NO_LIMIT = 1 << 62


@dataclass
class SourceFilter:
    """Rules out a draft itself, and the dates, sites and categories that the user does not want as sources."""

    before: int
    sites: frozenset[str]
    own_site: bool
    category: str | None
    newest: int
    _by_site: list[tuple[str | None, int]] | None = field(default=None, repr=False)
    _counts: dict[str | None, int] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, options: CheckOptions, database: Database, progress: Progress) -> "SourceFilter":
        before = _NO_LIMIT if options.before is None else parse_timestamp(options.before, "--before")
        sites, category = frozenset(filter(None, map(site_name, options.exclude_sites))), options.category
        if category is not None:
            from simlib.classify.category_index import resolve_category

            category = resolve_category(database, category, progress)
        newest = _NO_LIMIT if options.newest is None else options.newest
        return cls(before, sites, options.exclude_own_site, category, newest)

    @property
    def narrows(self) -> bool:
        """Return whether the user has ruled out any date, site or category."""
        return self.before != _NO_LIMIT or bool(self.sites) or self.own_site or self.category is not None

    def admits(self, source: DocumentVersion) -> bool:
        """Return whether the document may be the source of any draft."""
        return self._fits(source) and (not self.sites or self._allows_site(None, site_name(source.url)))

    def allows(self, draft: Document, source: DocumentVersion) -> bool:
        """Return whether the document may be the source of this draft."""
        if source.number > self.newest:
            return False
        return not is_same_document(draft, source) and (not self.narrows or self._in_scope(draft, source))

    def counts(self, database: Database, drafts: Sequence[Document]) -> list[int]:
        """Return how many stored documents each draft is checked against."""
        collections = documents.count_by_collection(database)
        keys = [_name_keys(draft, collections) for draft in drafts]
        versions = documents.get_versions(database, [key for own in keys for key in own])
        stored = documents.get_documents(database, [version.number for own in versions.values() for version in own])
        total = sum(collections.values())
        return [
            (self._count_in_scope(database, draft) if self.narrows else total)
            - sum(self._is_skipped(draft, stored[version.number]) for key in own for version in versions[key])
            for draft, own in zip(drafts, keys, strict=True)
        ]

    def _is_skipped(self, draft: Document, source: DocumentVersion) -> bool:
        return is_same_document(draft, source) and self._in_scope(draft, source)

    def _in_scope(self, draft: Document, source: DocumentVersion) -> bool:
        return self._fits(source) and self._allows_site(self._site_of(draft), site_name(source.url))

    def _fits(self, source: DocumentVersion) -> bool:
        return source.number <= self.newest and source.moment < self.before and self.category in (None, source.category)

    def _site_of(self, draft: Document) -> str | None:
        return site_name(draft.url) if self.own_site else None

    def _allows_site(self, own: str | None, site: str | None) -> bool:
        return not site or not any(f".{site}".endswith(f".{other}") for other in (*self.sites, own) if other)

    def _count_in_scope(self, database: Database, draft: Document) -> int:
        if self._by_site is None:  # It reads every row, so once a run.
            query = "count_by_site" if self.category is None else "count_by_site_in_category"
            self._by_site = database.run(query, before=self.before, category=self.category)
        if (own := self._site_of(draft)) not in self._counts:
            self._counts[own] = sum(count for site, count in self._by_site if self._allows_site(own, site))
        return self._counts[own]


def parse_timestamp(given: str | date, flag: str) -> int:
    """Return a date's timestamp, or raise a SimlibError that names `flag`."""
    try:
        return to_timestamp(parse_date(given))
    except ValueError as error:
        raise SimlibError(f"{flag}: {error}; write it as 2024-03-31") from None


def _name_keys(draft: Document, collections: Iterable[str]) -> set[int]:
    """Return the names under which the draft itself may be stored."""
    if draft.is_file or is_page(draft):
        return {name_key(collection, draft.id) for collection in collections}
    return {name_key(draft.collection, draft.id, scope) for scope in (draft.id_scope, origin_file(draft))}
