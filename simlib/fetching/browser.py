"""Renders a page in headless Chromium. The browser has no network: its requests go through a `Fetcher`."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count

from playwright.async_api import Browser, BrowserContext, Error, Route, async_playwright

from simlib.errors import SimlibError
from simlib.fetching.client import Fetcher, FetchError
from simlib.fetching.urls import normalise

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
SAVED_PAGE_URL = "http://saved.invalid/"  # the address of a page that came from a file
WIDTH, HEIGHT = 1280, 1000
SETTLING_S = 10  # at most, for scripts to fill it in; many pages never fall silent
QUIET_S = 0.25  # with no request open, after which it counts as filled in
MAX_REQUESTS, MAX_CONCURRENT = 200, 4
RESOURCE_TYPES = ("stylesheet", "script", "xhr", "fetch")  # Pictures, fonts and frames add no text to the page itself.
# In a page that was saved as XHTML, a browser would take all that follows one of these for its content.
SELF_CLOSED = re.compile(r"<(iframe|textarea|script|title|style|noscript)(\s[^<>]*)?/>", re.IGNORECASE)
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # numeric addresses too
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--disable-quic",
]
_MEASURE = """() => {
    for (const element of document.querySelectorAll("*")) {
        const box = element.getBoundingClientRect(), style = getComputedStyle(element);
        const shown = style.display === "contents" || element.checkVisibility({visibilityProperty: true});
        const place = [box.x + scrollX, box.y + scrollY, box.width, box.height, parseFloat(style.fontSize) || 0];
        const looks = [parseInt(style.fontWeight) || 400, +shown];
        element.setAttribute("data-simlib-box", [...place.map(Math.round), ...looks].join(" "));
    }
    return document.documentElement.outerHTML;
}"""
_SCROLL = "() => scrollTo(0, document.documentElement.scrollHeight)"  # Comments are often loaded only then.


@asynccontextmanager
async def open_browser(fetcher: Fetcher) -> AsyncIterator["GuardedBrowser"]:
    """Start Chromium, and close it on exit. Raises SimlibError if there is none, or if it will not start."""
    if not (program := next(filter(None, map(shutil.which, PROGRAMS)), None)):
        raise SimlibError("rendering needs Chromium or Chrome on the PATH, and there is none")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom its sandbox does not start
    async with async_playwright() as driver:
        try:
            chromium = await driver.chromium.launch(executable_path=program, args=_FLAGS, chromium_sandbox=not is_root)
        except Error as error:
            raise SimlibError(f"{program} would not start: {error.message.splitlines()[0]}") from error
        async with chromium:
            yield GuardedBrowser(chromium, fetcher)


class GuardedBrowser:
    def __init__(self, chromium: Browser, fetcher: Fetcher) -> None:
        self._chromium, self._fetcher = chromium, fetcher

    async def render(self, html: str, url: str | None, timeout_s: float) -> str:
        """Return the page's HTML once scripts have run, with each element's box. With no `url`, it may load nothing.

        Raises ValueError, with a cause for the user.
        """
        html = SELF_CLOSED.sub(r"<\1\2></\1>", html)
        context = await self._chromium.new_context(
            viewport={"width": WIDTH, "height": HEIGHT}, offline=True, service_workers="block", accept_downloads=False
        )
        try:
            return await asyncio.wait_for(self._measured(context, html, url), timeout_s)
        except TimeoutError:
            raise ValueError(f"took more than {timeout_s:g} s to render; try it without --render") from None
        except Error as error:
            raise ValueError(f"could not be rendered: {error.message.splitlines()[0]}") from error
        finally:
            await context.close()

    async def _measured(self, context: BrowserContext, html: str, url: str | None) -> str:
        requests, turn, unanswered = count(), asyncio.Semaphore(MAX_CONCURRENT), set[int]()

        async def answer(route: Route) -> None:
            number, request = next(requests), route.request
            if number == 0:
                await route.fulfill(body=html.encode(errors="replace"), content_type="text/html; charset=utf-8")
            elif request.is_navigation_request():
                await route.fulfill(status=204)  # which leaves the page where it is
            elif url and number <= MAX_REQUESTS and request.method == "GET" and request.resource_type in RESOURCE_TYPES:
                unanswered.add(number)
                async with turn:
                    await self._pass_on(route)
                unanswered.remove(number)
            else:
                await route.abort()

        await context.route("**/*", answer)
        page = await context.new_page()
        await page.goto(url or SAVED_PAGE_URL, wait_until="commit")
        with suppress(TimeoutError):
            async with asyncio.timeout(SETTLING_S):
                await page.wait_for_function("document.readyState === 'complete'", polling=20)
                await page.evaluate(_SCROLL)
                while await asyncio.sleep(QUIET_S, True) and unanswered:
                    while unanswered:
                        await asyncio.sleep(QUIET_S / 10)
        return str(await page.evaluate(_MEASURE))

    async def _pass_on(self, route: Route) -> None:
        """Redirects are followed here, since the browser would follow them past the guard."""
        found = None
        with suppress(FetchError):
            found = await self._fetcher.follow(url) if (url := normalise(route.request.url)) else None
        with suppress(Error):  # The page may be closed by now.
            if found and found.status == 200:
                kind = f"{found.media_type}; charset={found.charset}" if found.charset else found.media_type
                await route.fulfill(body=found.body, content_type=kind)
            else:
                await route.abort()
