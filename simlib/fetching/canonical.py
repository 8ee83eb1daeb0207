"""The one rule by which a page goes under another address than its own.

A page's word that it is another is taken only if that other shows the same text. So a wrong or hostile canonical link
can neither hide an article nor add to another's versions.
"""

from simlib.extract.page import Page
from simlib.fetching.urls import normalise, path_of, site_at


def base_of(page: Page, url: str) -> str:
    """What its links are relative to."""
    return (page.base and normalise(page.base, url)) or url


def claim_of(page: Page, url: str) -> str | None:
    """The other page of its site that an article claims to be."""
    claim = page.is_article and page.canonical and normalise(page.canonical, base_of(page, url))
    return claim if claim and claim != url and site_at(claim) == site_at(url) else None


def needs_proof(url: str, claim: str | None) -> bool:
    """A claim that only respells the address with https or www needs none."""
    return claim is not None and path_of(claim) != path_of(url)


def own_id(url: str, claim: str | None) -> str:
    """Of a page that is not proven to be another."""
    return url if needs_proof(url, claim) else claim or url
