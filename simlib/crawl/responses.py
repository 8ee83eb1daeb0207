"""Parses an HTTP response into a fetch result: an article, links, a redirect, or the reason for none."""

from collections.abc import Iterable

from msgspec.structs import replace

from simlib.crawl.context import CrawlContext
from simlib.crawl.fetch_results import FetchResult, Outlink
from simlib.crawl.state import FrontierUrl
from simlib.crawl.threads import convert_records, strip_records
from simlib.document import Document
from simlib.extract.page import Page
from simlib.fetching.canonical import base_url, canonical_url
from simlib.fetching.client import Response
from simlib.fetching.urls import is_asset, normalise
from simlib.readers.limits import UnreadableError
from simlib.readers.sitemaps import SitemapEntry
from simlib.readers.web import page_to_document, read_response
from simlib.store.keys import hash_key

MAX_FEED_DEPTH = 1  # deeper pages' feeds are of one tag, or of one article's comments
NO_TEXT, OUTSIDE = "not a page or a document", "redirects outside the site"
_FEED_ROOTS = (b"<rss", b"<feed", b":RDF")


def parse_response(page: FrontierUrl, response: Response, context: CrawlContext) -> FetchResult:
    """Return what a response means for the crawl. A page that can't be parsed is a failed result, never an error."""
    if response.location:
        return _parse_redirect(page, response.location, context)
    if response.status == 304:
        return FetchResult(page, "unchanged")
    try:
        return _parse_body(page, response, context)
    except UnreadableError as error:
        has_no_text = error.code == "not_article"
        return FetchResult(page, "skipped", NO_TEXT) if has_no_text else FetchResult(page, "failed", str(error))
    except Exception as error:  # Whatever a page does to a parser costs that page, and never the crawl.
        return FetchResult(page, "failed", f"could not be read ({type(error).__name__})")


def _parse_body(page: FrontierUrl, response: Response, context: CrawlContext) -> FetchResult:
    content = read_response(response, link_context=bool(context.examples))
    result = FetchResult(page, etag=response.etag, modified=response.modified)
    if isinstance(content, list):
        _take_listing(result, content, response, context)
    elif page.kind == "guess":
        return FetchResult(page, "failed", "no sitemap")
    elif isinstance(content, Document):
        _take_document(result, content, response.noindex)
    elif not content.is_article and (target := _find_refresh(content, page.url)):
        return _parse_redirect(page, target, context)
    else:
        _take_page(result, content, response, context)
    result.digest = hash_key(result.text) if result.document else hash_key(*(x.url for x in result.links))
    return result


def _parse_redirect(page: FrontierUrl, target: str, context: CrawlContext) -> FetchResult:
    if not context.scope.find_start(target):
        return FetchResult(page, "skipped", OUTSIDE, target=target)
    if is_asset(target):
        return FetchResult(page, "skipped", NO_TEXT)
    return FetchResult(page, "skipped", "redirect", target=target)


def _take_listing(result: FetchResult, listed: list[SitemapEntry], response: Response, context: CrawlContext) -> None:
    vouched = not any(root in response.body[:4096] for root in _FEED_ROOTS)
    found = (
        Outlink(url, "", "", "listing" if is_listing else "page", modified and modified / 1e6, vouched)
        for url, modified, is_listing in listed
    )
    result.outcome, result.reason = "skipped", "a sitemap or a feed"
    result.links = _filter_links(found, result.page, context)


def _take_document(result: FetchResult, document: Document, noindex: bool) -> None:
    result.title, result.text = document.title or "", document.text
    if noindex:
        result.outcome, result.reason = "skipped", "marked noindex"
    elif not document.text.strip():
        result.outcome, result.reason = "skipped", "not an article"
    else:
        result.document, result.reason = document, document.missing


def _take_page(result: FetchResult, content: Page, response: Response, context: CrawlContext) -> None:
    url = result.page.url
    base = base_url(content, url)
    _take_document(result, page_to_document(content, url), response.noindex or content.noindex)
    if not content.is_article:
        result.document, result.outcome, result.reason = None, "skipped", "not an article"
    if context.plan.records and not (response.noindex or content.noindex):
        _take_records(result, content)
    result.canonical = canonical_url(content, url) if result.document else None
    if response.nofollow or content.nofollow:
        return
    followed = (link for link in content.links if not link.nofollow)
    found = [Outlink(to, link.anchor, link.context) for link in followed if (to := normalise(link.href, base))]
    found += [Outlink(to) for to in (result.canonical, _find_refresh(content, url)) if to]
    if result.page.depth <= (0 if result.document else MAX_FEED_DEPTH):
        found[:0] = [Outlink(to, kind="listing") for feed in content.feeds if (to := normalise(feed, base))]
    result.links = _filter_links(found, result.page, context)


def _take_records(result: FetchResult, content: Page) -> None:
    from simlib.extract.records import find_records

    try:
        records = find_records(content.tree)
    except ValueError as error:
        result.outcome, result.reason = None if result.document else "failed", f"its records were not read: it {error}"
        return
    result.records = convert_records(records, result.page.url, result.title or None)
    if result.records and result.document and (own := strip_records(result.text, records)):
        result.document, result.text = replace(result.document, text=own), own
    elif result.records:
        result.document, result.outcome, result.reason = None, "skipped", "nothing but its records"


def _find_refresh(content: Page, url: str) -> str | None:
    target = content.refresh and normalise(content.refresh, base_url(content, url))
    return target if target and target != url else None


def _filter_links(found: Iterable[Outlink], page: FrontierUrl, context: CrawlContext) -> list[Outlink]:
    """Return the links that are in scope, each once.

    A picture's link often comes before the headline's, which says more.
    """
    links: dict[str, Outlink] = {}
    for link in found:
        if link.url not in links or (not links[link.url].anchor and link.anchor and links[link.url].kind == "page"):
            links[link.url] = link
    links.pop(page.url, None)
    return [link for url, link in links.items() if context.scope.find_start(url) and not is_asset(url)]
