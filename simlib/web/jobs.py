"""The jobs that the API and the pages share, each sent to the lane that fits its size."""

import asyncio
import dataclasses
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.errors import SimlibError
from simlib.related.results import Related
from simlib.search import without_engine
from simlib.search.results import SearchResponse
from simlib.store.documents import without_nul
from simlib.web import backlog, checks, pagination
from simlib.web.config import Config
from simlib.web.inputs import RequestInput, Upload, saved_name
from simlib.web.limits import LONGEST_NAME
from simlib.web.responses import AddResponse, CheckResponse, GroupPage
from simlib.web.worker_pools import THREADS, PoolName, WorkerPools

Answer = TypeVar("Answer")
SHORT_CHARACTERS = 20_000  # a long article, which is checked in a tenth of a second
ROW_CHARACTERS = 2000  # what a row is taken to weigh besides its text
SMALL_BYTES = 4 << 20  # read in a second or so
HEALTH_SECONDS = 5


class Jobs:
    """Runs jobs in the worker pools. A job is a function whose first argument is its worker's corpus."""

    def __init__(self, config: Config) -> None:
        self.config, self.lanes = config, WorkerPools((config.database_url, config.elasticsearch_url))

    async def read(self, job: Callable[..., Answer], /, *arguments: Any) -> Answer:
        """Run a short job that only reads."""
        return await self.lanes.run("quick", job, *arguments)

    async def write(self, job: Callable[..., Answer], /, *arguments: Any) -> Answer:
        """Run a short job that may wait for the store's lock."""
        return await self.lanes.run("writing", job, *arguments)

    async def check(
        self,
        given: RequestInput,
        options: CheckOptions = checks.DEFAULT_OPTIONS,
        *,
        keep: bool = False,
        single: bool = False,
    ) -> CheckResponse:
        async with self._receive(given, "writing" if keep else "quick") as (received, lane):
            if lane in THREADS and sum(len(str(each)) for each in options.templates) > SHORT_CHARACTERS:
                lane = "reading"
            return await self._caught_up(lane, backlog.CHECK, checks.check, received, options, keep, single)

    async def rescore(self, name: str, index: int, changes: dict[str, Any]) -> Report:
        return await self._caught_up("writing", backlog.CHECK, checks.rescored, name, index, changes)

    async def add(self, given: RequestInput, *, replace: bool = False) -> AddResponse:
        async with self._receive(given, "writing") as (received, lane):
            return await self.lanes.run(lane, checks.add, received, replace)

    async def search(self, query: str, collection: str | None, limit: int) -> SearchResponse:
        stages = backlog.ENGINE if self.config.elasticsearch_url else backlog.RELATED
        return await self._caught_up("writing", stages, without_engine.search, query, collection, limit)

    async def related(self, given: RequestInput, level: int | None, limit: int, category: str | None) -> Related:
        async with self._receive(given, "writing") as (received, lane):
            return await self._caught_up(lane, backlog.RELATED, checks.related, received, level, limit, category)

    async def related_to(self, number: int, level: int | None, limit: int) -> Related:
        return await self._caught_up("writing", backlog.RELATED, pagination.related_to, number, level, limit)

    async def groups(self, after: str | None, limit: int) -> GroupPage:
        return await self._caught_up("writing", backlog.GROUPS, pagination.group_page, after, limit)

    async def require_store(self) -> None:
        """Anyone may ask, so the refusal does not say where the store is."""
        try:
            await asyncio.wait_for(self.lanes.run("health", _ask_store), HEALTH_SECONDS)
        except (SimlibError, TimeoutError):
            raise SimlibError("the store does not answer", "store_down") from None

    async def _caught_up(
        self, lane: PoolName, stages: Sequence[str], job: Callable[..., Answer], *given: Any
    ) -> Answer:
        """A job that would first have to index many documents is a long one."""
        try:
            return await self.lanes.run(lane, backlog.unless_behind, () if lane == "long" else stages, job, *given)
        except backlog.BehindError:
            return await self.lanes.run("long", job, *given)

    @asynccontextmanager
    async def _receive(self, given: RequestInput, if_short: PoolName) -> AsyncIterator[tuple[RequestInput, PoolName]]:
        """Yield the input with its files saved, and the pool that fits its size and kind."""
        files, collection = [file for file in given.files if file.filename or file.size], given.reading.collection
        if collection is not None and (len(collection) > LONGEST_NAME or "\0" in collection):
            message = f"a collection's name has {LONGEST_NAME:,} characters at most, and no NUL"
            raise SimlibError(message, "bad_collection", limit=LONGEST_NAME)
        received = dataclasses.replace(given, files=(), private_hosts=self.config.private_hosts)
        size = len(given.text or "") + sum(ROW_CHARACTERS + len(row["text"] or "") for row in given.rows)
        size += sum(file.size or 0 for file in files)
        if files:
            with tempfile.TemporaryDirectory(prefix="simlib-") as folder:
                uploads = await asyncio.to_thread(_saved, files, Path(folder))
                yield dataclasses.replace(received, uploads=uploads), "long" if size > SMALL_BYTES else "reading"
        elif (given.url or "").strip():
            yield received, "fetching"
        else:
            yield received, "long" if size > SMALL_BYTES else "reading" if size > SHORT_CHARACTERS else if_short


def _ask_store(corpus: Corpus) -> None:
    with corpus.database.reading():
        corpus.database.run("last_migration")


def _saved(files: Sequence[UploadFile], folder: Path) -> list[Upload]:
    uploads = []
    for number, file in enumerate(files):
        name = without_nul((file.filename or "")[-LONGEST_NAME:].encode(errors="replace").decode()) or "upload"
        uploads.append(Upload(name, folder / saved_name(number, name)))
        with uploads[-1].path.open("wb") as copy:
            file.file.seek(0)
            shutil.copyfileobj(file.file, copy)
    return uploads


async def jobs_of(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


Served = Annotated[Jobs, Depends(jobs_of)]
