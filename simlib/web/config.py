"""How a server is set up."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Self

from simlib import settings
from simlib.check.retention import DEFAULT_DAYS
from simlib.errors import SimlibError
from simlib.web import limits
from simlib.web.tokens import server_token


@dataclass(frozen=True, kw_only=True)
class Config:
    database_url: str = field(default_factory=settings.database_url, repr=False)
    elasticsearch_url: str | None = field(default=None, repr=False)
    host: str = "127.0.0.1"
    token: str = field(default_factory=server_token, repr=False)
    allowed_hosts: Sequence[str] = ()
    """Names by which the server is reached, besides localhost and bare addresses."""
    private_hosts: Sequence[str] = ()
    """Private hosts that a submitted URL may name all the same, each with its port."""
    report_days: int = DEFAULT_DAYS
    """What SIMLIB_REPORT_DAYS or the corpus says comes first: the chore that expires reports keeps this up to date."""
    requests_per_second: int = limits.REQUESTS_PER_SECOND
    most_body_bytes: int = limits.MOST_BODY_BYTES
    warm: bool = True

    def __post_init__(self) -> None:
        if wrong := [name for name in self.allowed_hosts if set(name) & set("/:* ")]:
            raise SimlibError(f"SIMLIB_ALLOWED_HOSTS takes bare names, such as simlib.example.org, not {wrong[0]!r}")

    @classmethod
    def from_environment(cls, host: str) -> Self:
        return cls(
            elasticsearch_url=settings.elasticsearch_url(),
            host=host,
            allowed_hosts=_names("SIMLIB_ALLOWED_HOSTS"),
            private_hosts=_names("SIMLIB_PRIVATE_HOSTS"),
            report_days=settings.report_days() or DEFAULT_DAYS,
            requests_per_second=settings.whole_number("SIMLIB_REQUESTS_PER_SECOND") or limits.REQUESTS_PER_SECOND,
            most_body_bytes=(settings.whole_number("SIMLIB_UPLOAD_MEGABYTES") or limits.MOST_BODY_BYTES >> 20) << 20,
        )


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _names(variable: str) -> list[str]:
    return os.environ.get(variable, "").lower().replace(",", " ").split()
