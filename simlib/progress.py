"""The callback by which a long job tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with the name of a step, how much of it is done, and the total if that is known."""


def no_progress(step: str, done: float, total: float | None) -> None:
    """Ignore progress. It is the default for callers who don't watch."""
