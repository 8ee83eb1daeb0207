"""The entry points: crawl alone, as one of several peers, or in batches that a coordinator hands out.

One run may use all three.
"""

import re
from collections.abc import Iterable, Sequence

from simlib.crawl import tables
from simlib.crawl.plan import CrawlResult
from simlib.crawl.requests import Request
from simlib.crawl.runs import begin_run, get_result
from simlib.crawl.worker import Assignment, run_worker
from simlib.errors import SimlibError
from simlib.progress import Progress, no_progress
from simlib.store.database import Database

_BATCH = re.compile(r"([0-9a-f]{16})-([0-9a-f]{16})-([0-9a-f]{16})")


def crawl(
    database: Database,
    request: Request,
    progress: Progress = no_progress,
    *,
    afresh: bool = False,
    restore_deleted: bool = False,
) -> CrawlResult:
    """Run one crawl to its end. Raises SimlibError if none of its start URLs can be crawled."""
    done = crawl_all(database, [request], progress, afresh=afresh, restore_deleted=restore_deleted)[0]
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
    """Run several crawls side by side, to their ends.

    A run that another process has begun is joined, and one that died is resumed.
    """
    crawls = [begin_run(database, request, afresh, restore_deleted).number for request in requests]
    return _finish_crawls(database, crawls, progress)


def join_crawls(database: Database, progress: Progress = no_progress) -> list[CrawlResult]:
    """Work on every run that has not ended, with its own settings."""
    return _finish_crawls(database, [each.crawl for each in _get_running(database)], progress)


def create_batches(
    database: Database, requests: Sequence[Request], *, afresh: bool = False, restore_deleted: bool = False
) -> list[str]:
    """Begin or resume the runs, and fetch nothing. Return a batch's id for each host that has work."""
    batches = []
    for request in requests:
        begun = begin_run(database, request, afresh, restore_deleted)
        with database.reading():
            hosts = [host.number for host, _ in tables.get_hosts_with_work(database, begun.number)]
        # With no host left, a batch is still needed to end the run.
        batches += ["-".join(f"{n % 2**64:016x}" for n in (begun.number, begun.run, host)) for host in hosts or [0]]
    return list(dict.fromkeys(batches))


def crawl_batches(database: Database, *batches: str, progress: Progress = no_progress) -> int:
    """Crawl the batches' hosts, and any that they lead to. Return how many pages this call asked for.

    It is safe to kill, to repeat, and to run twice at once. The last batch of a run ends it.
    """
    assignments = [_parse_batch(batch) for batch in batches]
    for assignment in assignments:
        get_result(database, assignment.crawl)
    return run_worker(database, assignments, progress)


def get_results(database: Database, batches: Iterable[str]) -> list[CrawlResult]:
    """Return the result of each of the batches' runs that has ended."""
    crawls = dict.fromkeys(_parse_batch(batch).crawl for batch in batches)
    return [done for number in crawls if (done := get_result(database, number))]


def _finish_crawls(database: Database, crawls: list[int], progress: Progress) -> list[CrawlResult]:
    """Work until each crawl has a result.

    If a next run begins before this process has seen the last one's summary, it works on that one too.
    """
    done: dict[int, CrawlResult] = {}
    while left := set(crawls) - done.keys():
        run_worker(database, [each for each in _get_running(database) if each.crawl in left], progress)
        done |= {number: summary for number in left if (summary := get_result(database, number))}
    return [done[number] for number in crawls]


def _get_running(database: Database) -> list[Assignment]:
    with database.reading():
        return [Assignment(*row) for row in database.run("running_crawls")]


def _parse_batch(batch: str) -> Assignment:
    if not (parts := _BATCH.fullmatch(batch.strip())):
        raise SimlibError(f"{batch!r} is not a batch; `simlib crawl --hand-out` prints them")
    return Assignment(*(int.from_bytes(bytes.fromhex(part), signed=True) for part in parts.groups()))
