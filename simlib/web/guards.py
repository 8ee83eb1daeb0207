"""Checks each request's host, origin, rate, token and size, and adds security headers to each response."""

import re
from asyncio import CancelledError
from ipaddress import ip_address
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from simlib.errors import SimlibError
from simlib.web import access, limits
from simlib.web.config import Config
from simlib.web.errors import handle_error, is_for_scripts
from simlib.web.rate_limit import TokenBucket

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",  # A shared browser must not keep a draft.
    "referrer-policy": "same-origin",  # A report's address is its key.
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
DOCS = "/api/docs"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,4}|:[0-5][0-9]{4}|:6[0-5][0-9]{3})?")


class Guards:
    def __init__(self, app: ASGIApp, config: Config) -> None:
        self.app, self.config = app, config
        self.requests = TokenBucket(config.requests_per_second, config.requests_per_second * limits.BURST_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, has_begun = Request(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                headers, has_begun = MutableHeaders(scope=message), True
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            app, limit = self._route(request)
            await app(scope, _limit_body(request, receive, limit), send_with_headers)
        except (Exception, CancelledError) as error:
            if has_begun:
                raise
            await (await handle_error(request, error))(scope, receive, send_with_headers)

    def _route(self, request: Request) -> tuple[ASGIApp, int]:
        """Return the application that answers a request, and the most bytes that its body may have."""
        path, address = request.scope["path"], access.client_address(request)
        _refuse_foreign_host(request.headers.get("host", "").lower(), self.config)
        _refuse_other_sites(request)  # First, so that no other site can use up a browser's allowance.
        if seconds := self.requests.wait(address):
            message = f"more than {self.config.requests_per_second:,} requests a second; wait {seconds} s"
            raise SimlibError(message, "too_many_requests", seconds=seconds)
        self.requests.spend(address)
        if path in (access.SIGN_IN, "/healthz") or path.startswith("/static/"):
            return self.app, limits.MAX_SIGN_IN_BYTES
        if access.is_admitted(request):
            has_files = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
            limit = self.config.upload_megabytes << 20
            return self.app, limit if has_files else min(limit, limits.MAX_JSON_BYTES)
        if request.method == "GET" and (path == DOCS or not is_for_scripts(path)):
            here = f"{quote(path)}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")
            return RedirectResponse(f"{access.SIGN_IN}?{urlencode({'next': here})}", 303), limits.MAX_SIGN_IN_BYTES
        raise SimlibError("send the server's token, as `Authorization: Bearer TOKEN`", "sign_in_needed")


def _refuse_foreign_host(host: str, config: Config) -> None:
    """Refuse an unknown Host header. Another site can point its name at this machine (DNS rebinding)."""
    parts = _HOST.fullmatch(host)
    name = parts[1] or parts[2] if parts else ""
    is_own = _is_loopback(name) or name in config.allowed_hosts or name == config.host.lower()
    if not (name and (is_own or (not _is_loopback(config.host) and _is_address(name)))):
        message = f"this server does not answer to the name {host[:100]!r}; SIMLIB_ALLOWED_HOSTS adds one"
        raise SimlibError(message, "foreign_host", host=host[:100])


def _is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _refuse_other_sites(request: Request) -> None:
    """Refuse a request that a browser says comes from another site, unless it follows a link to a page."""
    headers, path = request.headers, request.scope["path"]
    origin = headers.get("origin")
    is_own = origin is None or origin.lower().partition("://")[2] == headers["host"].lower()
    if is_own and headers.get("sec-fetch-site", "none") in ("same-origin", "none"):
        return
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if not is_link or (is_for_scripts(path) and path != DOCS):
        raise SimlibError("requests from other sites' pages are refused", "cross_site")


def _limit_body(request: Request, receive: Receive, limit: int) -> Receive:
    """Return `receive` with a size limit. A stated length is refused unread, and chunks are counted as they come."""
    size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
    refusal = SimlibError(f"the request is over the limit of {size}", "body_too_large", megabytes=limit >> 20)
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    taken = 0

    async def counted() -> Message:
        nonlocal taken
        message = await receive()
        if (taken := taken + len(message.get("body", b""))) > limit:
            raise refusal
        return message

    return counted
