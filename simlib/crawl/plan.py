"""The settings of a crawl, and its result."""

from typing import Literal

from msgspec import Struct

STRATEGIES = ("bfs", "dfs", "pagerank", "opic")
Limit = Literal["pages", "time", "depth", "trap", "site"]


class Plan(Struct, frozen=True, kw_only=True):
    """A crawl's settings. The limits are for one run; what they leave waits for the next."""

    urls: list[str]
    collection: str | None = None
    """By default, the host of the start URL."""
    strategy: str = "opic"
    max_pages: int = 10_000
    """Three hours' worth, at the default delay."""
    max_depth: int = 1000
    """Links from a start URL. A list that only links to its next page is as deep as it is long."""
    max_time: float = 6 * 3600
    """Seconds."""
    max_barren: int = 15
    """Addresses of one pattern in a row that may lead to no new article: more than a year of empty months."""
    delay: float = 1
    """Seconds from a host's answer to the next request to it, unless its robots.txt asks for more."""
    timeout: float = 60
    """Seconds for one answer."""
    include: list[str] = []
    """If there are any, only paths that begin with one of these are fetched. `*` stands for anything."""
    exclude: list[str] = []
    subdomains: bool = False
    records: bool = False
    """Whether each comment, review or post becomes a document too."""
    allow_private: bool = False
    """Whether the hosts of the start URLs, and no others, may be private addresses."""


class SavedSource(Struct, frozen=True, kw_only=True):
    """A site or a drop folder that is saved by name, for the daily run."""

    name: str
    kind: Literal["site", "folder"]
    plan: Plan | None = None
    """Of a site."""
    examples: int = 0
    """How many example documents are stored as a site's focus."""
    path: str | None = None
    """Of a folder; absolute."""
    collection: str | None = None
    """Of a folder."""
    stable_ids: bool = False
    """Of a folder: whether rows with one id are versions of one document, whichever files they come in."""


class Failure(Struct, frozen=True):
    url: str
    reason: str


class CrawlResult(Struct, kw_only=True):
    """What one run of a crawl did, over all its workers and restarts."""

    urls: list[str]
    source: str | None = None
    fetched: int = 0
    """Pages that were requested, and that count against the limit. Redirects within the site and retries don't."""
    stored: int = 0
    """New documents, and further versions."""
    new_versions: int = 0
    records: int = 0
    """New or changed ones, which `stored` does not count."""
    unchanged: int = 0
    """Whether the site said so, or its text did; and the articles that were not due for another look."""
    skipped: int = 0
    failed: int = 0
    waiting: int = 0
    """For the next run."""
    skipped_reasons: dict[str, int] = {}
    failed_reasons: dict[str, int] = {}
    stopped_by: list[Limit] = []
    """The limits that kept it from some page. "site" is for a host that is down, or that asked for a long pause."""
    failures: list[Failure] = []
    """The pages that could not be read in full, up to a thousand."""
    errors: list[str] = []
    """The start URLs that could not be crawled, and the hosts that were given up."""
    reached: bool = True
    """Whether any start URL could be crawled."""
