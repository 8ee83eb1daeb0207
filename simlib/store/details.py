"""A stored document's title, dates and other details, and correcting them. Callers hold the transaction."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import asdict

from simlib.identity import site_name
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.documents import Entry, replace_nul
from simlib.store.work_queue import make_pending
from simlib.timestamps import NO_ZONE, to_timestamp


class Details(Struct, frozen=True, gc=False):
    title: str | None
    url: str | None
    published: str | None
    label: str | None
    author: str | None
    first_seen: int
    has_guessed_zone: int | None

    @property
    def moment(self) -> int:
        return to_timestamp(self.published) if self.published else self.first_seen


def get_details(database: Database, numbers: list[int]) -> dict[int, Details]:
    """Return the details of those of the documents that exist, by number."""
    return {row[0]: Details(*row[1:]) for row in database.run("details", numbers=numbers)} if numbers else {}


def merge_details(old: Details, entry: Entry, erase: bool) -> Details:
    """Return the details with what the entry gives. What it leaves out stays, unless `erase` is true."""
    given = entry.title, entry.url, entry.published, entry.label, entry.author
    stored = old.title, old.url, old.published, old.label, old.author
    if given == stored and entry.first_seen is None:
        return old
    pairs = zip(given, stored, strict=True)
    title, url, published, label, author = (replace_nul(new) if new or erase else kept for new, kept in pairs)
    if old.has_guessed_zone and published and old.published == published.replace(NO_ZONE, "+00:00"):
        published = old.published
    first_seen = entry.first_seen
    if first_seen is None or first_seen // 10**6 == old.first_seen // 10**6:  # An export gives whole seconds.
        first_seen = old.first_seen
    guessed = old.has_guessed_zone if published == old.published else None
    return Details(title, url, published, label, author, first_seen, guessed)


def update(database: Database, entries: Mapping[int, Entry], erase: bool) -> int:
    """Correct stored documents from their entries, and return how many changed. It needs the lock "merging" too."""
    changed, redated = [], []
    for number, old in get_details(database, list(entries)).items():
        if (new := merge_details(old, entries[number], erase)) != old:
            database.run("update_details", number=number, moment=new.moment, site=site_name(new.url), **asdict(new))
            changed.append(number)
            if (new.url, new.published, new.first_seen) != (old.url, old.published, old.first_seen):
                documents.match_again(database, [number])
            if new.moment != old.moment:
                redated.append(number)
    documents.propagate_change(database, changed)
    if redated:
        make_pending(database, "duplicates", redated)
        database.run("mark_segments_unsorted", first=min(redated), last=max(redated))
    return len(changed)
