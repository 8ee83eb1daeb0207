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


def read_source(page):
    return (ROOT / page).read_text("utf-8")


def find_blocks(page):
    return [Block(*found) for found in _BLOCK.findall(read_source(page))]


def read_prose(page):
    return _BLOCK.sub("", read_source(page))


def parse_commands(code):
    """Yield the words of each command in a block of shell code."""
    for line in code.replace("\\\n", " ").splitlines():
        for is_joint, words in groupby(shlex.split(line, comments=True), lambda word: word in ("&&", "|")):
            if not is_joint:
                yield list(words)


def find_links(page):
    return re.findall(r"\]\((?!https?://)([^)\s]+)\)", re.sub(r"`[^`]*`", "", read_prose(page)))


def find_anchors(page):
    """Return the anchors of a page's headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.+)$", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
