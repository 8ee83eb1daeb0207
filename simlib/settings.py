"""What the environment decides."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from simlib import private
from simlib.errors import SimlibError

_OWN_NAME = re.compile(r"corpus\.db(-.+)?|classifier\.((previous\.)?model|examples|given)|token|sessions")


def home() -> Path:
    """Return SIMLIB_HOME, after closing to other accounts any of simlib's files there that are open to them.

    The folder itself is closed only if it holds nothing else: it may be one that others need, such as /srv.
    """
    folder = Path(os.environ.get("SIMLIB_HOME") or platformdirs.user_data_dir("simlib")).expanduser()
    with suppress(OSError):
        names = [path.name for path in folder.iterdir()]
        own = [folder / name for name in names if _OWN_NAME.fullmatch(name)]
        for path in [folder, *own] if len(own) == len(names) else own:
            private.restrict(path)
    return folder


def database_url() -> str:
    return os.environ.get("SIMLIB_DATABASE_URL") or f"sqlite:///{home() / 'corpus.db'}"


def cache_folder() -> Path:
    """Return the folder for what can be made again. It is private: some of that comes from users' texts and words."""
    private.restrict(folder := platformdirs.user_cache_path("simlib"))
    return folder


def is_private(path: Path) -> bool:
    """Return whether a file lies in one of simlib's own folders, and so is for its owner only."""
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in (home(), cache_folder()))


def elasticsearch_url() -> str | None:
    return os.environ.get("SIMLIB_ELASTICSEARCH_URL", "").strip() or None


def kibana_url() -> str:
    return os.environ.get("SIMLIB_KIBANA_URL") or "http://127.0.0.1:5601"


def report_url() -> str:
    """Where a browser finds the stored reports, each under `/reports/NUMBER`."""
    return (os.environ.get("SIMLIB_REPORT_URL") or "http://127.0.0.1:8000").rstrip("/")


def report_days() -> int | None:
    return whole_number("SIMLIB_REPORT_DAYS")


def whole_number(variable: str) -> int | None:
    """Return a variable's value as a positive number, or None if it is not set."""
    given = os.environ.get(variable, "").strip()
    if given and not (given.isascii() and given.isdigit() and len(given) < 7 and int(given) > 0):
        raise SimlibError(f"{variable} takes a whole number from 1 to 999999, not {given!r}")
    return int(given) if given else None
