"""The ways to crawl: alone, as one of several equal peers, or in batches that a coordinator hands out. They mix."""

import re
from collections.abc import Iterable, Sequence

from simlib.crawl.plan import CrawlResult
from simlib.crawl.requests import Request
from simlib.crawl.runs import begin, summary_of
from simlib.crawl.worker import Assignment, work
from simlib.errors import SimlibError
from simlib.progress import Progress, no_progress
from simlib.store.database import Database

_BATCH = re.compile(r"([0-9a-f]{16})-([0-9a-f]{16})-([0-9a-f]{16})")


def crawl(database: Database, request: Request, progress: Progress = no_progress, **how: bool) -> CrawlResult:
    """`crawl_all` for one request. Raises SimlibError if none of its start URLs can be crawled."""
    done = crawl_all(database, [request], progress, **how)[0]
    if not done.reached:
        raise SimlibError("; ".join(done.errors))
    return done


def crawl_all(
    database: Database,
    requests: Sequence[Request],
    progress: Progress = no_progress,
    *,
    afresh: bool = False,
    restore_deleted: bool = False,
) -> list[CrawlResult]:
    """Side by side, to their ends. A run that another process has begun is joined, and one that died is resumed."""
    crawls = [begin(database, request, afresh, restore_deleted).number for request in requests]
    return _to_the_end(database, crawls, progress)


def join(database: Database, progress: Progress = no_progress) -> list[CrawlResult]:
    """Work on every run that has not ended, with its own settings."""
    return _to_the_end(database, [each.crawl for each in _running(database)], progress)


def hand_out(
    database: Database, requests: Sequence[Request], *, afresh: bool = False, restore_deleted: bool = False
) -> list[str]:
    """Begin or resume the runs, and fetch nothing. Return a batch's id for each host that has work."""
    batches = []
    for request in requests:
        begun = begin(database, request, afresh, restore_deleted)
        with database.reading():
            hosts = [host for _, host, *_ in database.run("hosts_with_work", crawl=begun.number)]
        # With no host left, a batch is still needed to end the run.
        batches += ["-".join(f"{n % 2**64:016x}" for n in (begun.number, begun.run, host)) for host in hosts or [0]]
    return list(dict.fromkeys(batches))


def work_on(database: Database, *batches: str, progress: Progress = no_progress) -> int:
    """Crawl the batches' hosts, and any that they lead to. Return how many pages this call asked for.

    It is safe to kill, to repeat, and to run twice at once. The last batch of a run ends it.
    """
    assignments = [_assignment(batch) for batch in batches]
    for assignment in assignments:
        summary_of(database, assignment.crawl)
    return work(database, assignments, progress)


def summaries(database: Database, batches: Iterable[str]) -> list[CrawlResult]:
    """One for each of the batches' runs that has ended."""
    crawls = dict.fromkeys(_assignment(batch).crawl for batch in batches)
    return [done for number in crawls if (done := summary_of(database, number))]


def _to_the_end(database: Database, crawls: list[int], progress: Progress) -> list[CrawlResult]:
    """If a next run begins before this process has seen the last one's summary, it works on that one too."""
    done: dict[int, CrawlResult] = {}
    while left := set(crawls) - done.keys():
        work(database, [each for each in _running(database) if each.crawl in left], progress)
        done |= {number: summary for number in left if (summary := summary_of(database, number))}
    return [done[number] for number in crawls]


def _running(database: Database) -> list[Assignment]:
    with database.reading():
        return [Assignment(*row) for row in database.run("running_crawls")]


def _assignment(batch: str) -> Assignment:
    if not (parts := _BATCH.fullmatch(batch.strip())):
        raise SimlibError(f"{batch!r} is not a batch; `simlib crawl --hand-out` prints them")
    return Assignment(*(int.from_bytes(bytes.fromhex(part), signed=True) for part in parts.groups()))
