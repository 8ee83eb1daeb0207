"""The state of a crawl, as the store keeps it. Each type's fields are its table's columns, in order."""

from typing import Literal

from msgspec import Struct

Kind = Literal["page", "listing", "guess"]
"""A listing is a sitemap or a feed. A guess is where a sitemap usually is, and no fault if none is there."""
Queue = Literal["new", "again", "held", "done"]
"""Pages wait as "new", or to be looked at "again". A rule or a limit keeps the "held" ones from being fetched."""
Outcome = Literal["added", "new version", "unchanged", "skipped", "failed"]


class FrontierUrl(Struct, gc=False):
    """One URL of the frontier."""

    number: int
    crawl: int
    host: int
    url: str
    sequence: int
    """Rises in the order of discovery."""
    depth: int
    kind: Kind = "page"
    queue: Queue = "new"
    priority: float = 0
    """Highest first, within its queue."""
    urgent: int = 0
    """Whether it goes ahead of the order: a start URL, the target of a redirect, a page said to have changed."""
    score: float = 0
    """What the order has gathered for it: cash, rank, or how near the words around its links lie to a focus."""
    linkers: int = 0
    anchor: str = ""
    """The anchor text of the first link to it. This and the next three are a focus's."""
    merit: float = 0
    """What its anchor and URL promise; once it is read, what its text shows."""
    hubs: float = 0
    """How good its linkers are as hubs, summed."""
    off_topic: int = 0
    """The fewest off-topic pages between an on-topic one and it."""
    trail: str = ""
    """The patterns of the pages that led to it, the finder's first."""
    redirects: int = 0
    """How many in a row led to it."""
    attempts: int = 0
    run: int = 0
    """The run that its outcome is from."""
    outcome: Outcome | None = None
    reason: str | None = None
    target: str | None = None
    """Where it redirects to."""
    document: str | None = None
    """The id of the document that has its text."""
    records: int = 0
    """How many it added to the corpus, in that run."""
    is_fruit: int = 0
    """Whether it has had a new article, which makes the pages that lead to it worth following."""
    digest: int | None = None
    """Of its text, or for a page with no article, of its links."""
    etag: str | None = None
    modified: str | None = None
    lastmod: float | None = None
    """When a sitemap says that it last changed."""
    checked: float = 0
    changed: float = 0
    due: float = 0
    """The first run after this time looks at it again."""


class Crawl(Struct):
    number: int
    plan: str
    run: int = 0
    started: float = 0
    active: float = 0
    deadline: float = 0
    fetched: int = 0
    discovered: int = 0
    links: int = 0
    ranked: int = 0
    summary: str | None = None


class Host(Struct):
    number: int
    name: str
    worker: int | None
    leased_until: float
    crawl: int | None
    reserved: int
    last_request: float
    not_before: float
    failures: int


class UrlPattern(Struct):
    """The counts of one URL pattern, by which crawler traps are detected."""

    number: int
    crawl: int
    barren: int = 0
    """How many of its pages in a row led to no new article."""
    articles: int = 0
