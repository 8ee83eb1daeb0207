"""What every step needs to know of the run that it works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from simlib.crawl.orders import ORDERS
from simlib.crawl.orders.focused import Focused
from simlib.crawl.orders.order import Order
from simlib.crawl.plan import Plan
from simlib.crawl.scope import Scope
from simlib.crawl.state import Crawl, Kind, KnownUrl
from simlib.fetching.urls import site_at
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
        from simlib.crawl.focus_examples import focus_of

        return Focused(focus_of(self.examples))

    def number_of(self, url: str) -> int:
        return hash_key(self.crawl, url)

    def unknown(self, url: str, depth: int, kind: Kind = "page") -> KnownUrl:
        """The row of an address that the frontier lacks."""
        return KnownUrl(self.number_of(url), self.crawl, hash_key(site_at(url)), url, 0, depth, kind)


def settings_of(crawl: Crawl) -> Settings:
    return msgspec.json.decode(crawl.plan, type=Settings)


def course_of(database: Database, crawl: Crawl) -> CrawlContext:
    [(examples,)] = database.run("crawl_examples", crawl=crawl.number)
    return CrawlContext(crawl.number, settings_of(crawl), msgspec.msgpack.decode(bytes(examples), type=list[str]))
