"""Finds a web page's main text and metadata, without its menus, adverts and comments."""

from msgspec import Struct

from simlib.extract.body import find_body
from simlib.extract.bylines import find_author, find_bylines
from simlib.extract.headline import find_headline, find_title_above
from simlib.extract.layout import lay_out
from simlib.extract.listing import is_listing
from simlib.extract.metadata import Metadata
from simlib.extract.parsing import Element
from simlib.extract.published import find_published
from simlib.extract.trimming import trim_body


class Article(Struct, frozen=True):
    title: str | None
    text: str
    """Paragraphs, with a blank line between them."""
    author: str | None
    published: str | None
    """ISO 8601: a date, a time in UTC, or a time that ends in `NO_ZONE`."""
    url: str | None
    """The address that the page gives as its own, or else the one that it came from."""


def find_article(tree: Element, metadata: Metadata, url: str | None) -> tuple[Article, bool]:
    """Return the page's main text, and whether that is an article and not a list of links to others."""
    layout = lay_out(tree)
    lines = layout.lines
    title, headline = find_headline(lines, metadata)
    body = find_body(layout, headline)
    numbers = trim_body(lines, body, headline)
    is_confirmed = headline is not None and title == lines[headline].text
    if numbers and not is_confirmed and (above := find_title_above(lines, numbers[0], metadata)) is not None:
        title, headline = lines[above].text, above
    # A page that has nothing but what would be trimmed keeps it.
    text = "\n\n".join(lines[number].text for number in numbers or body.lines or range(len(lines)))
    bylines = find_bylines(lines, numbers, headline)
    published = find_published(metadata, bylines, url)
    author = find_author(metadata, bylines, text)
    is_dated = published is not None
    is_declared = metadata.is_article and is_dated
    is_article = bool(numbers) and (is_declared or not is_listing(layout, body, numbers, headline, is_dated))
    return Article(title, text, author, published, url), is_article
