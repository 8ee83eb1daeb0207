"""Parses the dates that people and programs write in a column into ISO 8601. Nothing is guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache

from simlib.dates import AFTERNOON, DAY_MARK, FULL_YEAR, MORNING, WEEKDAY, format_iso, named_zone, order_day_month
from simlib.readers.options import DateOrder

# Rows share few dates, and the general parser takes 100 µs for each.
CACHED_DATES = 1 << 14
# Smaller numbers would be times before March 1973; they are far more likely years or spreadsheet day counts.
FIRST_UNIX_TIME = 10**8
# As seconds this is the year 5138, so larger numbers count thousandths, millionths or billionths.
LAST_UNIX_TIME = 10**11
# As in POSIX: 69 is 1969, and 68 is 2068.
CENTURY_PIVOT = 69
MAX_DATE_CHARS = 200  # characters. No date has as many, and the patterns below are quadratic in a run of digits.

NUMBER = re.compile(r"\d+(\.\d+)?")
COMPACT = re.compile(rf"({FULL_YEAR}[01]\d[0-3]\d)(\d{{4}}|\d{{6}})?(?:\.0)?")
UNKNOWN_ZONE = re.compile(r"(?<=\d) ?-00:?00$")
WEEK_ONLY = re.compile(r"\d{4}-?W\d\d")
YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
SHORT_YEAR = re.compile(r"(?<![\d:])(\d\d?[- /][A-Za-z]{3,9}[- /]|[A-Za-z]{3,9}\.? \d\d?, )(\d\d)(?![\d:])")
REWRITES = [
    (rf"\(?{WEEKDAY}\)?", " "),
    (rf"(\d{{4}}) *年 *(\d+) *月 *(\d+) *(?:{DAY_MARK})?", r"\1-\2-\3 "),
    (r"(\d+)[时時点點](\d+)分(\d+)秒", r"\1:\2:\3"),
    (r"(\d+)[时時点點](\d+)分?", r"\1:\2"),
    (r"(\d+)[时時点點]", r"\1:00"),
    (rf"(?:{MORNING}) *([\d:]+)", r"\1 AM"),
    (rf"(?:{AFTERNOON}) *([\d:]+)", r"\1 PM"),
    # dateutil reads GMT+8 as POSIX does, eight hours behind; people mean ahead.
    (r"(?:GMT|UTC) ?(?=[+-]\d)", ""),
    (r"(?<=\d) *\([^()]*\)$", ""),
    # RFC 2822 settles what CST means in dates of its form.
    (r"^((?:\w{3}, )?\d\d? \w{3} \d+ [\d:]+) CST$", r"\1 -0600"),
]


def parse_date(value: object, order: DateOrder | None = None) -> str:
    """Return the date or time, in ISO 8601.

    Raises ValueError with a message for the user.
    """
    if len(written := str(value)) > MAX_DATE_CHARS:
        raise _no_date(written)
    return _parse(written, order)


def _no_date(written: str) -> ValueError:
    return ValueError(f"{written[:60]!r} is not a date; write it like 2021-03-04")


@lru_cache(CACHED_DATES)
def _parse(written: str, order: DateOrder | None) -> str:
    try:
        return format_iso(_parse_datetime(UNKNOWN_ZONE.sub("", unicodedata.normalize("NFKC", written).strip()), order))
    except _UnclearError as error:
        raise ValueError(f"the date {written!r} {error}") from None
    except (ValueError, ArithmeticError, OSError):
        raise _no_date(written) from None


class _UnclearError(Exception):
    """A date that could mean several things. The message continues the sentence "the date … "."""


def _parse_datetime(text: str, order: DateOrder | None) -> date:
    if compact := COMPACT.fullmatch(text):
        text = "T".join(filter(None, compact.groups()))
    elif NUMBER.fullmatch(text):
        return _unix_time(float(text))
    if not WEEK_ONLY.fullmatch(text):
        with suppress(ValueError):
            return (date if len(text) <= len("2021-03-04") else datetime).fromisoformat(text)
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    text = YEAR_LAST.sub(lambda found: _year_first(found, order), text)
    return _parse_free_form(SHORT_YEAR.sub(lambda found: found[1] + _full_year(found[2]), text))


def _unix_time(count: float) -> datetime:
    if count < FIRST_UNIX_TIME:
        raise _UnclearError("is a bare number, with no month and day; write it like 2021-03-04")
    for per_second in (1, 10**3, 10**6, 10**9):
        if count < LAST_UNIX_TIME * per_second:
            return datetime.fromtimestamp(count / per_second, UTC)
    raise OverflowError


def _year_first(found: re.Match[str], order: DateOrder | None) -> str:
    first, second = int(found[1]), int(found[3])
    settled = {"dmy": (first, second), "mdy": (second, first), None: order_day_month(first, second)}[order]
    if settled is None:
        raise _UnclearError("may have the day or the month first; say which with --date-order dmy or --date-order mdy")
    day, month = settled
    if order and month > 12:
        raise _UnclearError(f"does not fit --date-order {order}")
    return date(int(_full_year(found[4])), month, day).isoformat()


def _full_year(digits: str) -> str:
    return digits if len(digits) == 4 else ("19" if int(digits) >= CENTURY_PIVOT else "20") + digits


def _parse_free_form(text: str) -> date:
    from dateutil import parser

    # Whatever differs under two defaults was not in the text. Both are leap years and long months, so any day fits.
    one = parser.parse(text, default=datetime(2000, 1, 1, 0), tzinfos=_zone)
    other = parser.parse(text, default=datetime(2004, 3, 20, 1), tzinfos=_zone)
    if one.date() != other.date():
        raise _UnclearError("lacks a year, month or day; write it like 2021-03-04")
    return one if one.hour == other.hour else one.date()


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name is None:
        return None
    if (zone := named_zone(name)) is None:
        raise _UnclearError(f"has the unclear time zone {name}; write an offset such as +08:00")
    return zone
