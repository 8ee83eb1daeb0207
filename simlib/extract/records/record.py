"""The comments, reviews and forum posts of a web page."""

from msgspec import Struct


class Record(Struct, frozen=True, kw_only=True):
    title: str | None = None
    text: str
    """As shown, without the signature. Paragraphs have a blank line between them."""
    quoted: list[str] = []
    """The parts of `text` that quote earlier posts."""
    author: str | None = None
    published: str | None = None
    """ISO 8601: a date, or a time in UTC."""
    published_text: str | None = None
    """The date as the page writes it."""
    rating: float | None = None
    rating_scale: float | None = None
    """The best rating that can be given."""
    anchor: str | None = None
    """The id or permalink fragment by which the page knows it."""
    parent: int | None = None
    """The index, among the page's records, of the one that it replies to."""


class PageRecords(Struct, frozen=True):
    file: str
    """The path or URL as given."""
    records: list[Record]
    outlined: str | None = None
    """On request: the page's HTML, with nothing that runs or loads, and with its records and fields marked."""
