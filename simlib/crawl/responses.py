"""An answer → what it means for the crawl: an article, links, a redirect, or a reason why not."""

from collections.abc import Iterable

from msgspec.structs import replace

from simlib.crawl.context import CrawlContext
from simlib.crawl.state import KnownUrl
from simlib.crawl.threads import documents_of, without_records
from simlib.crawl.visits import Found, Visit
from simlib.document import Document
from simlib.extract.page import Page
from simlib.fetching.canonical import base_of, claim_of
from simlib.fetching.client import Response
from simlib.fetching.urls import is_asset, normalise
from simlib.readers.limits import UnreadableError
from simlib.readers.sitemaps import SitemapEntry
from simlib.readers.web import content_of, document_of_page
from simlib.store.keys import hash_key

FEED_DEPTH = 1  # deeper pages' feeds are of one tag, or of one article's comments
NO_TEXT, OUTSIDE = "not a page or a document", "redirects outside the site"
_FEED_ROOTS = (b"<rss", b"<feed", b":RDF")


def visit_of(page: KnownUrl, answer: Response, course: CrawlContext) -> Visit:
    if answer.location:
        return _redirected(page, answer.location, course)
    if answer.status == 304:
        return Visit(page, "unchanged")
    try:
        return _read(page, answer, course)
    except UnreadableError as error:
        return Visit(page, "skipped", NO_TEXT) if error.code == "not_article" else Visit(page, "failed", str(error))
    except Exception as error:  # Whatever a page does to a parser costs that page, and never the crawl.
        return Visit(page, "failed", f"could not be read ({type(error).__name__})")


def _read(page: KnownUrl, answer: Response, course: CrawlContext) -> Visit:
    content = content_of(answer, link_context=bool(course.examples))
    visit = Visit(page, etag=answer.etag, modified=answer.modified)
    if isinstance(content, list):
        _take_listing(visit, content, answer, course)
    elif page.kind == "guess":
        return Visit(page, "failed", "no sitemap")
    elif isinstance(content, Document):
        _take_document(visit, content, answer.noindex)
    elif not content.is_article and (target := _refresh(content, page.url)):
        return _redirected(page, target, course)
    else:
        _take_page(visit, content, answer, course)
    visit.digest = hash_key(visit.text) if visit.document else hash_key(*(x.url for x in visit.links))
    return visit


def _redirected(page: KnownUrl, target: str, course: CrawlContext) -> Visit:
    if not course.scope.start_for(target):
        return Visit(page, "skipped", OUTSIDE, target=target)
    if is_asset(target):
        return Visit(page, "skipped", NO_TEXT)
    return Visit(page, "skipped", "redirect", target=target)


def _take_listing(visit: Visit, listed: list[SitemapEntry], answer: Response, course: CrawlContext) -> None:
    vouched = not any(root in answer.body[:4096] for root in _FEED_ROOTS)
    found = (
        Found(url, "", "", "listing" if is_listing else "page", modified and modified / 1e6, vouched)
        for url, modified, is_listing in listed
    )
    visit.outcome, visit.reason, visit.links = "skipped", "a sitemap or a feed", _within(found, visit.page, course)


def _take_document(visit: Visit, document: Document, noindex: bool) -> None:
    visit.title, visit.text = document.title or "", document.text
    if noindex:
        visit.outcome, visit.reason = "skipped", "marked noindex"
    elif not document.text.strip():
        visit.outcome, visit.reason = "skipped", "not an article"
    else:
        visit.document, visit.reason = document, document.missing


def _take_page(visit: Visit, content: Page, answer: Response, course: CrawlContext) -> None:
    url = visit.page.url
    base = base_of(content, url)
    _take_document(visit, document_of_page(content, url), answer.noindex or content.noindex)
    if not content.is_article:
        visit.document, visit.outcome, visit.reason = None, "skipped", "not an article"
    if course.plan.records and not (answer.noindex or content.noindex):
        _take_records(visit, content)
    visit.canonical = claim_of(content, url) if visit.document else None
    if answer.nofollow or content.nofollow:
        return
    followed = (link for link in content.links if not link.nofollow)
    found = [Found(to, link.anchor, link.context) for link in followed if (to := normalise(link.href, base))]
    found += [Found(to) for to in (visit.canonical, _refresh(content, url)) if to]
    if visit.page.depth <= (0 if visit.document else FEED_DEPTH):
        found[:0] = [Found(to, kind="listing") for feed in content.feeds if (to := normalise(feed, base))]
    visit.links = _within(found, visit.page, course)


def _take_records(visit: Visit, content: Page) -> None:
    from simlib.extract.records import find_records

    try:
        records = find_records(content.tree)
    except ValueError as error:
        visit.outcome, visit.reason = None if visit.document else "failed", f"its records were not read: it {error}"
        return
    visit.records = documents_of(records, visit.page.url, visit.title or None)
    if visit.records and visit.document and (own := without_records(visit.text, records)):
        visit.document, visit.text = replace(visit.document, text=own), own
    elif visit.records:
        visit.document, visit.outcome, visit.reason = None, "skipped", "nothing but its records"


def _refresh(content: Page, url: str) -> str | None:
    target = content.refresh and normalise(content.refresh, base_of(content, url))
    return target if target and target != url else None


def _within(found: Iterable[Found], page: KnownUrl, course: CrawlContext) -> list[Found]:
    """Each once. A picture's link often comes before the headline's, which says more."""
    links: dict[str, Found] = {}
    for link in found:
        if link.url not in links or (not links[link.url].anchor and link.anchor and links[link.url].kind == "page"):
            links[link.url] = link
    links.pop(page.url, None)
    return [link for url, link in links.items() if course.scope.start_for(url) and not is_asset(url)]
