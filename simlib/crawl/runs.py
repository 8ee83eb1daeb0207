"""The beginning and the end of a run: one pass of a crawl, whichever workers take part and however often they die."""

from collections import Counter

import msgspec

from simlib.crawl import tables
from simlib.crawl.context import CrawlContext, Settings, load_context, parse_settings
from simlib.crawl.frontier import NO_SITEMAP, Frontier
from simlib.crawl.graph import reorder
from simlib.crawl.plan import CrawlResult, Failure, Limit
from simlib.crawl.requests import Request
from simlib.crawl.responses import NO_TEXT, OUTSIDE
from simlib.crawl.scheduler import TOO_DEEP, TRAPPED
from simlib.crawl.state import Crawl, FrontierUrl
from simlib.errors import SimlibError
from simlib.fetching.urls import url_origin
from simlib.store.database import Database

STALE_S = 12 * 3600  # a run that died longer ago has missed a day's news, so the next begins at the start again
MAX_LISTED_FAILURES = 1000
_HINTS = {"a private address": "; only a URL on the command line, or one with allow_private, may be private"}


def begin_run(database: Database, request: Request, afresh: bool = False, restore_deleted: bool = False) -> Crawl:
    """Begin a run, or join the one that has not ended. `afresh` forgets what earlier runs saw."""
    context = CrawlContext(request.crawl, Settings(request.plan, request.source, restore_deleted), request.examples)
    context.order  # noqa: B018 - examples that make no focus fail here, and the others are read outside the lock
    plan = msgspec.json.encode(context.settings).decode()
    with database.writing("crawling"):
        now, crawl = database.now(), tables.get_crawl(database, context.crawl) or Crawl(context.crawl, plan)
        frontier = Frontier(database, context, crawl, now)
        if tables.get_examples(database, crawl.number) is None:
            examples = msgspec.msgpack.encode(request.examples)
            database.insert("crawl_examples", {"crawl": [crawl.number], "examples": [examples]})
        if forgets := afresh or restore_deleted:
            tables.clear_frontier(database, crawl)
        if forgets or not crawl.run or crawl.summary or now - crawl.active > STALE_S:
            _start_new_run(frontier)
        if not request.examples and parse_settings(crawl).plan.strategy != request.plan.strategy:
            reorder(frontier, {})
            crawl.ranked = 0
        crawl.plan, crawl.active, crawl.deadline = plan, now, now + request.plan.max_time
        tables.save(database, [crawl])
    return crawl


def _start_new_run(frontier: Frontier) -> None:
    database, crawl, plan = frontier.database, frontier.crawl, frontier.context.plan
    crawl.run, crawl.started, crawl.fetched, crawl.summary = crawl.run + 1, frontier.now, 0, None
    database.run("queue_held_urls", crawl=crawl.number)
    database.run("queue_due_urls", crawl=crawl.number, now=frontier.now)
    for url in plan.urls:
        start = frontier.add(url, 0)
        start.queue, start.urgent, start.attempts, start.reason = "new", 1, 0, None
    frontier.save()
    for query in ("forget_robots", "forget_work", "note_all_work"):
        database.run(query, crawl=crawl.number)


def add_sitemaps(frontier: Frontier, origin: str, named: list[str]) -> None:
    """Queue the sitemaps that robots.txt names; or, for a start URL's own origin, the usual one."""
    context = frontier.context
    if not context.plan.max_depth:
        return
    for url in filter(context.scope.find_start, named):
        if not frontier.find(url):
            frontier.add(url, 0, "listing")
    guess = f"{origin}/sitemap.xml"
    if not named and origin in map(url_origin, context.plan.urls) and not frontier.find(guess):
        frontier.add(guess, 0, "guess")


def end_run(frontier: Frontier, limit: Limit | None) -> None:
    """End a run and store its result. `limit` is what ends it, unless it has run out of pages."""
    database, crawl, context = frontier.database, frontier.crawl, frontier.context
    done = CrawlResult(urls=context.plan.urls, source=context.settings.source, fetched=crawl.fetched)
    _count_outcomes(frontier, done)
    given_up = {host: (name, why) for host, name, why in database.run("hosts_given_up", crawl=crawl.number)}
    limits: dict[Limit | None, object] = {
        limit: done.waiting,
        "depth": TOO_DEEP in done.skipped_reasons,
        "trap": TRAPPED in done.skipped_reasons,
        "site": given_up,
    }
    done.stopped_by = [name for name, applies in limits.items() if name and applies]
    failed = database.run("failed_urls", crawl=crawl.number, run=crawl.run, limit=MAX_LISTED_FAILURES)
    done.failures = [Failure(*row) for row in failed]
    chains = [frontier.chain_from(url) for url in context.plan.urls]
    host_faults = {host: why for host, (_, why) in given_up.items()}
    faults = [_explain_failure(chain, crawl.run, host_faults.get(chain[-1].host), limit) for chain in chains]
    done.errors = [f"can't crawl {url}: {why}" for url, why in zip(context.plan.urls, faults, strict=True) if why]
    done.reached = not all(faults)
    if done.reached:
        done.errors += [f"left the rest of {name} for the next run: {why}" for name, why in given_up.values()]
    crawl.summary = msgspec.json.encode(done).decode()
    database.run("forget_work", crawl=crawl.number)


def retire_crawl(database: Database, number: int) -> None:
    """Drop a crawl's frontier and examples. Its own row stays, so that those at work on it see their run end."""
    if not (crawl := tables.get_crawl(database, number)):
        return
    if not crawl.summary:
        end_run(Frontier(database, load_context(database, crawl), crawl, database.now()), None)
    tables.clear_frontier(database, crawl)
    for query in ("forget_robots", "forget_examples"):
        database.run(query, crawl=number)
    tables.save(database, [crawl])


def get_result(database: Database, number: int) -> CrawlResult | None:
    """Return the result of the crawl's latest run, if that has ended."""
    with database.reading():
        crawl = tables.get_crawl(database, number)
    if not crawl:
        raise SimlibError(f"{database.location} has no such crawl; a batch is for the store that handed it out")
    return msgspec.json.decode(crawl.summary, type=CrawlResult) if crawl.summary else None


def _count_outcomes(frontier: Frontier, done: CrawlResult) -> None:
    counts = Counter[str]()
    reasons = {"skipped": Counter[str](), "failed": Counter[str]()}
    rows = frontier.database.run("count_outcomes", crawl=frontier.crawl.number, run=frontier.crawl.run)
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
    done.unchanged += counts["unchanged"]
    done.skipped, done.failed = counts["skipped"], counts["failed"]
    done.skipped_reasons, done.failed_reasons = (dict(each.most_common()) for each in reasons.values())


def _explain_failure(chain: list[FrontierUrl], run: int, given_up: str | None, limit: Limit | None) -> str | None:
    """Return what kept a start URL from being read, given the pages that it leads through."""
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
