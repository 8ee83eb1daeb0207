"""Runs one job through mrjob, logs its id and counters, and kills it if the driver is stopped."""

import logging
import re
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import current_thread, main_thread

import msgspec
from mrjob.step import StepFailedException

from simlib.errors import SimlibError
from simlib.mapreduce import hdfs
from simlib.mapreduce.filesystem import is_remote
from simlib.mapreduce.job import Job

MAX_LOG_LINES = 500  # of the client's output, in which a failure's cause is looked for
_JOB_ID = re.compile(r"\b(job_\d{13}_\d+|application_\d+_\d+|app-\d+-\d+)\b")
_SUBMITTED = re.compile("Submitted application|Running job|Connected to Spark cluster")
_PYTHON_ERROR = re.compile(r"^\s*(?:simlib\.errors\.)?(\w+Error: .*)")
_ANY_ERROR = re.compile(r"^\s*((?!at ).*(?:Exception|Error|ERROR|killed|KILLED).*)")


class _Watcher(logging.Handler):
    """Reads mrjob's log, which has all that the cluster's client prints, and is the only source of a job's id."""

    def __init__(self, step: str, log: Callable[[str], None]) -> None:
        super().__init__()
        self.step, self.log = step, log
        self.job: str | None = None
        self.submitted = False
        self.lines: deque[str] = deque(maxlen=MAX_LOG_LINES)

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        self.lines += (line for line in message.splitlines() if not line.lstrip().startswith("at "))
        if not self.job and (found := _JOB_ID.search(message)):
            self.job = found[1]
        if self.job and not self.submitted and _SUBMITTED.search(message):
            self.submitted = True
            self.log(f"{self.step}: started {self.job}")

    def cause(self) -> str:
        found = (match[1] for kind in (_PYTHON_ERROR, _ANY_ERROR) for match in map(kind.match, self.lines) if match)
        return next(found, "see the cluster's logs")


def submit(step: str, arguments: list[str], log: Callable[[str], None]) -> None:
    """Run a job to its end. Raises SimlibError with the cause if it fails."""
    watcher, logger, started = _Watcher(step, log), logging.getLogger("mrjob"), time.monotonic()
    logger.setLevel(logging.INFO)
    logger.addHandler(watcher)
    log(f"{step}: submitting")
    try:
        with _client_ends_with_its_terminal(), (job := Job(arguments)).make_runner() as runner:
            if (folder := job.options.spark_tmp_dir) and not is_remote(folder):
                Path(folder, runner.get_job_key()).mkdir()  # mrjob writes counters there, but does not make it.
            runner.run()
            counters = runner.counters()[0]
    except StepFailedException:
        raise SimlibError(f"the {step} job ({watcher.job or 'not started'}) failed: {watcher.cause()}") from None
    except BaseException as error:
        _kill(watcher)
        if isinstance(error, Exception):  # mrjob raises plain ones, as for a missing streaming jar.
            raise SimlibError(f"the {step} job could not be run: {error}") from error
        raise
    finally:
        logger.removeHandler(watcher)
    log(f"{step}: finished in {time.monotonic() - started:.1f} s; counters {msgspec.json.encode(counters).decode()}")


def _kill(watcher: _Watcher) -> None:
    """Kill a job on YARN, which would otherwise run on.

    Spark's own job ends with the client, when mrjob closes its terminal.
    """
    if watcher.job and watcher.job.startswith(("job_", "application_")):
        application = watcher.job.replace("job_", "application_")
        try:
            hdfs.call("yarn", "application", "-kill", application, doing=f"kill {application}")
            watcher.log(f"{watcher.step}: killed {watcher.job}")
        except SimlibError as error:
            if watcher.submitted:  # An id is given out a moment before YARN has the job.
                watcher.log(str(error))


@contextmanager
def _client_ends_with_its_terminal() -> Iterator[None]:
    """Let SIGHUP end the client.

    Under nohup it would inherit an ignored SIGHUP. A handler that does nothing is not inherited.
    """
    ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN and current_thread() is main_thread()
    if ignored:
        signal.signal(signal.SIGHUP, lambda *_: None)
    try:
        yield
    finally:
        if ignored:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
