"""When a page was first published. A wrong date accuses the wrong author, so a doubtful one is left out."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone

from simlib.extract.bylines import Byline
from simlib.extract.declared import Declared

PUBLISHED_TAGS = (
    *("article:published_time", "datepublished", "og:article:published_time", "og:published_time", "article:published"),
    *("citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "parsely-pub-date"),
    *("sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date", "publish_time", "published_time"),
    *("firstpublishedtime", "og:release_date", "bytedance:published_time"),
)
# Sites also write the time of the last change, or of serving, into these.
VAGUE_TAGS = ("dcterms.created", "datecreated", "dc.date", "dcterms.date", "date")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
TIME = (
    r"(?:(?:T|[\s,|·•@–-]*(?:at\s)?)(?:(?:星期|周|週).\s*)?(?P<half>[上下]午|晚上)?\s*"
    r"(?P<hour>\d\d?)[:：时時](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?:\s?(?P<meridiem>[ap])\.?m\b\.?)?"
    r"\s?(?:(?:GMT|UTC)?(?P<offset>[+-]\d\d?(?::?\d\d)?)(?![\d:])|\(?(?P<zone>(?-i:Z|[A-Z]{1,3}T|UTC))\b)?)?"
)
FORMS = [
    re.compile(rf"(?<!\d){form}{TIME}", re.IGNORECASE)
    for form in (
        rf"{YEAR}\s?[-/.年]\s?(?P<month>\d\d?)\s?[-/.月]\s?(?P<day>\d\d?)(?:\s?[日号]|(?!\d)|(?=\d\d:))",
        rf"{MONTH}\s{DAY},?\s{YEAR}",
        rf"{DAY}[\s-](?:of\s)?{MONTH},?[\s-]{YEAR}",
        rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<last>){YEAR}",
        rf"^{YEAR}(?P<month>\d\d)(?P<day>\d\d)$",
    )
]
HAS_YEAR = re.compile(r"(?:19|20)\d\d")
IN_ADDRESS = re.compile(r"/(20\d\d[/-][01]\d[/-][0-3]\d)/")
CHANGED = re.compile(
    r"(?:updated?|modified|edited|revised|reviewed|更新|修改|今天是?|today is|©)"
    r"\W*(?:on|at|于|於|时间|時間|日期)?\W*(?:\w+day\W*)?$",
    re.I,
)
LABEL = re.compile(
    r"^(?:published|posted|by |date:)"
    r"|[发發][布佈表](?:于|於|[时時][间間]|日期)|(?:[时時][间間]|日期|[来來]源|作者)\s*[:：]",
    re.IGNORECASE,
)
DATE_CLASS = re.compile(r"date|time|publish|posted|byline|meta", re.IGNORECASE)
CLOCK = re.compile(r"\d:\d\d")
BARE = re.compile(r"(?:\W|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+|星期.|\d+ min(?:ute)?s? read|on)*", re.IGNORECASE)
FIRST_YEAR = 1991  # a shown date from before the web is the subject's, and a tag's is a placeholder
CHINA = timezone(timedelta(hours=8))


def find_published(declared: Declared, bylines: list[Byline], url: str | None, is_chinese: bool) -> str | None:
    """ISO 8601: a date, or a time in UTC. A time with no zone is China's on a Chinese page, and else UTC."""
    zone = CHINA if is_chinese else UTC
    stated = (*declared.stated("datePublished"), *declared.tagged(*PUBLISHED_TAGS))
    written = (*stated, *_shown(bylines), *declared.stated("dateCreated"), *declared.tagged(*VAGUE_TAGS))
    texts = (*written, *IN_ADDRESS.findall(url or ""))
    moments = [moment for text in texts if (found := _search(text)) and (moment := _moment(found))]
    if not moments:
        return None
    # Another place may give the same day more exactly.
    same_day = [moment for moment in moments if moment.timetuple()[:3] == moments[0].timetuple()[:3]]
    best = max(same_day, key=lambda moment: 1 + bool(moment.tzinfo) if isinstance(moment, datetime) else 0)
    if not isinstance(best, datetime):
        return best.isoformat()
    return best.replace(tzinfo=best.tzinfo or zone).astimezone(UTC).isoformat()


def _shown(bylines: list[Byline]) -> Iterator[str]:
    for byline in bylines:
        line = byline.line
        found = _search(line.text)
        if found and CHANGED.search(line.text[: found.start()]):
            found = _search(line.text[found.end() :])
            if found and "publish" in line.text.lower():
                yield found[0]
            continue
        names = ""
        for element in byline.marked():
            name = f"{element.get('class')} {element.get('itemprop')}".lower()
            names += name
            is_change = re.search("updat|modif", f"{name} {line.text[:20].lower()}") and "publish" not in name
            if (written := element.get("datetime")) and not is_change and (not byline.is_below or "publish" in name):
                yield written
        if found and _is_dateline(byline, found, names):
            yield found[0]


def _is_dateline(byline: Byline, found: re.Match[str], classes: str) -> bool:
    """Whether the date is the page's own, and not one that a caption, a table or a sentence mentions."""
    line = byline.line
    if line.is_sentence and not found["hour"] and not re.match("(?i)posted|published|this entry", line.text):
        return False
    if byline.is_below:
        return re.search(r"(?i)published|posted|[发發][布佈表]", line.text) is not None
    is_timed = CLOCK.search(line.text) and not (line.is_prose and line.box.tag == "p")
    is_item = line.linked or line.box.tag in ("td", "th", "li", "dd")
    is_bare = not is_item and BARE.fullmatch(line.text[: found.start()] + line.text[found.end() :])
    return bool(is_timed or is_bare or LABEL.search(line.text) or DATE_CLASS.search(classes))


def _search(text: str) -> re.Match[str] | None:
    if not HAS_YEAR.search(text):
        return None
    return min(filter(None, (form.search(text[:300]) for form in FORMS)), key=re.Match.start, default=None)


def _moment(found: re.Match[str]) -> date | None:
    if int(found["year"]) < FIRST_YEAR:
        return None
    year, day = int(found["year"]), int(found["day"])
    month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"][:3].casefold()) + 1
    # With the year last, the day and the month may be in either order.
    if "last" in found.re.groupindex:
        if day != month and max(day, month) <= 12:
            return None
        day, month = max(day, month), min(day, month)
    try:
        if not found["hour"]:
            return date(year, month, day)
        hour, minute, second = int(found["hour"]), int(found["minute"]), int(found["second"] or 0)
        if half := found["meridiem"] or found["half"]:
            hour = hour % 12 + (0 if half in ("a", "A", "上午") else 12)
        zone = _zone(found["offset"], found["zone"])
        # Midnight with no zone is padding, and a time in an unknown zone may be hours out.
        if zone is None and (found["zone"] or not (hour or minute or second)):
            return date(year, month, day)
        return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        return None


def _zone(offset: str | None, name: str | None) -> timezone | None:
    if offset:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
        return timezone(int(f"{offset[0]}1") * timedelta(hours=int(hours), minutes=int(minutes)))
    if name is None or name == "CST":  # which is China's as well as Chicago's
        return None
    from email.utils import parsedate_to_datetime

    known = parsedate_to_datetime(f"1 Jan 2000 00:00 {name}").utcoffset()
    return None if known is None else timezone(known)
