"""What the server does unasked."""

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


def begin(jobs: Jobs) -> list[asyncio.Task[None]]:
    chores = [_repeat(partial(_expire_reports, jobs), EXPIRY_SECONDS)]
    if jobs.config.warm:
        chores += [_repeat(partial(_embed, jobs), EMBED_SECONDS), _logged(partial(_warm_workers, jobs))]
    return [asyncio.create_task(chore) for chore in chores]


async def _expire_reports(jobs: Jobs) -> None:
    def expire(corpus: Corpus) -> int:
        days = retention.report_days(corpus.database) or jobs.config.report_days
        kept_reports.expire(corpus.database, days, only_requested=True)
        return days

    jobs.config = replace(jobs.config, report_days=await jobs.write(expire))


async def _embed(jobs: Jobs) -> None:
    if await jobs.read(backlog.lacks_embeddings):
        await jobs.lanes.run("long", backlog.embed_pending)


async def _warm_workers(jobs: Jobs) -> None:
    threads = (jobs.read(warm_up.warm_corpus) for _ in range(THREADS["quick"]))
    await asyncio.gather(*threads, jobs.lanes.run("reading", warm_up.warm_reader))


async def _repeat(chore: Callable[[], Awaitable[None]], seconds: int) -> None:
    while True:
        await _logged(chore)
        await asyncio.sleep(seconds)


async def _logged(chore: Callable[[], Awaitable[None]]) -> None:
    try:
        await chore()
    except Exception as error:
        logging.getLogger(__name__).warning("Upkeep failed: %s", error)
