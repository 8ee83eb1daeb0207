"""Runs jobs in pools of threads and processes. Each has its own queue, so a job waits only for its own kind."""

import asyncio
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Literal, TypeVar

from simlib.corpus import Corpus
from simlib.errors import SimlibError
from simlib.jit import CORES
from simlib.processes import end_with_parent

PoolName = Literal["quick", "health", "writing", "reading", "fetching", "long"]
Answer = TypeVar("Answer")
Address = tuple[str, str | None]
"""The URLs of the database and the search engine."""

# More threads than these would only pass the GIL around. Writers mostly wait for the store's lock.
THREADS: dict[PoolName, int] = {"quick": min(max(CORES, 2), 4), "health": 1, "writing": 4}
# A parser may hold the GIL for seconds, or crash. Each process is started when first needed.
PROCESSES: dict[PoolName, int] = {"reading": 4, "fetching": 4, "long": 2}
LONG_NICENESS = 10  # so that short jobs get the cores first
TRIES = 2  # A process that dies takes its pool's other jobs with it, and every job is safe to run twice.
MAX_WAITING = 1000  # in one pool; at a few milliseconds each, that is seconds of work

_own = threading.local()


class WorkerPools:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._pools = {name: _pool(name) for name in (*THREADS, *PROCESSES)}
        self._jobs: dict[PoolName, set[Future[Any]]] = {name: set() for name in self._pools}

    async def run(self, name: PoolName, job: Callable[..., Answer], /, *arguments: Any) -> Answer:
        """Return `job(corpus, *arguments)`, run by a worker of this pool with its own corpus."""
        if len(self._jobs[name]) >= MAX_WAITING:
            raise SimlibError("the server has too many jobs waiting; try again shortly", "busy", seconds=5)
        for _ in range(TRIES):
            pool = self._pools[name]
            try:
                self._jobs[name].add(begun := pool.submit(_work, self.address, job, *arguments))
                begun.add_done_callback(self._jobs[name].discard)
                return await asyncio.wrap_future(begun)
            except BrokenExecutor:
                if self._pools[name] is pool:
                    self._pools[name] = _pool(name)
        message = "the process that worked on it ended, perhaps for want of memory; try again, or send less"
        raise SimlibError(message, "worker_lost")

    def close(self) -> None:
        """Shut the pools down, without waiting for any job that has begun."""
        for name, pool in self._pools.items():
            pool.shutdown(wait=not self._jobs[name], cancel_futures=True)
        self._pools.clear()


def _pool(name: PoolName) -> Executor:
    if name in THREADS:
        return ThreadPoolExecutor(THREADS[name], name)
    return ProcessPoolExecutor(PROCESSES[name], multiprocessing.get_context("spawn"), _init_process, (name,))


def _init_process(name: PoolName) -> None:
    end_with_parent()
    if name == "long" and os.name == "posix":
        os.nice(LONG_NICENESS)


def _work(address: Address, job: Callable[..., Answer], *arguments: Any) -> Answer:
    """Run a job on this thread's corpus. A thread serves one server, and its connection closes with it."""
    if not hasattr(_own, "corpus"):
        _own.corpus = Corpus.open(*address)
    corpus: Corpus = _own.corpus
    if corpus.database.location.startswith("postgresql:"):
        # A connection that broke while idle fails once, and is then made anew. That must not cost a request.
        with suppress(SimlibError), corpus.database.reading():
            pass
    return job(corpus, *arguments)
