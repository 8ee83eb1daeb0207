"""Messages in the reader's language. English is the source, and loads nothing.

A message is a whole sentence or label with named placeholders. What comes back is plain text, never markup.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

from simlib.errors import SimlibError

if TYPE_CHECKING:
    from gettext import GNUTranslations

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "zh": "中文"}
"""Each by its own name. All but English have a catalogue in `locale/`."""

_language = ContextVar("language", default=ENGLISH)


@contextmanager
def use_language(language: str) -> Iterator[None]:
    """Translate into `language` in this thread or task alone, so that a server answers each reader in their own."""
    if language not in LANGUAGES:
        raise SimlibError(f"there is no translation into {language!r}; choose among {', '.join(LANGUAGES)}")
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> str:
    return _language.get()


def gettext(message: str, /, **values: object) -> str:
    """Translate a message, and fill in its placeholders."""
    if current_language() != ENGLISH:
        message = _catalogue(current_language()).gettext(message)
    return message % values if values else message


_ = gettext


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Translate a message in the form that suits `count`, and fill in `%(count)s` and the other placeholders."""
    if current_language() == ENGLISH:
        message = singular if count == 1 else plural
    else:
        message = _catalogue(current_language()).ngettext(singular, plural, count)
    return message % (values | {"count": format_count(count)})


def format_count(count: int) -> str:
    return f"{count:,}"


def N_(message: str) -> str:
    """Mark a constant for the catalogue. It is translated where it is shown."""
    return message


def join_phrases(*parts: str) -> str:
    """Join the parts that are not empty with the language's comma."""
    return gettext(", ").join(filter(None, parts))


@cache
def _catalogue(language: str) -> "GNUTranslations":
    from gettext import GNUTranslations
    from importlib.resources import files
    from io import BytesIO

    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    with (files("simlib.report") / "locale" / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    return GNUTranslations(BytesIO(compiled.getvalue()))
