"""Reads the comments and reviews that a page declares with schema.org's vocabulary, in JSON-LD or microdata."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from msgspec.structs import replace

from simlib.extract.layout import lay_out
from simlib.extract.metadata import SURROGATE, as_list, parse_json_ld
from simlib.extract.parsing import Element, parse
from simlib.extract.records.dates import DateContext, parse_exact_date
from simlib.extract.records.record import Record
from simlib.extract.records.texts import strip_spaces

POSTS = re.compile(r"\b(?:(?:User)?Review|Comment|UserComments|Answer|Question|DiscussionForumPosting)\b")
WITHIN = ("mainEntity", "review", "reviews", "comment", "acceptedAnswer", "suggestedAnswer", "itemListElement", "item")
TEXTS = ("reviewBody", "text", "commentText", "articleBody", "description")
DATES = ("datePublished", "dateCreated", "commentTime")
MAX_DEPTH = 20  # replies within replies
MAX_LONE_REVIEW = 1500  # characters; a page's only review, if longer, is its own article
PROBE = 40  # characters by which a declared text is found on the page
MAX_COMPARED = 500_000  # pairs of a declared and a shown text
USUAL_SCALE = 5.0  # schema.org's default

Thing = dict[str, Any]


def merge_schema_org(tree: Element, shown: list[Record], context: DateContext) -> list[Record]:
    """Return the records that the page shows, completed by what it declares; and those that only scripts would show."""
    scripts = (script.text or "" for script in tree.iter("script") if "ld+json" in (script.get("type") or ""))
    things = [*(thing for script in scripts for thing in parse_json_ld(script)), *_microdata(tree)]
    declared = _records(things, context)
    if not declared or not shown:
        return shown or declared
    records, unmatched = list(shown), []
    waiting = {number: _letters(record.text) for number, record in enumerate(shown)}
    for record in declared[: MAX_COMPARED // max(1, len(shown))]:
        letters = _letters(record.text)
        probes = {letters[:PROBE], letters[-PROBE:]} if len(letters) >= PROBE / 2 else set()
        alike = [n for n, text in waiting.items() if text == letters or any(probe in text for probe in probes)]
        if alike:
            number = next((n for n in alike if shown[n].author == record.author), alike[0])
            records[number] = _merge(shown[number], record)
            del waiting[number]
        else:
            unmatched.append(record)
    # A thread's later pages declare its opening post without showing it, whereas a shop declares further reviews.
    authors = {record.author for record in shown}
    return records + [replace(r, parent=None) for r in unmatched if r.rating is not None and r.author not in authors]


def _letters(text: str) -> str:
    return strip_spaces(text).casefold()


def _merge(shown: Record, declared: Record) -> Record:
    rated = declared if declared.rating is not None else shown
    return replace(
        shown,
        title=shown.title or (declared.title if declared.rating is not None else None),
        # The declared name may be an account's, where the page shows another.
        author=shown.author or declared.author,
        published=max(declared.published or "", shown.published or "", key=len) or None,
        published_text=shown.published_text or declared.published_text,
        rating=rated.rating,
        rating_scale=rated.rating_scale,
    )


def _records(things: list[Thing], context: DateContext) -> list[Record]:
    records: list[Record] = []
    seen: set[tuple[str | None, ...]] = set()

    def add(thing: Thing, parent: int | None, depth: int) -> None:
        kind = str(thing.get("@type"))
        if "FAQPage" in kind or depth > MAX_DEPTH:
            return
        record = _record(thing, parent, context) if POSTS.search(kind) else None
        if record and (key := (record.author, record.published, _letters(record.text))) not in seen:
            seen.add(key)
            # What answers an opening post is the thread, and not a reply within it.
            parent = None if "Question" in kind or "Posting" in kind else len(records)
            records.append(record)
        for name in WITHIN:
            for inner in as_list(thing.get(name)):
                if isinstance(inner, dict):
                    add(inner, parent, depth + 1)

    for thing in things:
        # A review of its own standing is the page's article, unless there are more.
        if "Review" not in str(thing.get("@type")) or sum("Review" in str(o.get("@type")) for o in things[:50]) > 1:
            add(thing, None, 0)
    is_article = len(records) == 1 and records[0].rating is not None and len(records[0].text) > MAX_LONE_REVIEW
    return [] if is_article else records


def _record(thing: Thing, parent: int | None, context: DateContext) -> Record | None:
    text, author, written = _first(thing, *TEXTS), _first(thing, "author", "creator"), _first(thing, *DATES)
    if not text or not (author or written):
        return None
    rating = next((given for given in as_list(thing.get("reviewRating"))[:1] if isinstance(given, dict)), {})
    value = _number(rating.get("ratingValue"))
    scale = _number(rating.get("bestRating")) or (USUAL_SCALE if value is not None and value <= USUAL_SCALE else None)
    return Record(
        title=_first(thing, "headline", "name"),
        text=text,
        author=author,
        published=parse_exact_date(written, context) if written else None,
        published_text=written,
        rating=value,
        rating_scale=scale if value is not None else None,
        parent=parent,
    )


def _first(thing: Thing, *names: str) -> str | None:
    for value in (value for name in names for value in as_list(thing.get(name))):
        value = value.get("name") if isinstance(value, dict) else value
        if isinstance(value, str) and (text := SURROGATE.sub("\ufffd", value).replace("\0", "").strip()):
            return _visible_text(parse(text)) if re.search(r"</(?:p|div|a)>|<br ?/?>", text) else unescape(text)
    return None


def _number(value: object) -> float | None:
    found = re.fullmatch(r"\s*(\d{1,3})(?:[.,](\d{1,9}))?\s*", str(value))
    return float(f"{found[1]}.{found[2] or 0}") if found else None


def _visible_text(element: Element) -> str:
    return "\n\n".join(line.text for line in lay_out(element).lines)


def _microdata(tree: Element) -> Iterator[Thing]:
    """Items as JSON-LD would have them."""
    items: dict[Element, Thing] = {}
    marked: Any = tree.xpath("//*[@itemscope or @itemprop]")
    if not any(POSTS.search(element.get("itemtype", "")) for element in marked):
        return
    for element in marked:
        owner = next((items[above] for above in element.iterancestors() if above in items), {})
        names = element.get("itemprop", "").split() if owner else []
        value: Thing | str = ""
        if element.get("itemscope") is not None:
            value = items[element] = {"@type": element.get("itemtype")}
        elif names:
            value = element.get("content") or element.get("datetime") or _element_text(element, names)
        for name in names:
            if name in WITHIN:
                owner.setdefault(name, []).append(value)
            else:
                owner.setdefault(name, value)
    for element, item in items.items():
        if not element.get("itemprop") or not any(above in items for above in element.iterancestors()):
            yield item


def _element_text(element: Element, names: list[str]) -> str:
    if names[0] in TEXTS:
        return _visible_text(element) or "".join(map(str, element.itertext()))
    return " ".join("".join(map(str, element.itertext())).split())
