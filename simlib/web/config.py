"""The settings of a running server."""

from dataclasses import dataclass, field
from typing import Self

from simlib import settings
from simlib.check.retention import DEFAULT_DAYS
from simlib.web.tokens import load_or_create_token


@dataclass(frozen=True, kw_only=True)
class Config(settings.Settings):
    """The settings, with those filled in that a server can't do without, and the address on which it listens."""

    database_url: str = field(default_factory=settings.database_url, repr=False)
    token: str = field(default_factory=load_or_create_token, repr=False)
    report_days: int = DEFAULT_DAYS
    """The task that expires reports keeps this up to date with what the corpus says."""
    host: str = "127.0.0.1"
    warm: bool = True
    """Whether to load kernels and embed pending documents in the background."""

    @classmethod
    def from_environment(cls, host: str) -> Self:
        return cls.read(host=host, token=load_or_create_token())
