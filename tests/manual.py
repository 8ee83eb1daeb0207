"""The READMEs and the pages under docs/, as examples, links and anchors."""

import re
import shlex
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [str(path.relative_to(ROOT)) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])]
_BLOCK = re.compile(r"^(?:<!-- not run: ([^\n]+) -->\n+)?```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    excuse: str
    """What follows `not run:` in a comment above it, which readers don't see."""
    language: str
    code: str


def source_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks_in(page):
    return [Block(*found) for found in _BLOCK.findall(source_of(page))]


def prose_of(page):
    return _BLOCK.sub("", source_of(page))


def commands_in(code):
    """Each one's words."""
    for line in code.replace("\\\n", " ").splitlines():
        for is_joint, words in groupby(shlex.split(line, comments=True), lambda word: word in ("&&", "|")):
            if not is_joint:
                yield list(words)


def links_in(page):
    return re.findall(r"\]\((?!https?://)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_of(page)))


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
