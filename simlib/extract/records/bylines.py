"""Finds the fields that say who wrote a post and when."""

import re
from datetime import UTC, datetime
from math import sqrt

from simlib.extract.records import hints
from simlib.extract.records.alignment import Field
from simlib.extract.records.dates import DateContext, DateMatch, match_date, to_iso
from simlib.extract.records.dom import Dom, Node
from simlib.extract.records.hints import AUTHOR, DETAIL, QUOTE, SIGNATURE, hints_near, node_hints

ANY_DAY = DateContext(datetime(2099, 12, 31, tzinfo=UTC))  # for putting dates in order
SAMPLE = 12  # records that are looked at to name a field
OTHER_EVENT = re.compile(
    r"join|regist|since|edit|updated|modifi|last |visit|stayed|seit|dabei|bearbeitet|geändert|inscri|iscritt|lid sinds"
    r"|регистр|注册|註冊|加入|编辑|編輯|最后|最後|登录",
    re.IGNORECASE,
)
PROFILE = re.compile(r"user|member|profil|author|people|space|uid|/u/|/@|mitglied", re.IGNORECASE)
BY = "by|von|par|por|door"
BEFORE_NAME = re.compile(
    r"^(?:(?:(?:posted|written|reviewed|submitted|review|comment|geschrieben|verfasst|beitrag) )?"
    rf"(?:{BY}|from)\b:?\s*|(?:作者|用户|网友|author|name)\s*[:：]\s*|[\s,|·•»–—~:-]+)+",
    re.IGNORECASE,
)
SAYS_BY = re.compile(rf"\W*(?:\w+ )?(?:{BY}) ", re.IGNORECASE)
AFTER_NAME = re.compile(
    r"(?:(?:^|\s)(?:says|said|wrote|writes|replied|commented|posted|asked|answered"
    r"|schrieb|sagt|a écrit|dit|dice|on|am|le|op|at)"
    r"|说道?|[发發]表[于於]|评论于|回复于|[\s,|·•»–—:：(（]|\s-)$",
    re.IGNORECASE,
)
NO_NAME = re.compile(r"^[\W\d]{0,5}$|^\W*\d+\W*[楼樓]|[:：]\s*\S|^\d[\d,.]*k?\s\w|[，。！？]|\w{3}[.!?] \w|^https?:")
MAX_NAME, MAX_WORDS = 48, 5
MIN_AUTHOR_SCORE = 1.5


def find_date_field(dom: Dom, leaves: list[Field]) -> Field | None:
    """Return the field that says when each post was written.

    A post may also show when it was edited, and when its writer joined.
    """
    dated = [field for field in leaves if 2 * sum(node.is_date for node in field.nodes.values()) > len(field.nodes)]
    return max(dated, key=lambda field: _score_date(dom, field), default=None) if len(dated) != 1 else dated[0]


def _score_date(dom: Dom, field: Field) -> float:
    nodes = list(field.nodes.values())[:SAMPLE]
    first = next((node for node in nodes if node.is_date), nodes[0])
    dates = [written for node in nodes if (written := read_date(dom, node))]
    score = 3 * field.coverage + len({written.text for written in dates}) / len(nodes)
    score += sum(bool(written.clock["hour"]) or written.is_relative for written in dates) / len(nodes)
    score += _is_in_order(dates) + 0.5 * bool(hints_near(first, 1) & hints.DATE)
    score += 0.5 * (first.link is not None) + 0.5 * (first.element.tag in ("time", "abbr"))
    score -= 2 * (first.hiding > field.regions[0].root.hiding) + 2 * bool(hints_near(first, 2) & (QUOTE | SIGNATURE))
    return score - 3 * is_other_event(dom, first)


def _is_in_order(dates: list[DateMatch]) -> bool:
    days = [day for written in dates if (day := to_iso(written, ANY_DAY))]
    return len(days) > 2 and (days == sorted(days) or days == sorted(days, reverse=True))


def is_other_event(dom: Dom, text: Node) -> bool:
    """Return whether a date is labelled as something other than posting, such as joining or an edit."""
    written = match_date(text.text.strip())
    label = written.before if written else ""
    if not label.strip() and text.start and len(before := dom.texts[text.start - 1].text.strip()) <= MAX_NAME // 2:
        label = before if dom.texts[text.start - 1].link is None else ""
    return bool(OTHER_EVENT.search(label) or hints_near(text, 1) & hints.OTHER_DATE)


def read_date(dom: Dom, text: Node) -> DateMatch | None:
    """Return the date in a text.

    The next may have its time, in a style of its own, or say in full what "1 month ago" is.
    """
    own = match_date(text.text.strip())
    for following in dom.texts[text.start + 1 : text.start + 2]:
        full = match_date(following.text.strip()) if following.is_date and following.hiding <= text.hiding else None
        if own and own.is_relative and full and "year" in full.parts and not (full.before or full.after or own.after):
            return full
        if own and not own.after.strip(" ,") and following.line == text.line and following.hiding <= text.hiding:
            joined = match_date(f"{text.text.strip()} {following.text.strip()}"[:200])
            if joined and joined.text.startswith(own.text):
                return joined
    return own


def parse_name(text: Node) -> str | None:
    """Return the name that a text gives, without "by", "says" or a date."""
    if len(text.text) > 10 * MAX_NAME:
        return None
    name = " ".join(text.text.split())
    if text.is_date:
        if not (written := match_date(text.text.strip())):
            return None
        name = written.before if len(written.before.strip()) > 3 or not written.after.strip() else written.after
        if re.match(r"\W*\d", name):
            return None
    if text.link is None or text.is_date:
        name = BEFORE_NAME.sub("", name.strip())
        while (shorter := AFTER_NAME.sub("", name)) != name:
            name = shorter
    is_name = 0 < len(name) <= MAX_NAME and name.count(" ") < MAX_WORDS and not NO_NAME.search(name)
    return name if is_name else None


def find_author_field(dom: Dom, leaves: list[Field], date: Field | None) -> tuple[Field | None, float]:
    """Return the field that names each post's author, and the confidence in it.

    That is 1.5 for a short text that varies, and 4 or more for a link that the markup calls a name.
    """
    score, _, field = max(((_score_author(dom, f, date), -n, f) for n, f in enumerate(leaves)), default=(0.0, 0, None))
    return (field, score) if score >= MIN_AUTHOR_SCORE else (None, 0.0)


def _score_author(dom: Dom, field: Field, date: Field | None) -> float:
    named = [(n, node, name) for n, node in list(field.nodes.items())[:SAMPLE] if (name := parse_name(node))]
    if (share := len(named) / min(len(field.nodes), SAMPLE)) < 0.5:
        return 0.0
    record, first, _ = named[0]
    names = [name for _, _, name in named]
    near, wide = hints_near(first, 1 + (first.link is not None or _is_bare(first))), hints_near(first, 4)
    address = (first.link.get("href") or "") if first.link is not None else ""
    is_profile = bool(PROFILE.search(address))
    score = 1.5 * bool(near & AUTHOR) + 0.5 * bool(wide & AUTHOR) + 1.5 * is_profile + 0.5 * bool(address)
    score += 0.5 * first.is_bold + 0.5 * (first.element.tag == "cite")
    if len(set(names)) > 1:
        score += 1 + len(set(names)) / len(names)
        # The labels of buttons and ranks come from a small stock, and counts differ only in their numbers.
        score -= 3 * (len({re.sub(r"[\d,.]+", "", name) for name in names}) == 1 and not near & AUTHOR)
    elif len(names) > 1:
        addresses = {node.link.get("href") for _, node, _ in named if node.link is not None}
        score -= 3 if len(addresses) > 1 or first.text.strip().endswith((":", "：")) else 0.5 - 1.5 * is_profile
    score -= 2 * all(len(name) == 1 and name.isascii() for name in names)  # the letter in an avatar
    quoted = wide & (QUOTE if is_profile else QUOTE | SIGNATURE) & ~node_hints(field.regions[record].root)
    score -= 1.5 * bool(first.parent and node_hints(first.parent) & DETAIL) + 2 * bool(quoted)
    score -= bool(near & hints.TITLE and not near & AUTHOR and not is_profile)
    score -= 2 * (first.hiding > field.regions[record].root.hiding)
    score -= 2 * sum(name.endswith((".", "!", "?")) and name.count(" ") > 1 for name in names) / len(names)
    if date and (when := date.nodes.get(record)):
        score += 0.5 * (abs(when.start - first.start) <= 2)
    before = dom.texts[first.start - 1].text.strip() if first.start > field.regions[record].start else ""
    score += bool(before) and before[-1].isalpha() and not BEFORE_NAME.sub("", before)
    score += 0.75 * (field is date and len(set(names)) > 1)
    score += bool(SAYS_BY.match(first.text))
    # A name leads what else is told of a writer.
    score += 0.75 / (1 + first.start - field.regions[record].start)
    return score * share * sqrt(field.coverage)


def _is_bare(text: Node) -> bool:
    """Return whether its own element only styles it, so that the next one out says what it is."""
    return text.parent is not None and not text.parent.style.names and not text.parent.style.is_block


def _fallback_texts(dom: Dom, field: Field, record: int) -> list[Node]:
    """Return the texts in a field's place in a record that lacks it, as a guest's name lacks the link."""
    above = field.parent
    while above and above.parent and record not in above.nodes:
        above = above.parent
    if above and above.parent:
        return dom.shown(above.nodes[record])
    return [text for node in field.regions[record].nodes for text in dom.shown(node)]


def find_post_date(dom: Dom, field: Field | None, record: int) -> Node | None:
    """Return a record's date: its node of the field, or else a date in that field's place."""
    if field is None:
        return None
    if (node := field.nodes.get(record)) and node.is_date:
        return node
    return next((t for t in _fallback_texts(dom, field, record) if t.is_date and not is_other_event(dom, t)), None)


def find_post_author(dom: Dom, field: Field | None, record: int) -> Node | None:
    """Return a record's author: its node of the field, or else the nearest name to that field's place."""
    if field is None:
        return None
    if node := field.nodes.get(record):
        return None if node.is_date and not parse_name(node) else node
    region = field.regions[record]
    texts = _fallback_texts(dom, field, record)
    # The template's own words are in other records too.
    other = field.regions[next(iter(field.nodes))]
    words = {text.text.strip() for text in dom.texts[other.start : other.end] if text is not field.sample}
    offset = field.sample.start - other.start
    named = [text for text in texts if not text.is_date and text.text.strip() not in words and parse_name(text)]
    nearest = min(named, key=lambda text: abs(text.start - region.start - offset), default=None)
    return nearest if nearest and abs(nearest.start - region.start - offset) <= 3 else None
