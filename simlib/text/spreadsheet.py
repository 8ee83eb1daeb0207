"""Escapes cells so that a spreadsheet shows them as they are."""

import re

ENCODING = "utf-8-sig"  # Excel needs the mark to show Chinese.
MAX_CELL = 32_000  # Excel holds 32,767 characters, and spills a longer text into further rows
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def escape_formula(value: object) -> object:
    """Return the value, with an apostrophe before any text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def format_cell(value: object) -> object:
    """Return the value escaped and cut to fit a cell. Use it only for tables that are meant to be read by people."""
    return escape_formula(value[:MAX_CELL] if isinstance(value, str) else value)
