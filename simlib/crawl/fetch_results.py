"""The result of fetching one URL of the frontier."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from simlib.crawl.state import FrontierUrl, Kind, Outcome
from simlib.document import Document


class Outlink(NamedTuple):
    """A link within the crawl's scope."""

    url: str
    anchor: str = ""
    context: str = ""
    kind: Kind = "page"
    changed: float | None = None
    """When a sitemap or a feed says that its target last changed."""
    vouched: bool = False
    """Whether it has not changed since, either. A feed's dates often stay as they are when an article is edited."""


class LinkScores(NamedTuple):
    """What a fetched page passes on to its links."""

    gains: Sequence[float]
    """One for each link, to be added to its target's score. To a focus, how near the words around it lie."""
    on_topic: bool = True
    merit: float = 0
    """To a focus, how far the page stands out from the crawl's usual one; 0 if it does not."""
    anchors: Sequence[float] = ()
    """To a focus, the merit that each link promises."""
    relevance: float = 0
    """The cosine of the page and a focus's topic."""


class FetchResult(Struct):
    page: FrontierUrl
    outcome: Outcome | None = None
    """None while its document is not yet stored, or if it is to be tried again."""
    reason: str | None = None
    requested: bool = True
    """If not, robots.txt held it back."""
    document: Document | None = None
    """An article, under the address that it was fetched from."""
    records: list[Document] = []
    """Its comments, reviews or posts, if the crawl asks for them."""
    new_records: int = 0
    stored_as: str | None = None
    canonical: str | None = None
    """Another page of its site, which it claims to be."""
    target: str | None = None
    """Of a redirect."""
    title: str = ""
    text: str = ""
    links: list[Outlink] = []
    digest: int | None = None
    """None unless its content was read."""
    is_new_text: bool = False
    is_new_wording: bool = False
    """Whether it is new to the crawl by more than its digits."""
    etag: str | None = None
    modified: str | None = None
