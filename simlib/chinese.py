"""Tells whether a text is Chinese, which decides a page's time zone, a report's fonts and a focus's background."""

import re

SAMPLE_CHARS = 500  # characters
LETTERS_PER_HAN = 3  # One Han character says about as much as three letters.
HAN_PER_KANA = 10  # Japanese has far more kana than that, and Chinese borrows the odd の.
_HAN, _KANA = re.compile("[一-鿿]"), re.compile("[ぁ-ヺ]")


def is_chinese(text: str) -> bool:
    """Return whether a text's opening is mostly Chinese. Figures, spaces and punctuation don't count."""
    opening = text[:SAMPLE_CHARS]
    han = len(_HAN.findall(opening))
    if han <= HAN_PER_KANA * len(_KANA.findall(opening)):
        return False
    return LETTERS_PER_HAN * han > sum(map(str.isalpha, opening)) - han
