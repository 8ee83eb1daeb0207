"""A thread that does all of a worker's requests, so that parsing and storing never make one time out."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import AsyncExitStack
from threading import Thread
from typing import Any, Self, TypeVar

from simlib.fetching.client import Fetcher

Result = TypeVar("Result")


class NetworkThread:
    def __enter__(self) -> Self:
        self._loop, self._fetchers = asyncio.new_event_loop(), AsyncExitStack()
        self._thread = Thread(target=self._loop.run_forever, name="simlib network", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.start(self._close()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        """Run a coroutine on the thread, and return its future."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def opened(self, fetcher: Fetcher) -> Fetcher:
        """Open a fetcher on the thread, and return it. It is closed with the thread."""
        return self.start(self._fetchers.enter_async_context(fetcher)).result()

    async def _close(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._fetchers.aclose()
