"""Renders pages in headless Chromium, for callers that have no event loop."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from simlib.errors import SimlibError
from simlib.fetching.client import Fetcher
from simlib.fetching.thread import NetworkThread

TIMEOUT_S = 60  # for one page


@contextmanager
def open_renderer(trusted: Collection[str] = ()) -> Iterator[Callable[..., str]]:
    """Yield a function that renders pages in one browser. The pages share nothing.

    Only the hosts of the `trusted` URLs may be private.
    """
    if not find_spec("playwright"):
        raise SimlibError("rendering needs the extra `render`: in simlib's folder, run pip install '.[render]'")
    from simlib.fetching.browser import open_browser

    def render(html: str, url: str | None = None, timeout_s: float = TIMEOUT_S) -> str:
        """Return a page's HTML as rendered, for `find_records(…, measured=True)`.

        With no `url` it loads nothing. Raises ValueError with a cause for the user.
        """
        return network.start(browser.render(html, url, timeout_s)).result()

    with NetworkThread() as network:
        opening = open_browser(network.opened(Fetcher(trusted)))
        browser = network.start(opening.__aenter__()).result()
        try:
            yield render
        finally:  # Closing needs the browser's own tasks, which the thread cancels as it ends.
            network.start(opening.__aexit__(None, None, None)).result()
