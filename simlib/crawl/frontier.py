"""One transaction's changes to a crawl's frontier. Its cost follows the links of its pages, not the frontier's size."""

from collections.abc import Iterable, Sequence

from simlib.crawl import revisits, tables, traps
from simlib.crawl.context import CrawlContext
from simlib.crawl.orders.order import Shares
from simlib.crawl.state import Crawl, Kind, KnownUrl, Pattern
from simlib.crawl.threads import thread_of
from simlib.crawl.visits import Found, Visit
from simlib.fetching.client import MOST_REDIRECTS
from simlib.fetching.urls import site_at
from simlib.store.database import Database
from simlib.store.keys import hash_key

URGENT = 1e30
NO_SITEMAP = "no sitemap"


class Frontier:
    def __init__(self, database: Database, course: CrawlContext, crawl: Crawl, now: float) -> None:
        self.database, self.course, self.crawl, self.now = database, course, crawl, now
        self._known: dict[int, KnownUrl] = {}
        self._asked: set[int] = set()
        self._changed: dict[int, KnownUrl] = {}
        self._tallies: list[tuple[str, bool]] = []
        """Patterns, and whether they have led to an article or to nothing."""

    def load(self, urls: Iterable[str]) -> dict[str, int]:
        """Read their rows in one query. Return their numbers."""
        numbers = {url: self.course.number_of(url) for url in set(urls)}
        if wanted := set(numbers.values()) - self._asked:
            self._known |= tables.known_urls(self.database, wanted)
            self._asked |= wanted
        return numbers

    def find(self, url: str) -> KnownUrl | None:
        return self._known.get(self.load([url])[url])

    def add(self, url: str, depth: int, kind: Kind = "page") -> KnownUrl:
        """The row of an address, to be changed."""
        return self.change(self.find(url) or self._discover(url, depth, kind))

    def change(self, page: KnownUrl) -> KnownUrl:
        self._known[page.number] = self._changed[page.number] = page
        self._asked.add(page.number)
        return page

    def hold(self, page: KnownUrl, reason: str) -> None:
        self.change(page)
        page.queue, page.run, page.outcome, page.reason = "held", self.crawl.run, "skipped", reason
        page.records = 0

    def chain_from(self, url: str) -> list[KnownUrl]:
        """The page at `url` and those that it redirects to, until they leave the frontier or loop."""
        chain: dict[str, KnownUrl] = {}
        target: str | None = url
        while target and target not in chain and (page := self.find(target)):
            chain[target], target = page, page.target
        return list(chain.values())

    def record(self, visits: Sequence[Visit], shares: dict[int, Shares]) -> None:
        """`shares` are by the number of each page that was read."""
        numbers = self.load([*(v.page.url for v in visits), *(link.url for v in visits for link in v.links)])
        pages = [self.add(visit.page.url, visit.page.depth) for visit in visits]
        are_first = [not page.checked for page in pages]
        for visit, page in zip(visits, pages, strict=True):
            self._note(visit, page)
            page.merit = shares[page.number].merit if page.number in shares else page.merit
        graph = {}
        for visit, page, is_first in zip(visits, pages, are_first, strict=True):
            if visit.target and (target := self._redirect(page, visit.target)):
                graph[page.number] = [target.number]
            elif visit.digest is not None:
                graph[page.number] = [numbers[link.url] for link in visit.links]
                self._follow(visit, page, graph[page.number], shares[page.number], is_first)
        tables.save_links(self.database, self.crawl.number, graph)

    def save(self) -> None:
        hosts = {}
        for page in self._changed.values():
            if page.queue == "done":
                page.due = revisits.due(page)
            elif page.queue != "held":
                hosts[page.host] = page.url
            is_new = page.queue in ("new", "held")
            page.priority = (
                URGENT if page.urgent else (self.course.order.priority if is_new else revisits.priority)(page)
            )
        tables.save(self.database, self._changed.values())
        for host, url in hosts.items():
            self.database.run("add_host", number=host, name=site_at(url))
            self.database.run("note_work", crawl=self.crawl.number, host=host)
        patterns = self.patterns(name for name, _ in self._tallies)
        for name, is_article in self._tallies:
            pattern = patterns[name]
            pattern.barren, pattern.articles = 0 if is_article else pattern.barren + 1, pattern.articles + is_article
        tables.save(self.database, patterns.values())
        self._changed, self._tallies = {}, []

    def patterns(self, names: Iterable[str]) -> dict[str, Pattern]:
        numbers = {name: hash_key(self.crawl.number, name) for name in set(names)}
        known = tables.patterns(self.database, numbers.values()) if numbers else {}
        return {name: known.get(number) or Pattern(number, self.crawl.number) for name, number in numbers.items()}

    def _discover(self, url: str, depth: int, kind: Kind) -> KnownUrl:
        page = self.course.unknown(url, depth, kind)
        page.sequence = self.crawl.discovered = self.crawl.discovered + 1
        page.queue = "new" if kind == "page" else "again"
        return page

    def _note(self, visit: Visit, page: KnownUrl) -> None:
        page.outcome, page.reason, page.records = visit.outcome, visit.reason, visit.new_records
        if visit.outcome is None:
            page.queue, page.urgent, page.attempts = "again", 0, page.attempts + 1
            return
        is_followed = bool(visit.target and self.course.scope.start_for(visit.target))
        if page.kind == "guess" and visit.outcome != "unchanged" and visit.digest is None and not is_followed:
            page.outcome, page.reason = "skipped", NO_SITEMAP
        else:
            self.crawl.fetched += visit.requested and not is_followed
        page.queue, page.run, page.urgent, page.attempts = "done" if visit.requested else "held", self.crawl.run, 0, 0
        if not visit.requested:
            return
        self._tallies += traps.tallies(visit, page)
        page.is_fruit |= traps.is_fruit(visit)
        if not page.checked or visit.new_records or visit.digest not in (None, page.digest):
            page.changed = self.now
        page.checked, page.target = self.now, visit.target
        if visit.digest is not None or visit.target:
            page.digest, page.etag, page.modified = visit.digest, visit.etag, visit.modified
            page.document = visit.stored_as

    def _redirect(self, page: KnownUrl, url: str) -> KnownUrl | None:
        """The target takes the page's place, and is held to the same rules as any address."""
        if not self.course.scope.start_for(url):
            return None
        chain = self.chain_from(url)
        if page in chain and all(each.run == self.crawl.run for each in chain):
            page.outcome, page.reason = "failed", "redirects in a loop"
            return None
        if page.redirects >= MOST_REDIRECTS and not chain:
            page.outcome, page.reason = "failed", "too many redirects"
            return None
        target = self.add(url, page.depth, page.kind)
        if not chain:
            target.redirects, target.off_topic, target.linkers = page.redirects + 1, page.off_topic, page.linkers
            target.trail = traps.extended(page.trail, traps.pattern_of(page.url))
        target.depth, target.score = min(target.depth, page.depth), target.score + page.score
        if target.run != self.crawl.run or target.queue == "held":
            target.queue, target.urgent = "new", 1
        return target

    def _follow(self, visit: Visit, page: KnownUrl, numbers: list[int], shares: Shares, is_first: bool) -> None:
        """A page that is read again passes its worth only to the links that are new to the crawl."""
        is_trusted = visit.is_new_wording or page.kind != "page"
        trail = traps.TRUSTED if is_trusted else traps.trail_from(page)
        pattern, off_topic = trail.split()[0], 0 if shares.on_topic else page.off_topic + 1
        is_old_article = visit.document and not is_first and not is_trusted
        self.crawl.links += len(numbers) * is_first
        gainers, thread = [], thread_of(page.url) if visit.new_records else None
        for at, (link, number, gain) in enumerate(zip(visit.links, numbers, shares.gains, strict=True)):
            if is_unknown := (target := self._known.get(number)) is None:
                target = self._discover(link.url, page.depth + 1, link.kind)
                target.trail, target.off_topic = trail, off_topic
            assert target
            longer = target.trail if is_old_article else traps.extended(target.trail, pattern)
            is_nearer = page.depth + 1 < target.depth or off_topic < target.off_topic or longer != target.trail
            if is_nearer:
                self._tallies += [(pattern, True)] * bool(target.is_fruit and longer != target.trail and not is_trusted)
                target.depth, target.trail = min(target.depth, page.depth + 1), longer
                target.off_topic = min(target.off_topic, off_topic)
                target.queue = "new" if target.queue == "held" else target.queue
            if gains := is_unknown or (is_first and target.queue in ("new", "held") and not target.checked):
                target.score, target.linkers = target.score + gain, target.linkers + 1
                gainers.append(at)
            # New posts may have moved the thread's others from page to page, so its pages come next.
            if goes_on := thread and thread == thread_of(link.url) and target.run != self.crawl.run:
                target.queue, target.urgent = "new", 1
            if self._heed_date(link, target) or is_nearer or gains or goes_on:
                self.change(target)
        self.course.order.weigh(visit, shares, [self._known[number] for number in numbers], gainers)

    def _heed_date(self, link: Found, page: KnownUrl) -> bool:
        """Whether what a sitemap or a feed says of a page changes its row."""
        if link.changed is None:
            return False
        has_moved = link.vouched and page.lastmod not in (None, link.changed)
        is_stale = page.checked and page.run != self.crawl.run and (has_moved or link.changed > page.checked)
        if is_stale and not page.attempts:
            page.queue, page.urgent = "new", 1
        if link.vouched and page.lastmod != link.changed:
            page.lastmod = link.changed
            return True
        return bool(is_stale)
