"""Decides when a page is stored under its canonical address.

A canonical link is believed only if the page that it names shows the same text. So a wrong or hostile one can neither
hide an article nor add to another's versions.
"""

from simlib.extract.page import Page
from simlib.fetching.urls import normalise, url_path, url_site


def base_url(page: Page, url: str) -> str:
    """Return the address that a page's links are relative to."""
    return (page.base and normalise(page.base, url)) or url


def canonical_url(page: Page, url: str) -> str | None:
    """Return the other address on its site that an article's canonical link names, if any."""
    claim = page.is_article and page.canonical and normalise(page.canonical, base_url(page, url))
    return claim if claim and claim != url and url_site(claim) == url_site(url) else None


def needs_verification(url: str, claim: str | None) -> bool:
    """Return whether a canonical address must be fetched to be believed. One that only adds https or www need not."""
    return claim is not None and url_path(claim) != url_path(url)


def unverified_id(url: str, claim: str | None) -> str:
    """Return the id of a page whose canonical address has not been verified by fetching it."""
    return url if needs_verification(url, claim) else claim or url
