"""Decides how long kept reports stay, for the server and Airflow alike."""

from simlib import settings
from simlib.store.database import Database

DEFAULT_DAYS = 30
_COUNTER = "report_days"


def report_days(database: Database) -> int | None:
    """Return the days for which this corpus keeps reports, or None if that has never been set.

    SIMLIB_REPORT_DAYS is stored, so that a process which lacks the variable does not delete what another should keep.
    """
    configured = settings.report_days()
    with database.reading():
        stored: int | None = next((days for (days,) in database.run("counter", name=_COUNTER)), None)
    if configured not in (None, stored):
        with database.writing():
            database.run("set_counter", name=_COUNTER, value=configured)
    return configured or stored
