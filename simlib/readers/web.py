"""Reads an HTTP response as a page, a document or a sitemap, and fetches the URLs that a user gives as documents."""

import asyncio
import io
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from simlib.document import Document, Problem
from simlib.errors import coded
from simlib.extract.page import Page
from simlib.fetching.canonical import canonical_url, needs_verification, unverified_id
from simlib.fetching.client import Fetcher, FetchError, Response
from simlib.fetching.urls import normalise
from simlib.identity import site_name
from simlib.readers.content import OpenFile, read_document
from simlib.readers.encoding import declared_encoding, meta_encoding, to_utf8
from simlib.readers.formats import BY_MEDIA_TYPE, sniff_format
from simlib.readers.html import article_document, parse_page
from simlib.readers.limits import TEXT_TOO_LARGE, UnreadableError, exceeds_limit
from simlib.readers.options import DEFAULTS
from simlib.readers.sitemaps import SitemapEntry, parse_sitemap
from simlib.readers.streams import is_compressed, join_blocks, read_blocks

Result = TypeVar("Result")
MAX_DAMAGED_SHARE = 0.01  # of a page's characters; many pages have a few broken ones, where a summary was cut


def read_response(response: Response, link_context: bool = False) -> Page | Document | list[SitemapEntry]:
    """Read a response as a page, a document, or the entries of a sitemap or feed.

    A document is a PDF, Word or text file, with its address as id. Raises UnreadableError.
    """
    body = _decompress_body(response)
    if (listed := parse_sitemap(body, response.url)) is not None:
        return listed
    kind = _detect_format(response, body)
    if kind != "html":
        file = OpenFile(io.BytesIO(body), lambda _: None, declared_encoding(response.charset))
        return _with_url(read_document(file, kind, DEFAULTS), response.url)
    page = parse_page(_decode_html(body, response.charset), response.url, link_context)
    if exceeds_limit(page.article.text):
        raise UnreadableError(TEXT_TOO_LARGE)
    return page


def fetch_html(url: str, allow_private: bool = False) -> tuple[str, str]:
    """Fetch a page, and return its address after redirects and its HTML. Raises FetchError or UnreadableError."""

    async def read(response: Response, _: Fetcher) -> tuple[str, str]:
        if _detect_format(response, body := _decompress_body(_require_success(response))) != "html":
            raise UnreadableError("it is not a web page")
        return response.url, _decode_html(body, response.charset)

    return _fetch_and_read(url, allow_private, read)


def page_to_document(page: Page, url: str) -> Document:
    """Return a page's article as a document whose id is `url` and whose collection is the site's host."""
    return _with_url(article_document(page), url)


def fetch(*urls: str, allow_private: bool = False) -> Iterator[Document | Problem]:
    """Yield the documents at some URLs.

    With `allow_private` those very hosts may be private, but none that they lead to.

    These are single pages that a person asks for, as a browser would, so robots.txt is not read. Each gets the id that
    a crawl gives it, so that it is not taken for a copy of itself.
    """
    for url in urls:
        try:
            document = _fetch_and_read(url, allow_private, _read_fetched)
        except (FetchError, UnreadableError) as error:
            yield Problem.of(url, None, coded("not_fetched", cause=error.message), id=url)
            continue
        if document.gap:
            yield Problem.of(url, None, document.gap, lost=False, id=document.id, collection=document.collection)
        yield document


async def _read_fetched(response: Response, fetcher: Fetcher) -> Document:
    """Return the document in a response. A page gets its canonical address if that shows the same text."""
    page = _read_page_or_document(response)
    if isinstance(page, Document):
        return page
    url, claim = response.url, canonical_url(page, response.url)
    if claim and needs_verification(url, claim):
        with suppress(FetchError, UnreadableError):
            other = _read_page_or_document(await fetcher.get(claim))
            if isinstance(other, Page) and other.article.text == page.article.text:
                url, claim = claim, canonical_url(other, claim)
    return page_to_document(page, unverified_id(url, claim))


def _fetch_and_read(given: str, allow_private: bool, read: Callable[[Response, Fetcher], Awaitable[Result]]) -> Result:
    async def fetched(url: str) -> Result:
        async with Fetcher([url] if allow_private else []) as fetcher:
            return await read(await fetcher.follow(url), fetcher)

    if not (url := normalise(given)):
        raise FetchError(coded("bad_url"))
    with ThreadPoolExecutor(1) as thread:  # The caller's own may run a loop already, as a notebook's does.
        return thread.submit(lambda: asyncio.run(fetched(url))).result()


def _require_success(response: Response) -> Response:
    if not 200 <= response.status < 300:
        raise FetchError(coded("many_redirects") if response.location else coded("bad_status", status=response.status))
    return response


def _read_page_or_document(response: Response) -> Page | Document:
    content = read_response(_require_success(response))
    if isinstance(content, list):
        raise UnreadableError(coded("listing"))
    return content


def _with_url(document: Document, url: str) -> Document:
    return replace(document, id=url, url=url, file=url, collection=site_name(url) or url)


def _detect_format(response: Response, body: bytes) -> str:
    """Downloads are often sent under a vague or wrong type, so their first bytes decide."""
    if kind := sniff_format(body, response.url.partition("?")[0]) or BY_MEDIA_TYPE.get(response.media_type):
        return kind
    if body[:1024].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    raise UnreadableError(coded("not_article", type=response.media_type or "not given"))


def _decompress_body(response: Response) -> bytes:
    body = response.body
    return bytes(join_blocks(read_blocks(io.BytesIO(body)))) if is_compressed(body) else body


def _decode_html(body: bytes, charset: str | None) -> str:
    encoding = declared_encoding(charset) or meta_encoding(body)
    html = b"".join(to_utf8([body], encoding)).decode(errors="replace")
    if html.count("\ufffd") > MAX_DAMAGED_SHARE * len(html) + 2:
        raise UnreadableError("it has many bytes that are not valid in its encoding")
    return html
