"""What a server answered → a page, a document or a list of addresses; and a URL that the user gives as a document."""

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
from simlib.fetching.canonical import claim_of, needs_proof, own_id
from simlib.fetching.client import Fetcher, FetchError, Response
from simlib.fetching.urls import normalise
from simlib.identity import site_of
from simlib.readers.content import OpenFile, read_document
from simlib.readers.encoding import as_utf8, declared_encoding, meta_encoding
from simlib.readers.formats import BY_MEDIA_TYPE, sniff_format
from simlib.readers.html import article_document, parse_page
from simlib.readers.limits import FILE_TOO_LARGE, MAX_BYTES, TEXT_TOO_LARGE, UnreadableError, exceeds_limit
from simlib.readers.options import DEFAULTS
from simlib.readers.sitemaps import SitemapEntry, parse_sitemap
from simlib.readers.streams import CountingReader, blocks, is_compressed

Result = TypeVar("Result")
DAMAGED_SHARE = 0.01  # of a page's characters; many pages have a few broken ones, where a summary was cut


def content_of(answer: Response, link_context: bool = False) -> Page | Document | list[SitemapEntry]:
    """A document is a PDF, Word or text file, with its address as id. Raises UnreadableError."""
    body = _body_of(answer)
    if (listed := parse_sitemap(body, answer.url)) is not None:
        return listed
    kind = _kind(answer, body)
    if kind != "html":
        document = read_document(
            OpenFile(io.BytesIO(body), lambda _: None, declared_encoding(answer.charset)), kind, DEFAULTS
        )
        return _addressed(document, answer.url)
    page = parse_page(_html(body, answer.charset), answer.url, link_context)
    if exceeds_limit(page.article.text):
        raise UnreadableError(TEXT_TOO_LARGE)
    return page


def html_at(url: str, allow_private: bool = False) -> tuple[str, str]:
    """The address that it leads to, and the page there. Raises FetchError or UnreadableError."""

    async def read(answer: Response, _: Fetcher) -> tuple[str, str]:
        if _kind(answer, body := _body_of(_succeeded(answer))) != "html":
            raise UnreadableError("it is not a web page")
        return answer.url, _html(body, answer.charset)

    return _with_answer(url, allow_private, read)


def document_of_page(page: Page, url: str) -> Document:
    """Its id is `url`, and its collection the site's host."""
    return _addressed(article_document(page), url)


def fetch(*urls: str, allow_private: bool = False) -> Iterator[Document | Problem]:
    """The documents at some URLs. With `allow_private` those very hosts may be private, but none that they lead to.

    These are single pages that a person asks for, as a browser would, so robots.txt is not read. Each gets the id
    that a crawl gives it, so that it is not taken for a copy of itself.
    """
    for url in urls:
        try:
            document = _with_answer(url, allow_private, _document_in)
        except (FetchError, UnreadableError) as error:
            yield Problem.of(url, None, coded("not_fetched", cause=error.message), id=url)
            continue
        if document.gap:
            yield Problem.of(url, None, document.gap, lost=False, id=document.id, collection=document.collection)
        yield document


async def _document_in(answer: Response, fetcher: Fetcher) -> Document:
    content = _shown(answer)
    if isinstance(content, Document):
        return content
    return document_of_page(content, await _id_of(content, answer.url, fetcher))


def _with_answer(given: str, allow_private: bool, read: Callable[[Response, Fetcher], Awaitable[Result]]) -> Result:
    async def fetched(url: str) -> Result:
        async with Fetcher([url] if allow_private else []) as fetcher:
            return await read(await fetcher.follow(url), fetcher)

    if not (url := normalise(given)):
        raise FetchError(coded("bad_url"))
    with ThreadPoolExecutor(1) as thread:  # The caller's own may run a loop already, as a notebook's does.
        return thread.submit(lambda: asyncio.run(fetched(url))).result()


def _succeeded(answer: Response) -> Response:
    if not 200 <= answer.status < 300:
        raise FetchError(coded("many_redirects") if answer.location else coded("bad_status", status=answer.status))
    return answer


def _shown(answer: Response) -> Page | Document:
    content = content_of(_succeeded(answer))
    if isinstance(content, list):
        raise UnreadableError(coded("listing"))
    return content


async def _id_of(page: Page, url: str, fetcher: Fetcher) -> str:
    claim = claim_of(page, url)
    if claim and needs_proof(url, claim):
        with suppress(FetchError, UnreadableError):
            other = _shown(await fetcher.get(claim))
            if isinstance(other, Page) and other.article.text == page.article.text:
                return own_id(claim, claim_of(other, claim))
    return own_id(url, claim)


def _addressed(document: Document, url: str) -> Document:
    return replace(document, id=url, url=url, file=url, collection=site_of(url) or url)


def _kind(answer: Response, body: bytes) -> str:
    """Downloads are often sent under a vague or wrong type, so their first bytes decide."""
    if kind := sniff_format(body, answer.url.partition("?")[0]) or BY_MEDIA_TYPE.get(answer.media_type):
        return kind
    if body[:1024].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    raise UnreadableError(coded("not_article", type=answer.media_type or "not given"))


def _body_of(answer: Response) -> bytes:
    if not is_compressed(answer.body):
        return answer.body
    content = bytearray()
    for block in blocks(CountingReader(io.BytesIO(answer.body), lambda _: None)):
        content += block
        if len(content) > MAX_BYTES:
            raise UnreadableError(FILE_TOO_LARGE)
    return bytes(content)


def _html(body: bytes, charset: str | None) -> str:
    encoding = declared_encoding(charset) or meta_encoding(body)
    html = b"".join(as_utf8([body], encoding)).decode(errors="replace")
    if html.count("\ufffd") > DAMAGED_SHARE * len(html) + 2:
        raise UnreadableError("it has many bytes that are not valid in its encoding")
    return html
