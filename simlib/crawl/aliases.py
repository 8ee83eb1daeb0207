"""Decides which document a fetched page is, since one page may have several URLs."""

from collections.abc import Sequence

from simlib.crawl import tables
from simlib.crawl.context import CrawlContext
from simlib.crawl.fetch_results import FetchResult
from simlib.crawl.scope import may_be_one_page, strip_url
from simlib.crawl.state import FrontierUrl
from simlib.crawl.traps import hash_wording, is_notice
from simlib.fetching.canonical import needs_verification, unverified_id
from simlib.identity import page_address
from simlib.store.database import Database
from simlib.store.keys import hash_key


def find_unverified(
    database: Database, context: CrawlContext, run: int, results: Sequence[FetchResult]
) -> list[FrontierUrl]:
    """Return the pages that these results name as canonical, and that must be fetched to verify the claim."""
    visited = {result.page.url for result in results}
    in_doubt = (result for result in results if needs_verification(result.page.url, result.canonical))
    claims = {result.canonical: result for result in in_doubt if result.canonical and result.canonical not in visited}
    known = tables.get_urls(database, map(context.url_number, claims))
    pages = [known.get(context.url_number(url)) or context.unknown(url, r.page.depth) for url, r in claims.items()]
    return [p for p in pages if p.run != run and p.digest != claims[p.url].digest and context.scope.admits(p.url)]


def assign_ids(database: Database, context: CrawlContext, results: Sequence[FetchResult]) -> dict[int, int]:
    """Set each article's id, and whether it is new to the crawl. Return the new rows for `crawl_texts`."""
    articles = [result for result in results if result.document]
    keys = {r.page.number: _make_text_keys(context, r) for r in articles}
    first_pages = tables.get_text_pages(database, (key for own in keys.values() for key in own))
    claimed = [context.url_number(result.canonical) for result in articles if result.canonical]
    known = tables.get_urls(database, [*first_pages.values(), *claimed])
    # For each page, its address, its text's digest and its document.
    texts = {number: (page.url, page.digest, page.document) for number, page in known.items()}
    added = {}
    for result in sorted(articles, key=lambda r: (needs_verification(r.page.url, r.canonical), len(r.page.url))):
        anywhere, on_path, wording = keys[result.page.number]
        canonical = texts.get(context.url_number(result.canonical)) if result.canonical else None
        result.stored_as = _choose_id(result, canonical, texts.get(first_pages.get(on_path, 0)))
        result.is_new_text, result.is_new_wording = anywhere not in first_pages, wording not in first_pages
        texts[result.page.number] = result.page.url, result.digest, result.stored_as
        for key in {anywhere, on_path, wording} - first_pages.keys():
            first_pages[key] = added[key] = result.page.number
    return added


_Text = tuple[str, int | None, str | None]


def _choose_id(result: FetchResult, canonical: _Text | None, twin: _Text | None) -> str:
    url, earlier = result.page.url, result.page.document
    if canonical and canonical[1] == result.digest and canonical[2]:
        return canonical[2]
    # A page with further parameters was that one only while they showed one text.
    is_unchanged = result.digest == result.page.digest
    if earlier and (page_address(url) == page_address(earlier) or (is_unchanged and may_be_one_page(url, earlier))):
        return earlier
    # One notice on one path, such as "No events", is one document whatever the parameters.
    if twin and twin[1] == result.digest and twin[2] and (may_be_one_page(url, twin[0]) or is_notice(result.text)):
        return twin[2]
    return unverified_id(url, result.canonical)


def _make_text_keys(context: CrawlContext, result: FetchResult) -> list[int]:
    kinds = (result.digest,), (result.digest, strip_url(result.page.url)), ("wording", hash_wording(result.text))
    return [hash_key(context.crawl, *parts) for parts in kinds]
