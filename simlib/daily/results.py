"""The result of a daily run."""

from msgspec import Struct


class RunResult(Struct, kw_only=True):
    """What a daily run did."""

    stages: dict[str, dict[str, int]] = {}
    errors: dict[str, str] = {}
    """By stage. The others ran all the same."""
    documents_today: int = 0
    """First seen since midnight UTC, by this run or any other; and likewise the matches."""
    matches_today: int = 0
    set_aside: int = 0
    """All that waits for the operator, from any run."""
