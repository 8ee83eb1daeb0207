"""The callback by which a long job tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Told the name of a step, how much of it is done, and how much there is in all, if that is known."""


def no_progress(step: str, done: float, total: float | None) -> None:
    """The `Progress` of a caller who doesn't watch."""
