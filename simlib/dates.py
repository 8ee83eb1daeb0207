"""Finds dates in running text, and holds the rules that every reader of dates shares. Nothing is guessed."""

import re
from datetime import UTC, date, datetime, timedelta, timezone

from simlib.timestamps import NO_ZONE

# CST, IST and BST are left out: each names several zones, China's among them.
ZONE_HOURS = {
    **{"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
FULL_YEAR = r"(?:19|20)\d\d"
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", rf"(?P<year>{FULL_YEAR})"
YEAR_FIRST, DAY_MARK = rf"{YEAR}\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?(?P<day>\d\d?)", r"\s?[日号號일]"
WEEKDAY = r"(?:星期|周|週)[一二三四五六日天]"
MORNING, AFTERNOON = "上午|凌晨|早上", "下午|晚上"
TIME = (
    rf"(?:(?:T|[\s,|·•@–-]*(?:at\s)?)(?:{WEEKDAY}\s*)?(?P<half>{MORNING}|{AFTERNOON})?\s*"
    r"(?P<hour>\d\d?)[:：时時](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?:\s?(?P<meridiem>[ap])\.?m\b\.?)?"
    r"\s?(?:(?:GMT|UTC)?(?P<offset>[+-]\d\d?(?::?\d\d)?)(?![\d:])|\(?(?P<zone>(?-i:Z|[A-Z]{1,3}T|UTC))\b)?)?"
)
FORMS = [
    re.compile(rf"(?<!\d){form}{TIME}", re.IGNORECASE)
    for form in (
        rf"{YEAR_FIRST}(?:{DAY_MARK}|(?!\d)|(?=\d\d:))",
        rf"{MONTH}\s{DAY},?\s{YEAR}",
        rf"{DAY}[\s-](?:of\s)?{MONTH},?[\s-]{YEAR}",
        rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<last>){YEAR}",
        rf"^{YEAR}(?P<month>\d\d)(?P<day>\d\d)$",
    )
]
HAS_YEAR = re.compile(FULL_YEAR)
MAX_SEARCHED_CHARS = 300  # characters; a dateline is shorter


def format_iso(moment: date) -> str:
    """Return `YYYY-MM-DD`, or `YYYY-MM-DDTHH:MM:SS+00:00` if there is a time. One without a zone ends in -00:00."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    if not moment.tzinfo:
        return moment.isoformat(timespec="seconds") + NO_ZONE
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def named_zone(name: str | None) -> timezone | None:
    """Return the time zone that an abbreviation names, or None if it is unknown or ambiguous."""
    return timezone(timedelta(hours=ZONE_HOURS[name])) if name in ZONE_HOURS else None


def order_day_month(first: int, second: int) -> tuple[int, int] | None:
    """Return the day and the month among the two numbers before a year, or None if either could be the month."""
    day, month = max(first, second), min(first, second)
    return (day, month) if day == month or day > len(MONTHS) else None


def find_date(text: str) -> re.Match[str] | None:
    """Find the first date with a year, and its time, in English or Chinese text."""
    if not HAS_YEAR.search(text):
        return None
    found = (form.search(text[:MAX_SEARCHED_CHARS]) for form in FORMS)
    return min(filter(None, found), key=re.Match.start, default=None)


def parse_match(found: re.Match[str]) -> date | None:
    """Convert a match of `find_date` to a date or a time.

    A time has a zone only if one was written. Returns None if the date is impossible or unclear.
    """
    year, day = int(found["year"]), int(found["day"])
    month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"][:3].casefold()) + 1
    # With the year last, the day and the month may be in either order.
    if "last" in found.re.groupindex:
        if not (settled := order_day_month(day, month)):
            return None
        day, month = settled
    return combine_time(year, month, day, found)


def combine_time(year: int, month: int, day: int, found: re.Match[str]) -> date | None:
    """Return that day, at the time that a pattern with `TIME` in it matched, or None if it is impossible."""
    try:
        if not found["hour"]:
            return date(year, month, day)
        hour, minute, second = int(found["hour"]), int(found["minute"]), int(found["second"] or 0)
        if half := found["meridiem"] or found["half"]:
            hour = hour % 12 + (0 if half in ("a", "A", *MORNING.split("|")) else 12)
        zone = _zone(found["offset"], found["zone"])
        # Midnight with no zone is padding, and a time in an unknown zone may be hours out.
        if zone is None and (found["zone"] or not (hour or minute or second)):
            return date(year, month, day)
        return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        return None


def _zone(offset: str | None, name: str | None) -> timezone | None:
    if offset and offset not in (NO_ZONE, "-0000"):
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
        return timezone(int(f"{offset[0]}1") * timedelta(hours=int(hours), minutes=int(minutes)))
    return named_zone(name)
