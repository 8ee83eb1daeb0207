"""Which document a page is, given what the crawl knows of its other pages."""

from collections.abc import Sequence

from simlib.crawl import tables
from simlib.crawl.context import CrawlContext
from simlib.crawl.scope import bare, may_be_one_page
from simlib.crawl.state import KnownUrl
from simlib.crawl.traps import is_notice, wording_of
from simlib.crawl.visits import Visit
from simlib.fetching.canonical import needs_proof, own_id
from simlib.identity import page_address
from simlib.store.database import Database
from simlib.store.keys import hash_key


def unverified(database: Database, course: CrawlContext, run: int, visits: Sequence[Visit]) -> list[KnownUrl]:
    """The pages that these claim to be, and whose present text must be fetched to tell."""
    visited = {visit.page.url for visit in visits}
    claims = {v.canonical: v for v in visits if v.canonical and v.canonical not in visited and _is_in_doubt(v)}
    known = tables.known_urls(database, map(course.number_of, claims))
    pages = [known.get(course.number_of(url)) or course.unknown(url, v.page.depth) for url, v in claims.items()]
    return [p for p in pages if p.run != run and p.digest != claims[p.url].digest and course.scope.admits(p.url)]


def identify(database: Database, course: CrawlContext, visits: Sequence[Visit]) -> dict[int, int]:
    """Set each article's id, and whether it is new to the crawl. Return the new rows for `crawl_texts`."""
    articles = [visit for visit in visits if visit.document]
    keys = {v.page.number: _keys(course, v) for v in articles}
    holders = dict(database.run("crawl_texts", numbers=[key for own in keys.values() for key in own]))
    claimed = [course.number_of(visit.canonical) for visit in articles if visit.canonical]
    known = tables.known_urls(database, [*holders.values(), *claimed])
    # For each page, its address, its text's digest and its document.
    texts = {number: (page.url, page.digest, page.document) for number, page in known.items()}
    added = {}
    for visit in sorted(articles, key=lambda v: (_is_in_doubt(v), len(v.page.url))):
        anywhere, on_path, wording = keys[visit.page.number]
        canonical = texts.get(course.number_of(visit.canonical)) if visit.canonical else None
        visit.stored_as = _id_of(visit, canonical, texts.get(holders.get(on_path, 0)))
        visit.is_new_text, visit.is_new_wording = anywhere not in holders, wording not in holders
        texts[visit.page.number] = visit.page.url, visit.digest, visit.stored_as
        for key in {anywhere, on_path, wording} - holders.keys():
            holders[key] = added[key] = visit.page.number
    return added


_Text = tuple[str, int | None, str | None]


def _id_of(visit: Visit, canonical: _Text | None, twin: _Text | None) -> str:
    url, earlier = visit.page.url, visit.page.document
    if canonical and canonical[1] == visit.digest and canonical[2]:
        return canonical[2]
    # A page with further parameters was that one only while they showed one text.
    if earlier and (
        page_address(url) == page_address(earlier)
        or (visit.digest == visit.page.digest and may_be_one_page(url, earlier))
    ):
        return earlier
    # One notice on one path, such as "No events", is one document whatever the parameters.
    if twin and twin[1] == visit.digest and twin[2] and (may_be_one_page(url, twin[0]) or is_notice(visit.text)):
        return twin[2]
    return own_id(url, visit.canonical)


def _keys(course: CrawlContext, visit: Visit) -> list[int]:
    kinds = (visit.digest,), (visit.digest, bare(visit.page.url)), ("wording", wording_of(visit.text))
    return [hash_key(course.crawl, *parts) for parts in kinds]


def _is_in_doubt(visit: Visit) -> bool:
    return needs_proof(visit.page.url, visit.canonical)
