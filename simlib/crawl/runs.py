"""The beginning and the end of a run: one pass of a crawl, whichever workers take part and however often they die."""

from collections import Counter

import msgspec

from simlib.crawl import tables
from simlib.crawl.context import CrawlContext, Settings, course_of, settings_of
from simlib.crawl.frontier import NO_SITEMAP, Frontier
from simlib.crawl.graph import reorder
from simlib.crawl.plan import CrawlResult, Failure, Limit
from simlib.crawl.requests import Request
from simlib.crawl.responses import NO_TEXT, OUTSIDE
from simlib.crawl.scheduler import TOO_DEEP, TRAPPED
from simlib.crawl.state import Crawl, KnownUrl
from simlib.errors import SimlibError
from simlib.fetching.urls import origin_of
from simlib.store.database import Database

STALE_S = 12 * 3600  # a run that died longer ago has missed a day's news, so the next begins at the start again
MOST_FAILURES = 1000
_HINTS = {"a private address": "; only a URL on the command line, or one with allow_private, may be private"}


def begin(database: Database, request: Request, afresh: bool = False, restore_deleted: bool = False) -> Crawl:
    """Begin a run, or join the one that has not ended. `afresh` forgets what earlier runs saw."""
    course = CrawlContext(request.crawl, Settings(request.plan, request.source, restore_deleted), request.examples)
    course.order  # noqa: B018 - examples that make no focus fail here, and the others are read outside the lock
    plan = msgspec.json.encode(course.settings).decode()
    with database.writing("crawling"):
        now, crawl = database.now(), tables.crawl_of(database, course.crawl) or Crawl(course.crawl, plan)
        pages = Frontier(database, course, crawl, now)
        if not database.run("crawl_examples", crawl=crawl.number):
            examples = msgspec.msgpack.encode(request.examples)
            database.insert("crawl_examples", {"crawl": [crawl.number], "examples": [examples]})
        if forgets := afresh or restore_deleted:
            tables.forget(database, crawl.number)
            crawl.links = crawl.ranked = 0
        if forgets or not crawl.run or crawl.summary or now - crawl.active > STALE_S:
            _queue_anew(pages)
        if not request.examples and settings_of(crawl).plan.strategy != request.plan.strategy:
            reorder(pages, {})
            crawl.ranked = 0
        crawl.plan, crawl.active, crawl.deadline = plan, now, now + request.plan.max_time
        tables.save(database, [crawl])
    return crawl


def _queue_anew(pages: Frontier) -> None:
    database, crawl, plan = pages.database, pages.crawl, pages.course.plan
    crawl.run, crawl.started, crawl.fetched, crawl.summary = crawl.run + 1, pages.now, 0, None
    database.run("queue_held_urls", crawl=crawl.number)
    database.run("queue_due_urls", crawl=crawl.number, now=pages.now)
    for url in plan.urls:
        start = pages.add(url, 0)
        start.queue, start.urgent, start.attempts, start.reason = "new", 1, 0, None
    pages.save()
    for query in ("forget_robots", "forget_work", "note_all_work"):
        database.run(query, crawl=crawl.number)


def add_sitemaps(pages: Frontier, origin: str, named: list[str]) -> None:
    """Those that robots.txt names; or, for a start URL's own origin, the usual one."""
    course = pages.course
    if not course.plan.max_depth:
        return
    for url in filter(course.scope.start_for, named):
        if not pages.find(url):
            pages.add(url, 0, "listing")
    if not named and origin in map(origin_of, course.plan.urls) and not pages.find(guess := f"{origin}/sitemap.xml"):
        pages.add(guess, 0, "guess")


def end(pages: Frontier, limit: Limit | None) -> None:
    """`limit` is what ends it, unless it has run out of pages."""
    database, crawl, course = pages.database, pages.crawl, pages.course
    done = CrawlResult(urls=course.plan.urls, source=course.settings.source, fetched=crawl.fetched)
    _count(pages, done)
    given_up = {host: (name, why) for host, name, why in database.run("hosts_given_up", crawl=crawl.number)}
    limits: dict[Limit | None, object] = {
        limit: done.waiting,
        "depth": TOO_DEEP in done.skipped_reasons,
        "trap": TRAPPED in done.skipped_reasons,
        "site": given_up,
    }
    done.stopped_by = [name for name, applies in limits.items() if name and applies]
    failed = database.run("failed_urls", crawl=crawl.number, run=crawl.run, limit=MOST_FAILURES)
    done.failures = [Failure(*row) for row in failed]
    chains = [pages.chain_from(url) for url in course.plan.urls]
    faults = [_fault(chain, crawl.run, given_up.get(chain[-1].host, ("", None))[1], limit) for chain in chains]
    done.errors = [f"can't crawl {url}: {why}" for url, why in zip(course.plan.urls, faults, strict=True) if why]
    done.reached = not all(faults)
    done.errors += [
        f"left the rest of {name} for the next run: {why}" for name, why in given_up.values()
    ] * done.reached
    crawl.summary = msgspec.json.encode(done).decode()
    database.run("forget_work", crawl=crawl.number)


def retire(database: Database, number: int) -> None:
    """Drop a crawl's frontier and examples. Its own row stays, so that those at work on it see their run end."""
    if not (crawl := tables.crawl_of(database, number)):
        return
    if not crawl.summary:
        end(Frontier(database, course_of(database, crawl), crawl, database.now()), None)
    tables.forget(database, number)
    for query in ("forget_robots", "forget_examples"):
        database.run(query, crawl=number)
    crawl.links = crawl.ranked = 0
    tables.save(database, [crawl])


def summary_of(database: Database, number: int) -> CrawlResult | None:
    """Of the crawl's latest run, if that has ended."""
    with database.reading():
        crawl = tables.crawl_of(database, number)
    if not crawl:
        raise SimlibError(f"{database.location} has no such crawl; a batch is for the store that handed it out")
    return msgspec.json.decode(crawl.summary, type=CrawlResult) if crawl.summary else None


def _count(pages: Frontier, done: CrawlResult) -> None:
    counts = Counter[str]()
    reasons = {"skipped": Counter[str](), "failed": Counter[str]()}
    rows = pages.database.run("count_outcomes", crawl=pages.crawl.number, run=pages.crawl.run)
    for queue, outcome, reason, count, with_document, records in rows:
        done.records += int(records)
        if queue in ("new", "again"):
            done.waiting += count
        elif outcome is None:
            done.unchanged += with_document
        elif reason != NO_SITEMAP:
            counts[outcome] += count
            reasons.get(outcome, Counter())[reason] += count
    done.stored, done.new_versions = counts["added"] + counts["new version"], counts["new version"]
    done.unchanged, done.skipped, done.failed = (
        done.unchanged + counts["unchanged"],
        counts["skipped"],
        counts["failed"],
    )
    done.skipped_reasons, done.failed_reasons = (dict(each.most_common()) for each in reasons.values())


def _fault(chain: list[KnownUrl], run: int, given_up: str | None, limit: Limit | None) -> str | None:
    """What kept a start URL from being read, given the pages that it leads through."""
    last = next((page for page in chain if page.run != run or page.outcome == "failed"), chain[-1])
    if last.queue in ("new", "again"):
        too_late = "the time ran out before it was read" if limit == "time" else None
        why = given_up or (last.reason if last.attempts else too_late)
    elif last.reason == OUTSIDE:
        return f"it redirects to {last.target}, which is another site; crawl that address instead"
    else:
        why = last.reason if last.outcome == "failed" or last.queue == "held" or last.reason == NO_TEXT else None
    if not why:
        return None
    return (why if last is chain[0] else f"it leads to {last.url}: {why}") + _HINTS.get(why, "")
