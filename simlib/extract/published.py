"""Finds when a page was first published. A wrong date accuses the wrong author, so a doubtful one is left out."""

import re
from collections.abc import Iterator
from datetime import datetime

from simlib.dates import find_date, format_iso, parse_match
from simlib.extract.bylines import Byline
from simlib.extract.metadata import Metadata

PUBLISHED_TAGS = (
    *("article:published_time", "datepublished", "og:article:published_time", "og:published_time", "article:published"),
    *("citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "parsely-pub-date"),
    *("sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date", "publish_time", "published_time"),
    *("firstpublishedtime", "og:release_date", "bytedance:published_time"),
)
# Sites also write the time of the last change, or of serving, into these.
VAGUE_TAGS = ("dcterms.created", "datecreated", "dc.date", "dcterms.date", "date")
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


def find_published(metadata: Metadata, bylines: list[Byline], url: str | None) -> str | None:
    """Return the date or time of publication in ISO 8601, or None if the page gives none that is sure."""
    stated = (*metadata.json_ld("datePublished"), *metadata.meta_tags(*PUBLISHED_TAGS))
    written = (*stated, *_find_shown_dates(bylines), *metadata.json_ld("dateCreated"), *metadata.meta_tags(*VAGUE_TAGS))
    texts = (*written, *IN_ADDRESS.findall(url or ""))
    read = (parse_match(found) for found in map(find_date, texts) if found)
    moments = [moment for moment in read if moment and moment.year >= FIRST_YEAR]
    if not moments:
        return None
    # Another place may give the same day more exactly.
    same_day = [moment for moment in moments if moment.timetuple()[:3] == moments[0].timetuple()[:3]]
    best = max(same_day, key=lambda moment: 1 + bool(moment.tzinfo) if isinstance(moment, datetime) else 0)
    return format_iso(best)


def _find_shown_dates(bylines: list[Byline]) -> Iterator[str]:
    for byline in bylines:
        line = byline.line
        found = find_date(line.text)
        if found and CHANGED.search(line.text[: found.start()]):
            found = find_date(line.text[found.end() :])
            if found and "publish" in line.text.lower():
                yield found[0]
            continue
        names = ""
        for element in byline.elements():
            name = f"{element.get('class')} {element.get('itemprop')}".lower()
            names += name
            is_change = re.search("updat|modif", f"{name} {line.text[:20].lower()}") and "publish" not in name
            if (written := element.get("datetime")) and not is_change and (not byline.is_below or "publish" in name):
                yield written
        if found and _is_dateline(byline, found, names):
            yield found[0]


def _is_dateline(byline: Byline, found: re.Match[str], classes: str) -> bool:
    """Return whether the date is the page's own, and not one that a caption, a table or a sentence mentions."""
    line = byline.line
    if line.is_sentence and not found["hour"] and not re.match("(?i)posted|published|this entry", line.text):
        return False
    if byline.is_below:
        return re.search(r"(?i)published|posted|[发發][布佈表]", line.text) is not None
    is_timed = CLOCK.search(line.text) and not (line.is_prose and line.box.tag == "p")
    is_item = line.linked or line.box.tag in ("td", "th", "li", "dd")
    is_bare = not is_item and BARE.fullmatch(line.text[: found.start()] + line.text[found.end() :])
    return bool(is_timed or is_bare or LABEL.search(line.text) or DATE_CLASS.search(classes))
