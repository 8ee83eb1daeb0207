"""Timestamps, which are microseconds since 1970, and their ISO 8601 form."""

from datetime import UTC, datetime, timedelta

NO_ZONE = "-00:00"
"""Ends a time that was given without a zone, as in e-mail. Programs read it as UTC."""
DAY_S = 86_400
DAY_US = DAY_S * 10**6  # Stored times are in microseconds.
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def to_iso(moment: int) -> str:
    return (_EPOCH + moment * _TICK).isoformat()


def to_timestamp(date: str) -> int:
    """Return an ISO 8601 date or time, in UTC unless it says otherwise, as microseconds since 1970."""
    time = datetime.fromisoformat(date)
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) // _TICK
