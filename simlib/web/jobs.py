"""Sends each job of the API and the pages to the worker pool that fits its size."""

import asyncio
import dataclasses
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.errors import SimlibError
from simlib.related.results import Related
from simlib.search import without_engine
from simlib.search.results import SearchResponse
from simlib.store.documents import newest_number, replace_nul
from simlib.web import backlog, checks, pagination
from simlib.web.config import Config
from simlib.web.inputs import RequestInput, Upload, make_upload_name
from simlib.web.limits import MAX_NAME_LENGTH
from simlib.web.responses import AddResponse, CheckResponse, GroupPage
from simlib.web.worker_pools import THREADS, Answer, PoolName, WorkerPools

SHORT_CHARACTERS = 20_000  # a long article, which is checked in a tenth of a second
ROW_CHARACTERS = 2000  # what a row is taken to weigh besides its text
SMALL_BYTES = 4 << 20  # read in a second or so
HEALTH_SECONDS = 5


class Jobs:
    """Runs jobs in the worker pools. A job is a function whose first argument is its worker's corpus."""

    def __init__(self, config: Config) -> None:
        self.config, self.pools = config, WorkerPools((config.database_url, config.elasticsearch_url))

    async def read(self, job: Callable[..., Answer], /, *arguments: Any) -> Answer:
        """Run a short job that only reads."""
        return await self.pools.run("quick", job, *arguments)

    async def write(self, job: Callable[..., Answer], /, *arguments: Any) -> Answer:
        """Run a short job that may wait for the store's lock."""
        return await self.pools.run("writing", job, *arguments)

    async def check(
        self, given: RequestInput, options: CheckOptions, *, keep: bool, single: bool = False
    ) -> CheckResponse:
        async with self._receive(given, "writing" if keep else "quick") as (received, pool):
            if pool in THREADS and sum(len(str(each)) for each in options.templates) > SHORT_CHARACTERS:
                pool = "reading"
            return await self._run_after_indexing(pool, backlog.CHECK, checks.check, received, options, keep, single)

    async def rescore(self, name: str, index: int, changes: dict[str, Any]) -> Report:
        return await self._run_after_indexing("writing", backlog.CHECK, checks.rescore, name, index, changes)

    async def add(self, given: RequestInput, *, replace: bool = False) -> AddResponse:
        async with self._receive(given, "writing") as (received, pool):
            return await self.pools.run(pool, checks.add, received, replace)

    async def search(self, query: str, collection: str | None, limit: int) -> SearchResponse:
        stages = backlog.ENGINE if self.config.elasticsearch_url else backlog.RELATED
        return await self._run_after_indexing("writing", stages, without_engine.search, query, collection, limit)

    async def related(self, given: RequestInput, level: int | None, limit: int, category: str | None) -> Related:
        async with self._receive(given, "writing") as (received, pool):
            return await self._run_after_indexing(
                pool, backlog.RELATED, checks.related, received, level, limit, category
            )

    async def related_to(self, number: int, level: int | None, limit: int) -> Related:
        return await self._run_after_indexing("writing", backlog.RELATED, pagination.related_to, number, level, limit)

    async def groups(self, after: str | None, limit: int) -> GroupPage:
        return await self._run_after_indexing("writing", backlog.GROUPS, pagination.list_groups, after, limit)

    async def require_store(self) -> None:
        """Raise unless the store answers. Anyone may ask, so the error does not say where the store is."""
        try:
            await asyncio.wait_for(self.pools.run("health", _ask_store), HEALTH_SECONDS)
        except (SimlibError, TimeoutError):
            raise SimlibError("the store does not answer", "store_down") from None

    async def _run_after_indexing(
        self, pool: PoolName, stages: Sequence[str], job: Callable[..., Answer], *given: Any
    ) -> Answer:
        """Run a job in its pool, or in the pool for long jobs if it must first index many documents."""
        try:
            return await self.pools.run(pool, backlog.run_unless_behind, () if pool == "long" else stages, job, *given)
        except backlog.BehindError:
            return await self.pools.run("long", job, *given)

    @asynccontextmanager
    async def _receive(self, given: RequestInput, if_short: PoolName) -> AsyncIterator[tuple[RequestInput, PoolName]]:
        """Yield the input with its files saved, and the pool that fits its size and kind."""
        files, collection = [file for file in given.files if file.filename or file.size], given.reading.collection
        if collection is not None and (len(collection) > MAX_NAME_LENGTH or "\0" in collection):
            message = f"a collection's name has {MAX_NAME_LENGTH:,} characters at most, and no NUL"
            raise SimlibError(message, "bad_collection", limit=MAX_NAME_LENGTH)
        received = dataclasses.replace(given, files=(), private_hosts=self.config.private_hosts)
        size = len(given.text or "") + sum(ROW_CHARACTERS + len(row["text"] or "") for row in given.rows)
        size += sum(file.size or 0 for file in files)
        if files:
            with tempfile.TemporaryDirectory(prefix="simlib-") as folder:
                uploads = await asyncio.to_thread(_save_uploads, files, Path(folder))
                yield dataclasses.replace(received, uploads=uploads), "long" if size > SMALL_BYTES else "reading"
        elif (given.url or "").strip():
            yield received, "fetching"
        else:
            yield received, "long" if size > SMALL_BYTES else "reading" if size > SHORT_CHARACTERS else if_short


def _ask_store(corpus: Corpus) -> None:
    with corpus.database.reading():
        newest_number(corpus.database)


def _save_uploads(files: Sequence[UploadFile], folder: Path) -> list[Upload]:
    uploads = []
    for number, file in enumerate(files):
        name = replace_nul((file.filename or "")[-MAX_NAME_LENGTH:].encode(errors="replace").decode()) or "upload"
        uploads.append(Upload(name, folder / make_upload_name(number, name)))
        with uploads[-1].path.open("wb") as copy:
            file.file.seek(0)
            shutil.copyfileobj(file.file, copy)
    return uploads


async def get_jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


JobsDependency = Annotated[Jobs, Depends(get_jobs)]
