"""The settings, scope and order of the crawl that a worker is running."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from simlib.crawl import tables
from simlib.crawl.orders import ORDERS
from simlib.crawl.orders.focused import Focused
from simlib.crawl.orders.order import Order
from simlib.crawl.plan import Plan
from simlib.crawl.scope import Scope
from simlib.crawl.state import Crawl, FrontierUrl, Kind
from simlib.fetching.urls import url_site
from simlib.store.database import Database
from simlib.store.keys import hash_key


class Settings(msgspec.Struct, frozen=True):
    """A crawl's `plan` column."""

    plan: Plan
    source: str | None = None
    restore_deleted: bool = False


@dataclass
class CrawlContext:
    crawl: int
    settings: Settings
    examples: Sequence[str]

    @property
    def plan(self) -> Plan:
        return self.settings.plan

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.plan)

    @cached_property
    def order(self) -> Order:
        if not self.examples:
            return ORDERS[self.plan.strategy]()
        from simlib.crawl.focus_examples import build_focus

        return Focused(build_focus(self.examples))

    def url_number(self, url: str) -> int:
        """Return the key of a URL's row in this crawl's frontier."""
        return hash_key(self.crawl, url)

    def unknown(self, url: str, depth: int, kind: Kind = "page") -> FrontierUrl:
        """Return a new row for a URL that is not in the frontier."""
        return FrontierUrl(self.url_number(url), self.crawl, hash_key(url_site(url)), url, 0, depth, kind)


def parse_settings(crawl: Crawl) -> Settings:
    return msgspec.json.decode(crawl.plan, type=Settings)


def load_context(database: Database, crawl: Crawl) -> CrawlContext:
    return CrawlContext(crawl.number, parse_settings(crawl), tables.get_examples(database, crawl.number) or [])
