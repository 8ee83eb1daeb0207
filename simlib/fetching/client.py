"""The HTTP client, which makes each request within limits of size and time."""

import re
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple, Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from simlib.errors import Message, SimlibError, coded
from simlib.fetching.addresses import PRIVATE, open_public_socket
from simlib.fetching.urls import normalise, url_host

AGENT = "simlib"
USER_AGENT = f"{AGENT}/0.1 (a self-hosted crawler that finds reused text)"
TIMEOUT_S = 60  # for the whole answer
IDLE_TIMEOUT_S = 20  # for a connection, or for the next bytes
MAX_BYTES = 64 << 20  # after decompression; a sitemap may have 50 MB
MAX_PAGE_BYTES = 16 << 20  # of HTML, whose tree takes many times as much memory
REDIRECTS = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 10
MAX_HEADER_BYTES = 64 << 10  # aiohttp's own 8 KB is less than some sites' security policies
_SHORT_BODY = 64 << 10  # worth reading though unwanted, to keep the connection
_NOT_TEXT = ("image/", "video/", "audio/", "font/")
_HEADERS = {"User-Agent": USER_AGENT, "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
_SURROGATE = re.compile("[\udc80-\udcff]")  # how aiohttp keeps a header's bytes that are not UTF-8
_FOR_OTHERS = re.compile(rf"\s*(?!{AGENT}\b|max-|unavailable_after)[\w-]+\s*:")


class FetchError(SimlibError):
    """A request failed.

    `reason` is short, and the same for all pages that fail alike. A `transient` fault is worth another try.
    """

    def __init__(self, reason: str | Message, transient: bool = False, retry_after: float | None = None) -> None:
        super().__init__(reason, "fetch_failed")
        self.reason, self.transient, self.retry_after = str(reason), transient, retry_after


class Response(NamedTuple):
    url: str
    status: int
    body: bytes
    """Empty unless the status is 2xx and the media type may hold text."""
    media_type: str
    charset: str | None
    location: str | None
    """Of a redirect, normalised. None if it leads to no HTTP(S) address."""
    etag: str | None
    modified: str | None
    retry_after: float | None
    """In seconds from now."""
    noindex: bool
    nofollow: bool


class Fetcher:
    """An HTTP client that refuses private addresses.

    Only the hosts of the `trusted` URLs, on the same ports, may be private. Each of those is resolved once.

    It keeps no cookies, and uses no proxy, behind which the guard would be blind.
    """

    def __init__(
        self,
        trusted: Collection[str] = (),
        timeout_s: float = TIMEOUT_S,
        max_bytes: int = MAX_BYTES,
        resolver: AbstractResolver | None = None,
    ) -> None:
        self._trusted = {url_host(url) for url in map(normalise, trusted) if url}
        self._timeout = aiohttp.ClientTimeout(timeout_s, sock_connect=IDLE_TIMEOUT_S, sock_read=IDLE_TIMEOUT_S)
        self._max_bytes, self._resolver = max_bytes, resolver

    async def __aenter__(self) -> Self:
        self._open = self._session(ttl_dns_cache=None)
        self._guarded = self._session(socket_factory=open_public_socket)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._open.close()
        await self._guarded.close()

    async def get(
        self, url: str, etag: str | None = None, modified: str | None = None, first_bytes: int | None = None
    ) -> Response:
        """Request one address, without following redirects.

        `url` is normalised. With `first_bytes`, a longer body is cut there instead of refused.
        """
        headers = {name: value for name, value in (("If-None-Match", etag), ("If-Modified-Since", modified)) if value}
        async with self._request("GET", url, headers) as response:
            return _to_response(url, response, await self._body(response, first_bytes))

    async def follow(self, url: str, most: int = MAX_REDIRECTS, first_bytes: int | None = None) -> Response:
        """Request an address and follow its redirects. After `most` of them, the response is still a redirect."""
        answer = await self.get(url, first_bytes=first_bytes)
        for _ in range(most):
            if answer.location:
                answer = await self.get(answer.location, first_bytes=first_bytes)
        return answer

    async def post(self, url: str, json: bytes) -> int:
        """Send JSON, and return the response's status."""
        async with self._request("POST", url, {"Content-Type": "application/json"}, json) as response:
            return response.status

    @asynccontextmanager
    async def _request(
        self, method: str, url: str, headers: dict[str, str], data: bytes | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        session = self._open if url_host(url) in self._trusted else self._guarded
        try:
            address = URL(url, encoded=True)
            async with session.request(method, address, headers=headers, data=data, allow_redirects=False) as response:
                yield response
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _to_fetch_error(error) from error

    def _session(self, **connecting: Any) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self._resolver, **connecting),
            headers=_HEADERS,
            timeout=self._timeout,
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=MAX_HEADER_BYTES,
        )

    async def _body(self, response: aiohttp.ClientResponse, first_bytes: int | None) -> bytes:
        wanted = 200 <= response.status < 300 and not response.content_type.startswith(_NOT_TEXT)
        if not wanted and (response.content_length or _SHORT_BODY) >= _SHORT_BODY:
            return b""
        limit = min(self._max_bytes, MAX_PAGE_BYTES) if "html" in response.content_type else self._max_bytes
        body, enough = bytearray(), first_bytes if wanted else _SHORT_BODY
        async for part in response.content.iter_any():
            body += part
            if enough and len(body) >= enough:
                break
            if len(body) > limit:
                raise FetchError(coded("large_answer", limit=f"{limit / 2**20:g}"))
        return bytes(body[:enough]) if wanted else b""


def _to_response(url: str, response: aiohttp.ClientResponse, body: bytes) -> Response:
    headers = response.headers
    location = headers.get("Location") if response.status in REDIRECTS else None
    tags = [tag.lower() for tag in headers.getall("X-Robots-Tag", [])]
    told = {word for tag in tags if not _FOR_OTHERS.match(tag) for word in re.split(r"[\s,:]+", tag)}
    validators = headers.get("ETag"), headers.get("Last-Modified")
    etag, modified = (value if value and value.isascii() and value.isprintable() else None for value in validators)
    return Response(
        url,
        response.status,
        body,
        response.content_type if "Content-Type" in headers else "",
        response.charset,
        normalise(_SURROGATE.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", location), url) if location else None,
        etag,
        modified,
        _parse_retry_after(headers.get("Retry-After", "").strip(), headers.get("Date", "")),
        not told.isdisjoint(("noindex", "none")),
        not told.isdisjoint(("nofollow", "none")),
    )


def _parse_retry_after(retry_after: str, date: str) -> float | None:
    """A date is taken by the server's own clock, where it gives one."""
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return float(int(retry_after))
        if then := parsedate_tz(retry_after):
            now = parsedate_tz(date)
            return max(mktime_tz(then) - (mktime_tz(now) if now else time.time()), 0)
    return None


def _to_fetch_error(error: Exception) -> FetchError:
    match error:
        case _ if PRIVATE in str(error):  # Of the faults of a host's several addresses, aiohttp keeps only the texts.
            return FetchError(coded("private_address"))
        case aiohttp.ClientConnectorCertificateError():
            return FetchError(f"a bad certificate ({getattr(error.certificate_error, 'verify_message', 'not valid')})")
        case aiohttp.ClientSSLError():
            return FetchError("no secure connection could be made")
        case TimeoutError():
            return FetchError(coded("timed_out"), transient=True)
        case aiohttp.ClientConnectorDNSError():
            return FetchError(coded("unknown_host"), transient=True)
        case aiohttp.ClientConnectorError():
            return FetchError(coded("no_connection"), transient=True)
        case aiohttp.InvalidURL() | ValueError():
            return FetchError("not a valid address")
        case _:
            return FetchError("the answer was broken or cut short", transient=True)
