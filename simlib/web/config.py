"""How a server is set up."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Self

from simlib import settings
from simlib.model import SimlibError
from simlib.web import limits

REPORT_DAYS = 30


@dataclass(frozen=True, kw_only=True)
class Config:
    database_url: str = field(default_factory=settings.database_url, repr=False)
    elasticsearch_url: str | None = field(default=None, repr=False)
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    allowed_hosts: Sequence[str] = ()
    """Names by which the server is reached, besides localhost and bare addresses."""
    private_hosts: Sequence[str] = ()
    """Private hosts that a submitted URL may name all the same, each with its port."""
    report_days: int = REPORT_DAYS
    requests_per_second: int = limits.REQUESTS_PER_SECOND
    most_body_bytes: int = limits.MOST_BODY_BYTES
    warm: bool = True

    def __post_init__(self) -> None:
        making = "such as the output of `openssl rand -hex 24`"
        if self.token is None and (self.allowed_hosts or not is_loopback(self.host)):
            where = self.allowed_hosts[0] if is_loopback(self.host) else self.host
            raise SimlibError(f"other machines can reach {where!r}; set SIMLIB_TOKEN to a secret, {making}")
        if self.token is not None and (len(self.token) < limits.SHORTEST_TOKEN or not self.token.isascii()):
            raise SimlibError(f"SIMLIB_TOKEN needs {limits.SHORTEST_TOKEN} ASCII characters or more, {making}")
        if wrong := [name for name in self.allowed_hosts if set(name) & set("/:* ")]:
            raise SimlibError(f"SIMLIB_ALLOWED_HOSTS takes bare names, such as simlib.example.org, not {wrong[0]!r}")

    @classmethod
    def from_environment(cls, host: str) -> Self:
        return cls(
            elasticsearch_url=settings.elasticsearch_url(),
            host=host,
            token=os.environ.get("SIMLIB_TOKEN", "").strip() or None,
            allowed_hosts=_names("SIMLIB_ALLOWED_HOSTS"),
            private_hosts=_names("SIMLIB_PRIVATE_HOSTS"),
            report_days=_count("SIMLIB_REPORT_DAYS", REPORT_DAYS),
            requests_per_second=_count("SIMLIB_REQUESTS_PER_SECOND", limits.REQUESTS_PER_SECOND),
            most_body_bytes=_count("SIMLIB_UPLOAD_MEGABYTES", limits.MOST_BODY_BYTES >> 20) << 20,
        )


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _names(variable: str) -> list[str]:
    return os.environ.get(variable, "").lower().replace(",", " ").split()


def _count(variable: str, default: int) -> int:
    given = os.environ.get(variable, "").strip() or str(default)
    if not (given.isascii() and given.isdigit() and len(given) < 7 and int(given) > 0):
        raise SimlibError(f"{variable} takes a whole number from 1 to 999999, not {given!r}")
    return int(given)
