"""simlib's commands in processes that are forked from this one, so that all their time goes on the work."""

import io
import multiprocessing
import os
import signal
import sys
import time
import traceback
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from simlib.cli.main import main
from simlib.duplicates.spool import SpooledDocuments
from simlib.store.index import Index
from simlib.store.postgresql import PostgreSQL
from simlib.store.sqlite import SQLite

FORK = multiprocessing.get_context("fork")
BATCH_BYTES = 12_000
LONGEST_S = 120


class Outcome(NamedTuple):
    status: int
    errors: str
    acknowledged: int
    """How many of the commands reported success."""
    was_writing: bool
    seconds: float
    """From its first write."""


@contextmanager
def in_miniature(environment):
    """Batches, slices and spills are so small that a few hundred texts take the paths that millions would."""
    opened = Index.adopt_scheme

    def with_small_batches(index):
        index.batch_bytes = BATCH_BYTES
        opened(index)

    with (
        patch.dict(os.environ, environment),
        patch("tempfile.tempdir", environment["TMPDIR"]),
        patch.object(Index, "adopt_scheme", with_small_batches),
        patch("simlib.ingest.ingest.CHUNK_BYTES", BATCH_BYTES // 2),
        patch("simlib.store.merging.SLICE_POSTINGS", 2048),
        patch("simlib.store.scratch.SPILL_BYTES", 1024),
        patch("simlib.search.outbox.BATCH_DOCUMENTS", 10),
    ):
        yield


def command(arguments):
    """Its exit status and its messages."""
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.StringIO()) as errors:
        return main(list(map(str, arguments))), errors.getvalue()


class Child:
    """Runs commands in turn, until one fails. Making one waits for its first write."""

    def __init__(self, commands, environment, first=lambda: None):
        self._counts, self._begun = FORK.RawArray("i", 2), FORK.Semaphore(0)
        self._messages, sender = FORK.Pipe(duplex=False)
        self._process = FORK.Process(target=self._work, args=[commands, environment, first, sender], daemon=True)
        self._process.start()
        sender.close()
        assert self._begun.acquire(timeout=LONGEST_S)
        self._since = time.monotonic()

    def signal_after(self, seconds, number):
        """Whether it was still at work."""
        if self._messages.poll(seconds):
            return False
        os.kill(self._process.pid, number)
        return True

    def resume(self):
        os.kill(self._process.pid, signal.SIGCONT)

    def outcome(self):
        self._process.join(LONGEST_S)
        seconds, status = time.monotonic() - self._since, self._process.exitcode
        self._process.kill()
        assert status is not None, "it hangs"
        with self._messages:
            errors = self._messages.recv() if status >= 0 else ""
        return Outcome(status, errors, self._counts[0], self._counts[1] > 0, seconds)

    def _work(self, commands, environment, first, sender):
        self._watch()
        first()
        try:
            with in_miniature(environment):
                for arguments in commands:
                    status, errors = command(arguments)
                    if status:
                        break
                    self._counts[0] += 1
        except Exception:
            status, errors = 2, traceback.format_exc()
        sender.send(errors[-4000:])
        self._begun.release()
        sys.exit(status)

    def _watch(self):
        def watched(writing):
            @contextmanager
            def counted(*arguments):
                with writing(*arguments):
                    self._counts[1] += 1
                    self._begun.release()
                    yield
                self._counts[1] -= 1

            return counted

        SQLite.writing, PostgreSQL.writing, add = (
            watched(SQLite.writing),
            watched(PostgreSQL.writing),
            SpooledDocuments.add,
        )
        SpooledDocuments.add = lambda *arguments, **options: self._begun.release() or add(*arguments, **options)
