"""The server: guards around the API and the pages, and the work that it does unasked."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from simlib.pipeline.corpus import Corpus
from simlib.store import reports
from simlib.web import limits, pages
from simlib.web.config import Config
from simlib.web.guards import Guards
from simlib.web.jobs import Jobs
from simlib.web.rates import Allowance
from simlib.web.refusing import answer_to

EXPIRY_SECONDS = 3600  # between looks for reports that are too old


def create_app(config: Config | None = None) -> FastAPI:
    config = config or Config.from_environment("127.0.0.1")
    app = FastAPI(openapi_url=None, lifespan=_lifespan, redirect_slashes=False)
    app.state.config, app.state.jobs = config, Jobs(config)
    app.state.wrong_tokens = Allowance(limits.WRONG_TOKENS_PER_MINUTE / 60, limits.WRONG_TOKENS_PER_MINUTE)
    app.add_middleware(Guards, config=config)
    for kind in (HTTPException, RequestValidationError):  # All others reach the guards.
        app.add_exception_handler(kind, answer_to)
    app.include_router(pages.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    jobs: Jobs = app.state.jobs
    chores = [asyncio.create_task(_expire_reports(jobs))]
    yield
    for chore in chores:
        chore.cancel()
    jobs.lanes.close()


async def _expire_reports(jobs: Jobs) -> None:
    def expire(corpus: Corpus) -> int:
        return reports.expire(corpus.database, jobs.config.report_days, only_requested=True)

    while True:
        try:
            await jobs.lanes.run("writing", expire)
        except Exception as error:
            logging.getLogger("uvicorn.error").warning("Old reports were not dropped: %s", error)
        await asyncio.sleep(EXPIRY_SECONDS)
