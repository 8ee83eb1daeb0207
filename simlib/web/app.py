"""Builds the ASGI application: the API and the pages, behind the guards."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from simlib import settings
from simlib.web import api, background, limits, pages, reference
from simlib.web.config import Config
from simlib.web.errors import handle_error
from simlib.web.guards import Guards
from simlib.web.jobs import Jobs
from simlib.web.rate_limit import TokenBucket
from simlib.web.sessions import Sessions


def create_app(config: Config | None = None) -> FastAPI:
    config = config or Config.from_environment("127.0.0.1")
    app = FastAPI(openapi_url=None, lifespan=_lifespan, redirect_slashes=False)
    app.state.config, app.state.jobs = config, Jobs(config)
    app.state.sessions = Sessions(settings.home() / "sessions", config.token)
    app.state.wrong_tokens = TokenBucket(limits.WRONG_TOKENS_PER_MINUTE / 60, limits.WRONG_TOKENS_PER_MINUTE)
    app.add_middleware(Guards, config=config)
    for kind in (HTTPException, RequestValidationError):  # All others reach the guards.
        app.add_exception_handler(kind, handle_error)
    for module in (api, reference, pages):
        app.include_router(module.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    running = background.start_tasks(app.state.jobs)
    yield
    for task in running:
        task.cancel()
    app.state.jobs.pools.close()
