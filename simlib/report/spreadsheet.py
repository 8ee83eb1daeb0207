"""Cells that a spreadsheet shows as they are."""

import re

ENCODING = "utf-8-sig"  # Excel needs the mark to show Chinese.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def inert(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
