"""Finds and parses the dates of posts: in many languages, relative, or without a year."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cache, lru_cache

from msgspec import Struct

from simlib import dates
from simlib.dates import DAY_MARK, FULL_YEAR, TIME, YEAR_FIRST, combine_time, format_iso
from simlib.extract.records import date_words
from simlib.extract.records.date_words import COUNTS, DAY, DAYS_BACK, MONTH_OF, SECONDS_IN, WEEKDAY_OF

CHINA = timezone(timedelta(hours=8))
MAX_DATELINE = 120  # characters
MAX_BESIDE = 70
PROSE = re.compile(r"[。！？]|[一-鿿]{3}，[一-鿿]{3}|(?:\b[a-z]+ ){6}")
CACHED_TEXTS = 1 << 12
WORD = r"[^\W\d_]"
YEAR = rf"(?P<year>{FULL_YEAR}(?!\d)|['’]\d\d(?!\d)|(?<=[-/.])\d\d(?![\d:]))"
MONTH = rf"(?<!{WORD})(?P<name>{WORD}{{3,12}})\.?"
DAY_NUMBER = r"(?<![\d:])(?P<day>[0-3]?\d)(?![\d:])(?:st|nd|rd|th|er|º|\.)?"
COUNT = rf"\d{{1,3}}|(?<![a-z])(?:{'|'.join(sorted(COUNTS, key=len, reverse=True))})(?![a-z])"
SPAN = rf"(?P<count>{COUNT})\s?(?P<unit>{WORD}{{1,9}})\.?(?:,? (?P<more>\d\d?) (?P<lesser>{WORD}{{1,9}}))?"
HAN_UNITS = "|".join(unit for unit in SECONDS_IN if unit >= "\u3000")
HAN_LESSER = rf"(?:\s?(?P<more>\d\d?)\s?(?P<lesser>{HAN_UNITS}))?"
# Each with what a text must hold for it to be worth trying, and most exact first.
FORMS = (
    (r"\d{4}", rf"(?<!\d){YEAR_FIRST}(?:{DAY_MARK})?"),
    (r"\d[-/.]", rf"(?<![\d.])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<then>\d\d?)(?P=mark) ?{YEAR}(?!\.\d)"),
    (r"\d", rf"{DAY_NUMBER}[ -](?:of |de )?{MONTH},?[ -](?:de )?{YEAR}(?: г\.)?"),
    (r"\d", rf"{MONTH}[ -]{DAY_NUMBER},?[ -]{YEAR}"),
    (r"[前전]", rf"(?P<count>{COUNT})\s?[个個]?多?(?P<unit>{HAN_UNITS}){HAN_LESSER}\s?[以之]?[前전]"),
    (date_words.AGO_BEFORE, rf"\b(?:{date_words.AGO_BEFORE}) (?:etwa |environ |cerca de )?{SPAN}"),
    (date_words.AGO_AFTER, rf"(?:about |over |almost )?{SPAN} (?:{date_words.AGO_AFTER})\b"),
    (r"\d", rf"{MONTH} {DAY_NUMBER}"),
    (r"\d", rf"{DAY_NUMBER} (?:de )?{MONTH}"),
    (r"\d{4}", rf"{MONTH} (?:de )?(?P<year>{FULL_YEAR})(?!\d)"),
    (r"[月월]", rf"(?<!\d)(?P<month>\d\d?)\s?[月월]\s?(?P<day>\d\d?){DAY_MARK}"),
    (r"\d-\d", r"(?<![\d-])(?P<month>[01]?\d)-(?P<day>[0-3]?\d)(?= \d\d?:\d\d)"),
    (r"^\d\d-", r"^(?P<month>[01]\d)-(?P<day>[0-3]\d)$"),
    (r"", rf"(?<![a-z])(?P<back>{'|'.join((*DAYS_BACK, *WEEKDAY_OF))})(?![a-z])"),
    (r"^\d", rf"^(?=\d\d? ?{WORD}{{1,3}}$){SPAN}"),
)
CLOCK = re.compile(rf"(?:,? ?(?:um|à|a las|às|alle(?: ore)?|om|kl\.?|o|в)(?= \d))?{TIME}", re.IGNORECASE)
HINT = re.compile(rf"\d|[前전]|{'|'.join(DAYS_BACK)}|\b(?:{date_words.AGO_BEFORE}|{date_words.AGO_AFTER})\b")
LAST_WORD = re.compile(rf"\b({WORD}+)\.?,? $")
WEEKDAY_OPENINGS = frozenset(name[:length] for name in WEEKDAY_OF for length in (3, len(name)))
EPOCH_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
MAX_LABEL = 12  # characters beside a word such as "today", which is more often part of a sentence


class DateMatch(Struct, frozen=True):
    """A date as a page writes it."""

    text: str
    before: str
    after: str
    parts: dict[str, str]
    clock: re.Match[str]

    @property
    def is_relative(self) -> bool:
        return "unit" in self.parts or "back" in self.parts


class DateContext(Struct, frozen=True):
    """What a page's dates are read against."""

    now: datetime
    zone: timezone = UTC
    """Decides only which day "yesterday" is."""
    is_day_first: bool | None = None


def has_date(text: str) -> bool:
    """Return whether a text is a dateline, as opposed to a sentence that mentions a date."""
    if len(text := text.strip()) > MAX_DATELINE or not (written := match_date(text)):
        return False
    return len(rest := written.before + written.after) <= MAX_BESIDE and not PROSE.search(rest)


@cache
def _forms() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    return [(re.compile(needed), re.compile(form)) for needed, form in FORMS]


@lru_cache(CACHED_TEXTS)
def match_date(text: str) -> DateMatch | None:
    """Find the date in a text, and return its parts and the words around it."""
    if text.isdigit() or not HINT.search(text.lower()):
        return None
    text = " ".join(text.split())
    lower = text.replace("İ", "i").lower()
    for needed, form in _forms():
        for found in form.finditer(lower) if needed.search(lower) else ():
            parts = found.groupdict()
            clock = CLOCK.match(text, found.end())
            if clock and _is_possible(parts, len(text) - (clock.end() - found.start()), bool(clock["hour"])):
                start, end = _with_weekday(lower, found.start()), clock.end()
                return DateMatch(text[start:end].strip(), text[:start], text[end:], parts, clock)
    return None


def _with_weekday(text: str, start: int) -> int:
    found = LAST_WORD.search(text, max(0, start - 12), start)
    return found.start() if found and found[1] in WEEKDAY_OPENINGS else start


def _is_possible(parts: dict[str, str], beside: int, is_timed: bool) -> bool:
    if "back" in parts:
        word = parts["back"]
        if word in WEEKDAY_OF or word == "hier":  # which is also German and Dutch for "here"
            return is_timed
        return is_timed or beside <= (MAX_LABEL if word.isascii() else 3)
    if "unit" in parts:
        return parts["unit"] in SECONDS_IN
    if "first" in parts:
        low, high = sorted((int(parts["first"]), int(parts["then"])))
        is_version = parts["mark"] == "." and len(parts["year"]) == 2 and len(parts["first"] + parts["then"]) < 4
        return 1 <= low <= 12 and high <= 31 and (is_timed or not is_version)
    month = MONTH_OF.get(parts["name"], 0) if "name" in parts else int(parts["month"])
    return 1 <= month <= 12 and 1 <= int(parts.get("day", 1)) <= 31


def day_comes_first(found: Iterable[DateMatch], language: str) -> bool | None:
    """Return whether 01/02/2024 is in February, by the page's other dates or else its language.

    English leaves it open.
    """
    pairs = [(int(each.parts["first"]), int(each.parts["then"])) for each in found if "first" in each.parts]
    orders = {first > then for first, then in pairs if max(first, then) > 12}
    if orders:
        return orders.pop() if len(orders) == 1 else None
    return True if language in ("en-gb", "en-au") or language[:2] not in ("", "en", "zh", "ja", "ko") else None


def to_iso(written: DateMatch, context: DateContext) -> str | None:
    """Return a date in ISO 8601, or None if the day is unclear."""
    try:
        moment = _resolve(written, context)
        return format_iso(moment) if moment else None
    except (ValueError, OverflowError):
        return None


def parse_exact_date(value: str, context: DateContext) -> str | None:
    """Parse a date that is written for machines, or in full in a tooltip, into ISO 8601."""
    if found := EPOCH_TIME.fullmatch(value):
        return format_iso(datetime.fromtimestamp(int(found[1]), UTC))
    if (found := dates.find_date(value)) and (moment := dates.parse_match(found)):
        return format_iso(moment)
    written = match_date(value[:MAX_DATELINE])
    return to_iso(written, context) if written and "year" in written.parts else None


def _resolve(written: DateMatch, context: DateContext) -> date | None:
    parts, now = written.parts, context.now.astimezone(context.zone)
    if "unit" in parts:
        unit = SECONDS_IN[parts["unit"]]
        lesser = int(parts.get("more") or 0) * SECONDS_IN.get(parts.get("lesser", ""), 0)
        then = now - timedelta(seconds=unit * (COUNTS.get(parts["count"]) or int(parts["count"])) + lesser)
        return then if unit < DAY else then.date()
    if "back" in parts:
        word = parts["back"]
        then = now - timedelta(DAYS_BACK[word] if word in DAYS_BACK else (now.weekday() - WEEKDAY_OF[word]) % 7 or 7)
        return combine_time(then.year, then.month, then.day, written.clock)
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["then"])
        if context.zone is CHINA and len(parts["year"]) == 2:
            return combine_time(2000 + first, second, int(parts["year"]), written.clock)
        order = parts["mark"] == "." or context.is_day_first
        by_order = None if order is None else (first, second) if order else (second, first)
        if not (settled := dates.order_day_month(first, second) or by_order):
            return None
        day, month = settled
    elif "day" in parts:
        day, month = int(parts["day"]), MONTH_OF[parts["name"]] if "name" in parts else int(parts["month"])
    else:
        return None
    if "year" not in parts:
        # The writer's zone may be a day ahead.
        year = now.year - ((month, day) > (now.month, now.day + 1))
    elif (year := int(parts["year"].lstrip("'’"))) < 100:
        year += 2000 if year <= now.year % 100 else 1900
    return combine_time(year, month, day, written.clock)
