"""The jobs that the API and the pages share, each sent to the lane that fits its size."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from simlib.check.options import CheckOptions
from simlib.check.results import Report
from simlib.corpus import Corpus
from simlib.document import Id
from simlib.errors import SimlibError
from simlib.matches.results import Match, Review, ReviewFilter
from simlib.readers.options import DEFAULTS, ReadOptions
from simlib.related import results as relating
from simlib.related.results import Related
from simlib.search import results as searching
from simlib.search import without_engine
from simlib.search.results import SearchResponse
from simlib.store.documents import without_nul
from simlib.store.status import CorpusStatus
from simlib.web import backlog, checks, pagination
from simlib.web.config import Config
from simlib.web.inputs import RequestInput, Upload, saved_name
from simlib.web.limits import LONGEST_NAME, PAGE
from simlib.web.responses import AddResponse, CheckResponse, DocumentInfo, DocumentPage, GroupPage, MatchPage
from simlib.web.worker_pools import PoolName, WorkerPools

Answer = TypeVar("Answer")
SHORT_CHARACTERS = 20_000  # a long article, which is checked in a tenth of a second
ROW_CHARACTERS = 2000  # what a row is taken to weigh besides its text
SMALL_BYTES = 4 << 20  # read in a second or so
HEALTH_SECONDS = 5
PLAIN = CheckOptions()


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One of `text`, `url`, `files` and `rows`. A blank text or URL, and a form's empty file field, count as none."""

    text: str | None = None
    url: str | None = None
    files: Sequence[UploadFile] = ()
    rows: Sequence[dict[str, Any]] = ()
    details: dict[str, Id | None] = field(default_factory=dict)
    """The text's, or the one file's, `id`, `title`, `url`, `published`, `author` and `label`."""
    reading: ReadOptions = DEFAULTS
    stable_ids: bool = False


class Jobs:
    """Whatever goes wrong is a SimlibError."""

    def __init__(self, config: Config) -> None:
        self.config, self.lanes = config, WorkerPools((config.database_url, config.elasticsearch_url))

    async def run(self, job: Callable[..., Answer], /, *arguments: Any) -> Answer:
        """`job(corpus, *arguments)` in a thread with a warm corpus of its own. It must be short, and only read."""
        return await self.lanes.run("quick", job, *arguments)

    async def check(
        self, given: Submission, options: CheckOptions = PLAIN, *, keep: bool = False, single: bool = False
    ) -> CheckResponse:
        async with self._received(given) as (received, lane):
            if lane == "quick" and sum(len(str(each)) for each in options.templates) > SHORT_CHARACTERS:
                lane = "reading"
            lane = "writing" if keep and lane == "quick" else lane
            return await self._caught_up(lane, backlog.CHECK, checks.check, received, options, keep, single)

    async def kept(self, name: str) -> CheckResponse:
        return await self.run(checks.kept, name)

    async def rescored(self, name: str, index: int = 0, **changes: Any) -> Report:
        """`changes` are fields of `CheckOptions`. The others are as they were."""
        return await self._caught_up("writing", backlog.CHECK, checks.rescored, name, index, changes)

    async def forget(self, name: str) -> None:
        await self.lanes.run("writing", checks.forget, name)

    async def add(self, given: Submission, *, replace: bool = False) -> AddResponse:
        async with self._received(given) as (received, lane):
            return await self.lanes.run("writing" if lane == "quick" else lane, checks.add, received, replace)

    async def add_kept(self, name: str, index: int) -> AddResponse:
        return await self.lanes.run("writing", checks.add_kept, name, index)

    async def documents(
        self, collection: str | None = None, after: str | None = None, limit: int = PAGE
    ) -> DocumentPage:
        return await self.run(pagination.document_page, collection, after, limit)

    async def document(self, number: int) -> DocumentInfo:
        return await self.run(pagination.document, number)

    async def document_named(
        self, collection: str, id: Id, version: int | None = None, id_scope: str | None = None
    ) -> DocumentInfo:
        return await self.run(pagination.document_named, collection, id, version, id_scope)

    async def delete(self, number: int) -> int:
        return await self.lanes.run("writing", pagination.delete_document, number)

    async def delete_collection(self, collection: str) -> int:
        return await self.lanes.run("long", pagination.delete_collection, collection)

    async def search(self, query: str, collection: str | None = None, limit: int = searching.LIMIT) -> SearchResponse:
        stages = backlog.ENGINE if self.config.elasticsearch_url else backlog.RELATED
        return await self._caught_up("writing", stages, without_engine.search, query, collection, limit)

    async def related(
        self, given: Submission, level: int | None = None, limit: int = relating.LIMIT, category: str | None = None
    ) -> Related:
        options = {"level": level, "limit": limit, "category": category}
        async with self._received(given) as (received, lane):
            lane = "writing" if lane == "quick" else lane
            return await self._caught_up(lane, backlog.RELATED, checks.related, received, options)

    async def related_to(self, number: int, level: int | None = None, limit: int = relating.LIMIT) -> Related:
        return await self._caught_up("writing", backlog.RELATED, pagination.related_to, number, level, limit)

    async def groups(self, after: str | None = None, limit: int = PAGE) -> GroupPage:
        return await self._caught_up("writing", backlog.GROUPS, pagination.group_page, after, limit)

    async def matches(
        self,
        review: ReviewFilter = "open",
        *,
        collection: str | None = None,
        since: str | None = None,
        min_score: float = 0,
        after: str | None = None,
        limit: int = PAGE,
    ) -> MatchPage:
        return await self.run(pagination.match_page, review, collection, since, min_score, after, limit)

    async def match_now(self) -> int:
        """Match the documents that wait for it, as the daily job does. Return how many matches are new."""
        return await self.lanes.run("long", backlog.match_pending)

    async def unmatched(self) -> int:
        return await self.run(Corpus.unmatched)

    async def mark(self, copy: int, source: int, review: Review) -> Match:
        return await self.lanes.run("writing", Corpus.mark, copy, source, review)

    async def report(self, number: int) -> Report:
        return await self.run(Corpus.report, number)

    async def status(self) -> CorpusStatus:
        return await self.run(Corpus.status)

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
    async def _received(self, given: Submission) -> AsyncIterator[tuple[RequestInput, PoolName]]:
        files, collection = [file for file in given.files if file.filename or file.size], given.reading.collection
        if collection is not None and (len(collection) > LONGEST_NAME or "\0" in collection):
            message = f"a collection's name has {LONGEST_NAME:,} characters at most, and no NUL"
            raise SimlibError(message, "bad_collection", limit=LONGEST_NAME)

        def received(uploads: Sequence[Upload]) -> RequestInput:
            private = self.config.private_hosts
            return RequestInput(
                given.text, given.url, uploads, given.rows, given.details, given.reading, private, given.stable_ids
            )

        size = (
            len(given.text or "")
            + sum(ROW_CHARACTERS + len(row["text"] or "") for row in given.rows)
            + sum(f.size or 0 for f in files)
        )
        if files:
            with tempfile.TemporaryDirectory(prefix="simlib-") as folder:
                uploads = await asyncio.to_thread(_saved, files, Path(folder))
                yield received(uploads), "long" if size > SMALL_BYTES else "reading"
        elif (given.url or "").strip():
            yield received(()), "fetching"
        else:
            yield received(()), "long" if size > SMALL_BYTES else "reading" if size > SHORT_CHARACTERS else "quick"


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
