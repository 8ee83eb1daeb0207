"""What a page declares about itself, in meta tags and JSON-LD."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from msgspec import Struct

from simlib.extract.parsing import Element, spaced

ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Review|Recipe")
SURROGATE = re.compile("[\ud800-\udfff]")


class Declared(Struct, frozen=True):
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

    def tagged(self, *names: str) -> list[str]:
        return [self.meta[name] for name in names if name in self.meta]

    def stated(self, key: str) -> list[str]:
        """The story's values for a key. People and organisations give their names."""
        names = []
        for value in listed(self.story.get(key)):
            if isinstance(value, dict):
                value = value.get("name") or self.things.get(str(value.get("@id")), {}).get("name")
            if isinstance(value, str) and (name := spaced(SURROGATE.sub("\ufffd", unescape(value)))):
                names.append(name.replace("\0", ""))
        return names


def declared_in(tree: Element) -> Declared:
    title = ""
    meta: dict[str, str] = {}
    things: list[dict[str, Any]] = []
    for element in tree.iter("title", "meta", "script"):
        if element.tag == "meta":
            if content := spaced(element.get("content") or ""):
                for attribute in ("property", "name", "itemprop"):
                    if name := element.get(attribute):
                        meta.setdefault(name.lower(), content)
        elif element.tag == "title":
            if not title and next(element.iterancestors("svg"), None) is None:
                title = spaced(element.text or "")
        elif "ld+json" in (element.get("type") or ""):
            things += things_in(element.text or "")
    stories = [thing for thing in things if _is_story(thing)]
    # A list of articles may describe each of them.
    if len({str(story.get("headline")) for story in stories}) > 2:
        stories = [story for story in stories if str(story.get("headline")) in title]
    stories = stories or [thing for thing in things if "WebPage" in str(thing.get("@type"))]
    return Declared(title, meta, stories[0] if stories else {}, {str(thing.get("@id")): thing for thing in things})


def things_in(script: str) -> Iterator[dict[str, Any]]:
    try:
        # Pages often have raw line ends in their strings, and a comment or a semicolon around the whole.
        start = re.search(r"\[\s*\{|\{", script)
        found, _ = json.JSONDecoder(strict=False).raw_decode(script, start.start() if start else 0)
    except (ValueError, RecursionError):
        return
    for outer in listed(found):
        if isinstance(outer, dict):
            inner = (*listed(outer.get("@graph")), outer.get("mainEntity"))
            yield from (thing for thing in (outer, *inner) if isinstance(thing, dict))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_story(thing: dict[str, Any]) -> bool:
    return ARTICLE_TYPE.search(str(thing.get("@type"))) is not None
