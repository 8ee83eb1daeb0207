"""The statements in the `sql` folder."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"  # a wheel, or a checkout


@cache
def queries() -> dict[str, str]:
    """Return the SQL of every named query, by name."""
    query_names: dict[str, str] = {}
    for path in sorted((FOLDER / "queries").glob("*.sql")):
        _, *parts = re.split(r"^-- name: (\w+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
        query_names.update(zip(parts[::2], parts[1::2], strict=True))
    return query_names


@cache
def query_names(prefix: str) -> list[str]:
    """Return the sorted names of the queries that start with `prefix`."""
    return sorted(name for name in queries() if name.startswith(prefix))


def migrations() -> list[Path]:
    return sorted((FOLDER / "migrations").glob("*.sql"))


def statements(script: str) -> list[str]:
    return [statement for statement in re.sub(r"--.*", "", script).split(";") if statement.strip()]
