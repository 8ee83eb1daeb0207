"""One transaction's changes to a crawl's frontier. Its cost follows the links of its pages, not the frontier's size."""

from collections.abc import Iterable, Sequence

from simlib.crawl import revisits, tables, traps
from simlib.crawl.context import CrawlContext
from simlib.crawl.fetch_results import FetchResult, LinkScores, Outlink
from simlib.crawl.state import Crawl, FrontierUrl, Kind, UrlPattern
from simlib.crawl.threads import thread_key
from simlib.fetching.client import MAX_REDIRECTS
from simlib.fetching.urls import url_site
from simlib.store.database import Database
from simlib.store.keys import hash_key

URGENT = 1e30
NO_SITEMAP = "no sitemap"


class Frontier:
    """A cache of frontier rows, which collects changes until `save` writes them."""

    def __init__(self, database: Database, context: CrawlContext, crawl: Crawl, now: float) -> None:
        self.database, self.context, self.crawl, self.now = database, context, crawl, now
        self._known: dict[int, FrontierUrl] = {}
        self._loaded: set[int] = set()
        self._changed: dict[int, FrontierUrl] = {}
        self._tallies: list[tuple[str, bool]] = []
        """Patterns, and whether they have led to an article or to nothing."""

    def load(self, urls: Iterable[str]) -> dict[str, int]:
        """Read the rows of these URLs in one query, and return each URL's number."""
        numbers = {url: self.context.url_number(url) for url in set(urls)}
        if missing := set(numbers.values()) - self._loaded:
            self._known |= tables.get_urls(self.database, missing)
            self._loaded |= missing
        return numbers

    def find(self, url: str) -> FrontierUrl | None:
        return self._known.get(self.load([url])[url])

    def add(self, url: str, depth: int, kind: Kind = "page") -> FrontierUrl:
        """Return the row of a URL, new or known, and mark it as changed."""
        return self.change(self.find(url) or self._discover(url, depth, kind))

    def change(self, page: FrontierUrl) -> FrontierUrl:
        """Mark a row as changed, and return it."""
        self._known[page.number] = self._changed[page.number] = page
        self._loaded.add(page.number)
        return page

    def hold(self, page: FrontierUrl, reason: str) -> None:
        """Keep a page from being fetched in this run."""
        self.change(page)
        page.queue, page.run, page.outcome, page.reason = "held", self.crawl.run, "skipped", reason
        page.records = 0

    def chain_from(self, url: str) -> list[FrontierUrl]:
        """Return the page at `url` and those that it redirects to, until they leave the frontier or loop."""
        chain: dict[str, FrontierUrl] = {}
        target: str | None = url
        while target and target not in chain and (page := self.find(target)):
            chain[target], target = page, page.target
        return list(chain.values())

    def record(self, results: Sequence[FetchResult], shares: dict[int, LinkScores]) -> None:
        """Apply fetch results to their pages' rows, and add the links that they found.

        `shares` are by the number of each page that was read.
        """
        numbers = self.load([*(r.page.url for r in results), *(link.url for r in results for link in r.links)])
        pages = [self.add(result.page.url, result.page.depth) for result in results]
        are_first = [not page.checked for page in pages]
        for result, page in zip(results, pages, strict=True):
            self._record_outcome(result, page)
            page.merit = shares[page.number].merit if page.number in shares else page.merit
        graph = {}
        for result, page, is_first in zip(results, pages, are_first, strict=True):
            if result.target and (target := self._redirect(page, result.target)):
                graph[page.number] = [target.number]
            elif result.digest is not None:
                graph[page.number] = [numbers[link.url] for link in result.links]
                self._add_links(result, page, graph[page.number], shares[page.number], is_first)
        tables.save_links(self.database, self.crawl.number, graph)

    def save(self) -> None:
        """Write the changed rows with their new priorities, and update the counts of URL patterns."""
        hosts = {}
        for page in self._changed.values():
            if page.queue == "done":
                page.due = revisits.next_due(page)
            elif page.queue != "held":
                hosts[page.host] = page.url
            priority = self.context.order.priority if page.queue in ("new", "held") else revisits.priority
            page.priority = URGENT if page.urgent else priority(page)
        tables.save(self.database, self._changed.values())
        for host, url in hosts.items():
            self.database.run("add_host", number=host, name=url_site(url))
            self.database.run("note_work", crawl=self.crawl.number, host=host)
        patterns = self.patterns(name for name, _ in self._tallies)
        for name, is_article in self._tallies:
            pattern = patterns[name]
            pattern.barren, pattern.articles = 0 if is_article else pattern.barren + 1, pattern.articles + is_article
        tables.save(self.database, patterns.values())
        self._changed, self._tallies = {}, []

    def patterns(self, names: Iterable[str]) -> dict[str, UrlPattern]:
        numbers = {name: hash_key(self.crawl.number, name) for name in set(names)}
        known = tables.get_patterns(self.database, numbers.values()) if numbers else {}
        return {name: known.get(number) or UrlPattern(number, self.crawl.number) for name, number in numbers.items()}

    def _discover(self, url: str, depth: int, kind: Kind) -> FrontierUrl:
        page = self.context.unknown(url, depth, kind)
        page.sequence = self.crawl.discovered = self.crawl.discovered + 1
        page.queue = "new" if kind == "page" else "again"
        return page

    def _record_outcome(self, result: FetchResult, page: FrontierUrl) -> None:
        page.outcome, page.reason, page.records = result.outcome, result.reason, result.new_records
        if result.outcome is None:
            page.queue, page.urgent, page.attempts = "again", 0, page.attempts + 1
            return
        is_followed = bool(result.target and self.context.scope.find_start(result.target))
        if page.kind == "guess" and result.outcome != "unchanged" and result.digest is None and not is_followed:
            page.outcome, page.reason = "skipped", NO_SITEMAP
        else:
            self.crawl.fetched += result.requested and not is_followed
        page.queue, page.run, page.urgent, page.attempts = "done" if result.requested else "held", self.crawl.run, 0, 0
        if not result.requested:
            return
        self._tallies += traps.tally_patterns(result, page)
        page.is_fruit |= traps.has_new_article(result)
        if not page.checked or result.new_records or result.digest not in (None, page.digest):
            page.changed = self.now
        page.checked, page.target = self.now, result.target
        if result.digest is not None or result.target:
            page.digest, page.etag, page.modified = result.digest, result.etag, result.modified
            page.document = result.stored_as

    def _redirect(self, page: FrontierUrl, url: str) -> FrontierUrl | None:
        """Queue a redirect's target in the page's place. It is held to the same rules as any URL."""
        if not self.context.scope.find_start(url):
            return None
        chain = self.chain_from(url)
        if page in chain and all(each.run == self.crawl.run for each in chain):
            page.outcome, page.reason = "failed", "redirects in a loop"
            return None
        if page.redirects >= MAX_REDIRECTS and not chain:
            page.outcome, page.reason = "failed", "too many redirects"
            return None
        target = self.add(url, page.depth, page.kind)
        if not chain:
            target.redirects, target.off_topic, target.linkers = page.redirects + 1, page.off_topic, page.linkers
            target.trail = traps.extend_trail(page.trail, traps.url_pattern(page.url))
        target.depth, target.score = min(target.depth, page.depth), target.score + page.score
        if target.run != self.crawl.run or target.queue == "held":
            target.queue, target.urgent = "new", 1
        return target

    def _add_links(
        self, result: FetchResult, page: FrontierUrl, numbers: list[int], shares: LinkScores, is_first: bool
    ) -> None:
        """Add a page's links to the frontier.

        A page that is read again passes its worth only to the links that are new to the crawl.
        """
        is_trusted = result.is_new_wording or page.kind != "page"
        trail = traps.TRUSTED if is_trusted else traps.start_trail(page)
        pattern, off_topic = trail.split()[0], 0 if shares.on_topic else page.off_topic + 1
        is_old_article = result.document and not is_first and not is_trusted
        self.crawl.links += len(numbers) * is_first
        gainers, thread = [], thread_key(page.url) if result.new_records else None
        for at, (link, number, gain) in enumerate(zip(result.links, numbers, shares.gains, strict=True)):
            if is_unknown := (target := self._known.get(number)) is None:
                target = self._discover(link.url, page.depth + 1, link.kind)
                target.trail, target.off_topic = trail, off_topic
            assert target
            longer = target.trail if is_old_article else traps.extend_trail(target.trail, pattern)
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
            if goes_on := thread and thread == thread_key(link.url) and target.run != self.crawl.run:
                target.queue, target.urgent = "new", 1
            if self._apply_date(link, target) or is_nearer or gains or goes_on:
                self.change(target)
        self.context.order.weigh(result.links, shares, [self._known[number] for number in numbers], gainers)

    def _apply_date(self, link: Outlink, page: FrontierUrl) -> bool:
        """Apply the date that a sitemap or a feed gives for a page. Return whether its row changed."""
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
