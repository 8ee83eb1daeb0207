"""Computes the CSS properties that the vision DOM needs, from tags, style attributes and the page's style sheets."""

import re
from functools import lru_cache

from msgspec import Struct

from simlib.extract.parsing import BLOCKS, Element

BASE_FONT = 16.0
FONT_SCALES = {"h1": 2.0, "h2": 1.5, "h3": 1.17, "h5": 0.83, "h6": 0.67, "small": 0.83, "sub": 0.83, "sup": 0.83}
SIZE_NAMES = {"x-small": 10.0, "small": 13.0, "medium": 16.0, "large": 18.0, "x-large": 24.0}
BOLD_TAGS = frozenset(("b", "strong", "th", "h1", "h2", "h3", "h4", "h5", "h6"))
BLOCK_TAGS = BLOCKS | {"tbody", "thead", "tfoot", "noscript"}
# A saved page's linked sheets are out of reach, but CSS frameworks agree on these names.
HIDING = frozenset(("hidden", "hide", "d-none", "is-hidden", "sr-only", "visually-hidden", "screen-reader-text"))
SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
COLUMNS = re.compile(r"\bcol-(?:sm-|md-|lg-|xl-)?(\d\d?)\b")
GRID = 12

DECLARATION = re.compile(r"(?<![\w-])(display|visibility|font-size|font-weight|width|float)\s*:\s*([^;!}]+)")
LENGTH = re.compile(r"(\d{1,5}(?:\.\d+)?|\.\d+)\s*(px|pt|r?em|%|)$")
COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
SIMPLE_SELECTOR = re.compile(r"[a-z\d]*[.#][\w-]+")
MAX_SHEET_CHARS = 300_000  # characters; more is a whole framework, whose rules say little about this page
MAX_CLASS_CHARS = 300
CACHED_STYLES = 1 << 12

Declarations = dict[str, str]


class Style(Struct, frozen=True):
    kind: str
    """The tag and first class, without numbers: the same for the nodes that one line of a template writes."""
    names: tuple[str, ...]
    """The classes, without numbers."""
    is_block: bool
    is_hidden: bool
    is_floated: bool
    is_row: bool
    """Whether its children stand side by side."""
    is_bold: bool | None
    font: str | None
    width: str | None


class Styles:
    """A page's style rules.

    Only rules for one class or id count, and none under a condition such as @media.
    """

    def __init__(self, tree: Element) -> None:
        self._rules: dict[str, Declarations] = {}
        self._known: dict[tuple[str | None, ...], Style] = {}
        sheets = (sheet.text or "" for sheet in tree.iter("style") if sheet.get("media", "all") in ("all", "screen"))
        depth = 0
        for rule in COMMENT.sub("", "".join(sheets)[:MAX_SHEET_CHARS]).split("}"):
            *heads, body = rule.split("{")
            if not depth and len(heads) == 1 and (declared := DECLARATION.findall(body)):
                for selector in map(str.strip, heads[0].split(",")):
                    if SIMPLE_SELECTOR.fullmatch(selector):
                        self._rules.setdefault(selector, {}).update(declared)
            depth = max(0, depth + len(heads) - 1)

    def of(self, element: Element, tag: str) -> Style:
        """Return an element's computed style."""
        get = element.get
        own_id = get("id")
        ruled_id = own_id if own_id and f"#{own_id}" in self._rules else None
        key = (tag, get("class"), get("style"), ruled_id, get("width") if tag == "td" else None)
        if (style := self._known.get(key)) is None:
            style = self._known[key] = self._style(tag, (key[1] or "")[:MAX_CLASS_CHARS], *key[2:])
        return style

    def _style(self, tag: str, classes: str, inline: str | None, own_id: str | None, width: str | None) -> Style:
        names = classes.split()
        declared: Declarations = {"width": width} if width else {}
        if not HIDING.isdisjoint(names) and not SHOWN_WHEN_WIDE.search(classes):
            declared["display"] = "none"
        if "col-" in classes and (columns := COLUMNS.findall(classes)):
            declared |= {"float": "left", "width": f"{100 * int(columns[-1]) // GRID}%"}
        if self._rules:
            for selector in (*(f"{prefix}.{name}" for prefix in ("", tag) for name in names), f"#{own_id}"):
                declared |= self._rules.get(selector, {})
        if inline:
            declared.update(DECLARATION.findall(inline.lower()))
        value = {name: text.strip() for name, text in declared.items()}.get
        display, weight = value("display", ""), value("font-weight")
        plain = tuple(map(_strip_digits, names))
        return Style(
            kind=f"{tag}.{plain[0]}" if plain else tag,
            names=plain,
            is_block=not display.startswith("inline") if display not in ("", "none") else tag in BLOCK_TAGS,
            is_hidden=display == "none" or value("visibility") == "hidden",
            is_floated=value("float") in ("left", "right"),
            is_row=tag == "tr",
            is_bold=weight.startswith(("bold", "6", "7", "8", "9")) if weight else tag in BOLD_TAGS or None,
            font=value("font-size") or (f"{FONT_SCALES[tag]}em" if tag in FONT_SCALES else None),
            width=value("width"),
        )


@lru_cache(CACHED_STYLES)
def _strip_digits(name: str) -> str:
    return re.sub(r"\d+", "", name)


@lru_cache(CACHED_STYLES)
def to_pixels(length: str, whole: float, font: float) -> float | None:
    """Convert a CSS length to pixels. `whole` is what 100% means."""
    if not (found := LENGTH.match(length)):
        return SIZE_NAMES.get(length)
    return float(found[1]) * {"pt": 4 / 3, "em": font, "rem": BASE_FONT, "%": whole / 100}.get(found[2], 1)
