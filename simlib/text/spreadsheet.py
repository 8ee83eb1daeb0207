"""Cells that a spreadsheet shows as they are."""

import re

ENCODING = "utf-8-sig"  # Excel needs the mark to show Chinese.
LONGEST_CELL = 32_000  # Excel holds 32,767 characters, and spills a longer text into further rows
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def inert(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def cell(value: object) -> object:
    """For a table that is only to be read, where a long text may be cut."""
    return inert(value[:LONGEST_CELL] if isinstance(value, str) else value)
