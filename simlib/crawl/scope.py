"""Decides which URLs belong to a crawl, and which are spellings of one page."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

from simlib.crawl.plan import Plan
from simlib.fetching.urls import url_path, url_site
from simlib.identity import page_address


def strip_url(url: str) -> str:
    """Return the URL without what often varies among the addresses of one page: scheme, www, a last slash, index.html,
    the query.
    """
    return "".join(page_address(url)[:2])


def may_be_one_page(a: str, b: str) -> bool:
    """Return whether they are alike but for further parameters. If they also show one text, they are."""
    first, second = (set(page_address(url)[2:]) for url in (a, b))
    return strip_url(a) == strip_url(b) and (first <= second or second <= first)


class Scope:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._starts = {url_site(url): url for url in reversed(plan.urls)}

    def find_start(self, url: str) -> str | None:
        """Return the start URL whose site it is on, if there is one."""
        site = url_site(url)
        while site not in self._starts and self._plan.subdomains and "." in site:
            site = site.partition(".")[2]
        return self._starts.get(site)

    def admits(self, url: str) -> bool:
        """Return whether `include` and `exclude` let it through."""
        plan = self._plan
        return (not plan.include or _matches(url, plan.include)) and not _matches(url, plan.exclude)


def _matches(url: str, prefixes: list[str]) -> bool:
    return any(fnmatchcase(unquote(url if "://" in prefix else url_path(url)), _glob(prefix)) for prefix in prefixes)


def _glob(prefix: str) -> str:
    """Return a pattern for what starts with `prefix`. In a URL, ? and [ stand for themselves."""
    rooted = prefix if prefix.startswith(("/", "*")) or "://" in prefix else f"/{prefix}"
    return re.sub(r"[?\[]", r"[\g<0>]", unquote(rooted)) + "*"
