"""simlib's settings, and the folders in which it keeps its files."""

# ruff: noqa: RUF009 - `_setting` returns a dataclass field.
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import platformdirs

from simlib import private
from simlib.errors import SimlibError

_OWN_NAME = re.compile(r"corpus\.db(-.+)?|classifier\.((previous\.)?model|examples|given)|token|sessions")


def _parse_number(given: str) -> int:
    if not re.fullmatch("[0-9]{1,6}", digits := given.strip()) or not int(digits):
        raise ValueError(f"takes a whole number from 1 to 999999, not {digits!r}")
    return int(digits)


def _parse_names(given: str) -> tuple[str, ...]:
    return tuple(given.lower().replace(",", " ").split())


def _parse_host_names(given: str) -> tuple[str, ...]:
    if wrong := [name for name in _parse_names(given) if set(name) & set("/:*")]:
        raise ValueError(f"takes bare names, such as simlib.example.org, not {wrong[0]!r}")
    return _parse_names(given)


def _setting(default: object, parse: Callable[[str], object] = str.strip, secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"parse": parse})


def _read_variable(name: str) -> str:
    return os.environ.get(f"SIMLIB_{name.upper()}", "")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every setting and its default. The field `name` is the variable SIMLIB_NAME, or Airflow's `[simlib] name`."""

    home: Path | None = _setting(None, Path)
    database_url: str | None = _setting(None, str, secret=True)
    elasticsearch_url: str | None = _setting(None, secret=True)
    kibana_url: str = _setting("http://127.0.0.1:5601")
    report_url: str = _setting("http://127.0.0.1:8000")
    report_days: int | None = _setting(None, _parse_number)
    private_hosts: tuple[str, ...] = _setting((), _parse_names)
    """Private hosts that a submitted URL may name all the same, each with its port."""

    # Only the server uses these.
    token: str | None = _setting(None, secret=True)
    allowed_hosts: tuple[str, ...] = _setting((), _parse_host_names)
    """Names by which the server is reached, besides localhost and bare addresses."""
    requests_per_second: int = _setting(2000, _parse_number)
    """From one address. The default is more than the server can check."""
    upload_megabytes: int = _setting(256, _parse_number)
    """The size of a form with files, which waits on disk."""

    # Only Airflow uses these.
    inbox: Path | None = _setting(None, Path)
    results: Path | None = _setting(None, Path)
    hdfs_folder: str = _setting("/simlib")
    hadoop_options: str = _setting("")
    daily_schedule: str = _setting("0 3 * * *")
    upkeep_schedule: str = _setting("0 1 * * *")

    @classmethod
    def read(cls, names: Iterable[str] = (), lookup: Callable[[str], str] = _read_variable, **fixed: Any) -> Self:
        """Read the settings, by default from the environment. One that is blank keeps its default.

        With `names`, only those are read, so that a mistake in the server's settings stops no other command.
        """
        values, fields = {}, Settings.__dataclass_fields__
        for name in names or fields:
            try:
                if (given := lookup(name)).strip():
                    values[name] = fields[name].metadata["parse"](given)
            except ValueError as error:
                raise SimlibError(f"SIMLIB_{name.upper()} {error}") from None
        return cls(**values | fixed)


def home() -> Path:
    """Return SIMLIB_HOME, after closing to other accounts any of simlib's files there that are open to them.

    The folder itself is closed only if it holds nothing else: it may be one that others need, such as /srv.
    """
    folder = (Settings.read(["home"]).home or platformdirs.user_data_path("simlib")).expanduser()
    with suppress(OSError):
        names = [path.name for path in folder.iterdir()]
        own = [folder / name for name in names if _OWN_NAME.fullmatch(name)]
        for path in [folder, *own] if len(own) == len(names) else own:
            private.restrict(path)
    return folder


def database_url() -> str:
    return Settings.read(["database_url"]).database_url or f"sqlite:///{home() / 'corpus.db'}"


def cache_folder() -> Path:
    """Return the folder for what can be made again. It is private: some of that comes from users' texts and words."""
    private.restrict(folder := platformdirs.user_cache_path("simlib"))
    return folder


def is_private(path: Path) -> bool:
    """Return whether a file lies in one of simlib's own folders, and so is for its owner only."""
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in (home(), cache_folder()))


def elasticsearch_url() -> str | None:
    return Settings.read(["elasticsearch_url"]).elasticsearch_url


def kibana_url() -> str:
    return Settings.read(["kibana_url"]).kibana_url


def report_url() -> str:
    """Return the address at which a browser finds the stored reports, each under `/reports/NUMBER`."""
    return Settings.read(["report_url"]).report_url.rstrip("/")


def report_days() -> int | None:
    return Settings.read(["report_days"]).report_days
