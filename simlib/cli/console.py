"""Writing to the terminal: results go to standard output, and messages and progress to standard error."""

import sys
import time
from collections.abc import Mapping
from math import inf
from typing import TYPE_CHECKING

from simlib.text.printable import one_line

if TYPE_CHECKING:
    import rich.progress

BAR_DELAY_S = 0.5  # Shorter work shows no bar.
# Line ends that JSON allows in a string, and that many programs split lines at.
_LINE_ENDS = [(end.encode(), f"\\u{ord(end):04x}".encode()) for end in "\x85\u2028\u2029"]


def say(message: object) -> None:
    """Write a message to standard error, as one line that is safe to show."""
    print(one_line(str(message)), file=sys.stderr)


def write_json(value: object) -> None:
    """Write a value to standard output as one line of JSON."""
    import msgspec

    line = msgspec.json.encode(value)
    if not line.isascii():
        for end, escaped in _LINE_ENDS:
            line = line.replace(end, escaped)
    sys.stdout.buffer.write(line + b"\n")


def format_counts(heading: str, counts: Mapping[str, int]) -> list[str]:
    return [f"{heading}:", *(f"{count:>12,}  {name}" for name, count in counts.items())]


class ProgressBars:
    """A `Progress` callback that draws a bar for each step, if standard error is a terminal."""

    def __init__(self) -> None:
        self._shown_from = time.monotonic() + BAR_DELAY_S if sys.stderr.isatty() else inf
        self._display: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, step: str, done: float, total: float | None) -> None:
        if time.monotonic() < self._shown_from:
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
        """Remove the bars for good."""
        if self._display:
            self._display.stop()
        self._display, self._shown_from = None, inf

    def stop_for_streaming(self) -> None:
        """Remove the bars if results are about to be written to the terminal while the work goes on."""
        if self._shown_from < inf and sys.stdout.isatty():
            self.stop()
