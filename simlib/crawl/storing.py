"""Stores a round's articles and records in the corpus."""

from collections.abc import Sequence

from msgspec.structs import replace

from simlib.crawl.context import CrawlContext
from simlib.crawl.fetch_results import FetchResult
from simlib.crawl.threads import thread_key
from simlib.document import Document
from simlib.identity import site_name
from simlib.ingest.ingest import ingest
from simlib.ingest.passage_index import PassageIndex
from simlib.progress import no_progress
from simlib.store import details, documents
from simlib.store.database import Database
from simlib.store.details import Details
from simlib.store.documents import Entry
from simlib.timestamps import DAY_US

ALIAS = "another address of a page"
_Records = list[tuple[FetchResult, Document]]
_CORRECTED = "title", "author", "published"


def store_results(index: PassageIndex, context: CrawlContext, results: Sequence[FetchResult]) -> None:
    """Commit the articles, which have their ids, and the records. Give each result its outcome."""
    database = index.database
    filed = [(v, _file_under(v.document, v.stored_as, context)) for v in results if v.document and v.stored_as]
    records = [(v, replace(r, collection=_collection(v.page.url, context))) for v in results for r in v.records]
    records = _scope_shared_ids(database, records)
    entries = [documents.make_entry(document, document.text.encode(), 0) for _, document in (*filed, *records)]
    keys = [entry.name_key for entry in entries]
    with database.reading():
        known = documents.get_versions(database, keys)
        deleted = documents.deleted_names(database, keys)
        current = details.get_details(database, [versions[-1].number for versions in known.values()])
    digests = {key: [version.digest for version in known[key]] for key in keys}
    fresh = []
    # Of two addresses for one document, its own comes first, so that the title and date are that page's.
    for (result, document), entry in sorted(zip(filed, entries, strict=False), key=lambda row: _is_alias(row[0][0])):
        stored = digests[entry.name_key]
        if entry.digest in (stored if _is_alias(result) else stored[-1:]):
            if not _is_alias(result) and (versions := known[entry.name_key]):
                fresh += _find_corrections(document, entry, current[versions[-1].number])
            is_repeat = _is_alias(result) and result.page.document != result.stored_as
            result.outcome, result.reason = ("skipped", ALIAS) if is_repeat else ("unchanged", None)
        elif entry.name_key in deleted and not context.settings.restore_deleted:
            result.outcome, result.reason = "skipped", "deleted from the corpus"
        else:
            result.outcome = "new version" if stored else "added"
            stored.append(entry.digest)
            fresh.append(document)
    for (result, document), entry in zip(records, entries[len(filed) :], strict=True):
        stored = digests[entry.name_key]
        if entry.digest not in stored[-1:] and (entry.name_key not in deleted or context.settings.restore_deleted):
            result.new_records, result.is_new_wording = result.new_records + 1, True
            stored.append(entry.digest)
            fresh.append(document)
    if fresh:
        ingest(index, fresh, False, None, no_progress)


def _scope_shared_ids(database: Database, records: _Records) -> _Records:
    """Scope a record's id to its thread if another author's record, in another thread, has that id.

    An anchor is taken to be unique on its site, but blogs that share a host each count their own comments.
    """
    keys = [documents.name_key(record.collection, record.id) for _, record in records]
    with database.reading():
        firsts = {key: versions[0].number for key, versions in documents.get_versions(database, keys).items()}
        known = details.get_details(database, list(firsts.values()))
    owners = {key: (known[number].author, thread_key(known[number].url or "")) for key, number in firsts.items()}
    scoped = []
    for (result, record), key in zip(records, keys, strict=True):
        author, thread = owners.setdefault(key, (record.author, own := thread_key(record.url or "")))
        is_another = thread != own and (author != record.author or not author)
        scoped.append((result, replace(record, id_scope=own) if is_another else record))
    return scoped


def _find_corrections(page: Document, entry: Entry, old: Details) -> list[Document]:
    """Return a page whose text is stored, if it has new details to store.

    A date that has only drifted is not one: some sites show the time of serving, or the same time in another zone.
    """
    if old.published and (abs(entry.moment - old.moment) < DAY_US or entry.moment > old.first_seen):
        page = replace(page, published=None)
    return [page] if any(getattr(page, name) not in (None, getattr(old, name)) for name in _CORRECTED) else []


def _is_alias(result: FetchResult) -> bool:
    return result.stored_as != result.page.url


def _file_under(document: Document, id: str, context: CrawlContext) -> Document:
    return replace(document, id=id, url=id, collection=_collection(id, context))


def _collection(url: str, context: CrawlContext) -> str:
    return context.plan.collection or site_name(context.scope.find_start(url) or url) or url
