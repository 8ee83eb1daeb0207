"""Runs the server's background tasks: expiring reports, embedding new documents and warming up workers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from simlib.check import kept_reports, retention
from simlib.corpus import Corpus
from simlib.web import backlog, warm_up
from simlib.web.jobs import Jobs
from simlib.web.worker_pools import THREADS

EXPIRY_SECONDS = 3600  # between looks for reports that are too old
EMBED_SECONDS = 5  # between looks for documents that embeddings lack


def start_tasks(jobs: Jobs) -> list[asyncio.Task[None]]:
    tasks = [_repeat(partial(_expire_reports, jobs), EXPIRY_SECONDS)]
    if jobs.config.warm:
        tasks += [_repeat(partial(_embed, jobs), EMBED_SECONDS), _log_failure(partial(_warm_workers, jobs))]
    return [asyncio.create_task(task) for task in tasks]


async def _expire_reports(jobs: Jobs) -> None:
    def expire(corpus: Corpus) -> int:
        days = retention.report_days(corpus.database) or jobs.config.report_days
        kept_reports.expire(corpus.database, days, only_requested=True)
        return days

    jobs.config = replace(jobs.config, report_days=await jobs.write(expire))


async def _embed(jobs: Jobs) -> None:
    if await jobs.read(backlog.lacks_embeddings):
        await jobs.pools.run("long", backlog.embed_pending)


async def _warm_workers(jobs: Jobs) -> None:
    threads = (jobs.read(warm_up.warm_corpus) for _ in range(THREADS["quick"]))
    await asyncio.gather(*threads, jobs.pools.run("reading", warm_up.warm_reader))


async def _repeat(task: Callable[[], Awaitable[None]], seconds: int) -> None:
    while True:
        await _log_failure(task)
        await asyncio.sleep(seconds)


async def _log_failure(task: Callable[[], Awaitable[None]]) -> None:
    try:
        await task()
    except Exception as error:
        logging.getLogger(__name__).warning("Upkeep failed: %s", error)
