"""What commands write: results to standard output, messages and progress to standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec

from simlib.document import Document, Problem
from simlib.text.printable import one_line

if TYPE_CHECKING:
    import rich.progress

QUIET_S = 0.5  # shorter work shows no bar
# Line ends that JSON allows in a string, and that many programs split lines at.
_LINE_ENDS = [(end.encode(), f"\\u{ord(end):04x}".encode()) for end in "\x85\u2028\u2029"]


def say(message: object) -> None:
    print(one_line(str(message)), file=sys.stderr)


class _LogHandler(logging.Handler):
    """Writes to whatever `sys.stderr` is at the time, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
        if record.exc_info:
            sys.excepthook(*record.exc_info)  # type: ignore[arg-type]


LOG_HANDLER = _LogHandler()


def write_json(value: object) -> None:
    line = msgspec.json.encode(value)
    if not line.isascii():
        for end, escaped in _LINE_ENDS:
            line = line.replace(end, escaped)
    sys.stdout.buffer.write(line + b"\n")


def print_counts(heading: str, counts: Mapping[str, int]) -> None:
    print(f"{heading}:", *(f"{count:>12,}  {one_line(name)}" for name, count in counts.items()), sep="\n")


class Problems:
    """Names each problem as it passes, and counts them."""

    def __init__(self) -> None:
        self.count = 0

    def watch(self, items: Iterable[Document | Problem]) -> Iterator[Document | Problem]:
        for item in items:
            if isinstance(item, Problem):
                self.tell(item)
            yield item

    def tell(self, problem: Problem) -> None:
        self.count += problem.unread
        say(problem)


class _Bars:
    def __init__(self, wanted: bool) -> None:
        self._from = time.monotonic() + QUIET_S if wanted and sys.stderr.isatty() else float("inf")
        self._display: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, step: str, done: float, total: float | None) -> None:
        if time.monotonic() < self._from:
            return
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            self._display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._display.start()
        if step not in self._tasks:
            self._tasks[step] = self._display.add_task(step, total=total)
        self._display.update(self._tasks[step], completed=done, total=total, visible=done != total or not done)

    def stop(self) -> None:
        if self._display:
            self._display.stop()


@contextmanager
def progress_bars(streaming: bool = False) -> Iterator[_Bars]:
    """Bars on a terminal, unless results are `streaming` to the same one."""
    bars = _Bars(not (streaming and sys.stdout.isatty()))
    try:
        yield bars
    finally:
        bars.stop()
