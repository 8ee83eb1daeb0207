"""Reads the article of a web page."""

from simlib.document import Document
from simlib.extract.page import Page, read_page
from simlib.readers.content import OpenFile
from simlib.readers.encoding import join_text
from simlib.readers.limits import UnreadableError
from simlib.readers.options import ReadOptions


def read_html(file: OpenFile, options: ReadOptions) -> Document:
    return article_document(parse_page(join_text(file.utf8)))


def parse_page(html: str, url: str | None = None, link_context: bool = False) -> Page:
    """Parse a page. Raises UnreadableError if it is past a limit of the parser's."""
    try:
        return read_page(html, url, link_context=link_context)
    except ValueError as error:
        raise UnreadableError(str(error)) from error


def article_document(page: Page) -> Document:
    """Return a page's article as a document that has no id yet."""
    article = page.article
    return Document(
        "", article.text, title=article.title, url=article.url, published=article.published, author=article.author
    )
