"""Makes users' strings safe to show: nothing in them can move the cursor, restyle the screen or reorder a line."""

import re

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
# Control codes but for tab and newline, the bidi controls, and lone surrogates, which UTF-8 can't encode.
_UNSAFE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def printable(text: str) -> str:
    """Return the text with control characters spelled out, as in `<U+001B>`.

    Tabs stay, and every kind of line break becomes a newline.
    """
    return _UNSAFE.sub(lambda found: f"<{code_point(found[0])}>", _LINE_BREAK.sub("\n", text))


def pluralise(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 file" or "2,000 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str) -> str:
    """Return the text as `printable` does, but on one line, so that an id or a title can't forge a line of output."""
    return printable(text).replace("\n", " ").replace("\t", " ")
