"""Renders pages in headless Chromium, for callers that have no event loop."""

from collections.abc import Collection
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Self

from simlib.errors import SimlibError
from simlib.fetching.client import Fetcher
from simlib.fetching.thread import NetworkThread

TIMEOUT_S = 60  # for one page


class Renderer:
    """One browser for many pages, which share nothing. Only the hosts of the `trusted` URLs may be private."""

    def __init__(self, trusted: Collection[str] = ()) -> None:
        if not find_spec("playwright"):
            raise SimlibError("rendering needs the extra `render`: in simlib's folder, run pip install '.[render]'")
        self._trusted = trusted

    def __enter__(self) -> Self:
        from simlib.fetching.browser import Browser

        with ExitStack() as stack:
            self._network = stack.enter_context(NetworkThread())
            fetcher = self._network.opened(Fetcher(self._trusted))
            self._browser = self._network.start(Browser(fetcher).__aenter__()).result()
            stack.callback(lambda: self._network.start(self._browser.__aexit__()).result())
            self._open = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()

    def render(self, html: str, url: str | None = None, timeout_s: float = TIMEOUT_S) -> str:
        """Return a page's HTML as rendered, for `find_records(…, measured=True)`.

        With no `url` it loads nothing. Raises ValueError with a cause for the user.
        """
        return self._network.start(self._browser.render(html, url, timeout_s)).result()
