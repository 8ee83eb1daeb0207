"""Showing simlib's log on standard error. It is apart from `main` so that `--help` does not import `logging`."""

import logging
import sys

from simlib.cli.console import say


class _LogHandler(logging.Handler):
    """Writes each record as one safe line, to whatever `sys.stderr` is at the time: progress bars replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
        if record.exc_info:
            print(logging.Formatter().formatException(record.exc_info), file=sys.stderr)


_LOG_HANDLER = _LogHandler()


def show_logs() -> None:
    """Show what the `simlib` loggers tell at INFO or above. Calling it again adds no second handler."""
    logger = logging.getLogger("simlib")
    logger.setLevel(logging.INFO)
    logger.addHandler(_LOG_HANDLER)
