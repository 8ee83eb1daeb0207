"""Reads the metadata that a page declares in its meta tags and JSON-LD."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from msgspec import Struct

from simlib.extract.parsing import Element, collapse_spaces

ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Review|Recipe")
SURROGATE = re.compile("[\ud800-\udfff]")


class Metadata(Struct, frozen=True):
    title: str
    meta: dict[str, str]
    """The first content under each name, in lower case."""
    story: dict[str, Any]
    """The JSON-LD object that describes the page."""
    things: dict[str, dict[str, Any]]
    """JSON-LD objects by their ids."""

    @property
    def is_article(self) -> bool:
        return self.meta.get("og:type") == "article" or _is_story(self.story)

    def meta_tags(self, *names: str) -> list[str]:
        """Return the content of those of these meta tags that the page has."""
        return [self.meta[name] for name in names if name in self.meta]

    def json_ld(self, key: str) -> list[str]:
        """Return the story's values for a key. People and organisations give their names."""
        names = []
        for value in as_list(self.story.get(key)):
            if isinstance(value, dict):
                value = value.get("name") or self.things.get(str(value.get("@id")), {}).get("name")
            if isinstance(value, str) and (name := collapse_spaces(SURROGATE.sub("\ufffd", unescape(value)))):
                names.append(name.replace("\0", ""))
        return names


def read_metadata(tree: Element) -> Metadata:
    """Read a page's title, meta tags and JSON-LD."""
    title = ""
    meta: dict[str, str] = {}
    things: list[dict[str, Any]] = []
    for element in tree.iter("title", "meta", "script"):
        if element.tag == "meta":
            if content := collapse_spaces(element.get("content") or ""):
                for attribute in ("property", "name", "itemprop"):
                    if name := element.get(attribute):
                        meta.setdefault(name.lower(), content)
        elif element.tag == "title":
            if not title and next(element.iterancestors("svg"), None) is None:
                title = collapse_spaces(element.text or "")
        elif "ld+json" in (element.get("type") or ""):
            things += parse_json_ld(element.text or "")
    stories = [thing for thing in things if _is_story(thing)]
    # A list of articles may describe each of them.
    if len({str(story.get("headline")) for story in stories}) > 2:
        stories = [story for story in stories if str(story.get("headline")) in title]
    stories = stories or [thing for thing in things if "WebPage" in str(thing.get("@type"))]
    return Metadata(title, meta, stories[0] if stories else {}, {str(thing.get("@id")): thing for thing in things})


def parse_json_ld(script: str) -> Iterator[dict[str, Any]]:
    """Yield the objects in a JSON-LD script. One that can't be parsed has none."""
    try:
        # Pages often have raw line ends in their strings, and a comment or a semicolon around the whole.
        start = re.search(r"\[\s*\{|\{", script)
        found, _ = json.JSONDecoder(strict=False).raw_decode(script, start.start() if start else 0)
    except (ValueError, RecursionError):
        return
    for outer in as_list(found):
        if isinstance(outer, dict):
            inner = (*as_list(outer.get("@graph")), outer.get("mainEntity"))
            yield from (thing for thing in (outer, *inner) if isinstance(thing, dict))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_story(thing: dict[str, Any]) -> bool:
    return ARTICLE_TYPE.search(str(thing.get("@type"))) is not None
