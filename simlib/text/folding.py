"""The table that says what each character is, and what it folds to.

Entry `n` describes code point `n`: its class in the top byte, its folded code point below. A character that folds
to several points into a pool at the end of the table, where its entries follow one another up to a zero.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np

from simlib.jit import Array

CLASS_SHIFT = 24
VALUE_MASK = (1 << CLASS_SHIFT) - 1
CODE_POINTS = 0x110000
# The classes of characters. The tokenizer relies on the order of those from LETTER to MARK.
SYMBOL, LETTER, DIGIT, IDEOGRAPH, MARK = range(5)
INVISIBLE, SOFT_HYPHEN, HYPHEN, SPACE, LINE_BREAK, PERIOD, FULL_STOP = range(5, 12)
# These two point into the pool. One folds to several characters; the other folds differently next to a Latin letter.
EXPANDS, AMBIGUOUS = range(12, 14)

# Unicode's default-ignorable code points.
INVISIBLES = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# Han and kana, which are written without spaces.
IDEOGRAPHS = (
    "\u3005-\u3007\u3021-\u3029\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U0001aff0-\U0001b16f\U00020000-\U0003ffff"
)
# Alphabets whose letters pass for Latin ones in running text. Right-to-left scripts don't: they turn the word around.
LOOK_ALIKE_SCRIPTS = ("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU", "LATIN")
# Variants that OpenCC settles by the word around them: Taiwan writes 看著 for 看着, and 乾淨 for 干净.
MERGED_HAN = {"著": "着", "乾": "干", "妳": "你", "牠": "它", "瞭": "了", "藉": "借", "甚": "什", "覆": "复"}
PUNCTUATION = {
    "\u00ad": SOFT_HYPHEN,
    **dict.fromkeys("-\u2010", HYPHEN),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", LINE_BREAK),
    ".": PERIOD,
    **dict.fromkeys("!?。", FULL_STOP),
}


def build_folding() -> Array:
    """Build the folding table from Unicode's and OpenCC's data. It takes a second or two."""
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    pool: list[int] = []
    for character in _characters():
        entries = [_entry(folded) for folded in _fold(character)]
        twin = _latin_twins().get(character)
        if twin and [_entry(twin)] != entries:
            entries, kind = [*entries, _entry(twin)], AMBIGUOUS
        elif len(entries) > 1:
            kind = EXPANDS
        else:
            table[ord(character)] = entries[0]
            continue
        table[ord(character)] = kind << CLASS_SHIFT | CODE_POINTS + len(pool)
        pool += [*entries, 0]
    return np.concatenate([table, np.array(pool, np.uint32)])


def _is_invisible(character: str) -> bool:
    return bool(_class_of(INVISIBLES).match(character))


def _is_ideograph(character: str) -> bool:
    return bool(_class_of(IDEOGRAPHS).match(character))


@cache
def _class_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{characters}]")  # Not at import: wide ranges take milliseconds to compile.


def _characters() -> Iterator[str]:
    for character in map(chr, range(1, CODE_POINTS)):
        assigned = unicodedata.category(character) not in ("Cn", "Co", "Cs")
        if assigned or _is_ideograph(character) or _is_invisible(character):
            yield character


def _fold(character: str) -> str:
    if _is_invisible(character):
        return character
    # Decomposed, so that an accent folds alike whether it is part of its letter or follows it.
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    if unicodedata.category(character)[0] in "PSZ" and not any(map(str.isalnum, plain)):
        return plain[0]  # A spacing accent such as ´ decomposes into a mark, which would start a word.
    return "".join(_replacements().get(part) or str(unicodedata.decimal(part, part)) for part in plain)


def _entry(folded: str) -> int:
    if folded in PUNCTUATION:
        kind = PUNCTUATION[folded]
    elif _is_invisible(folded):
        kind = INVISIBLE
    elif _is_ideograph(folded):
        kind = IDEOGRAPH
    elif folded.isspace():
        kind = SPACE
    else:
        kind = {"L": LETTER, "N": DIGIT, "M": MARK}.get(unicodedata.category(folded)[0], SYMBOL)
    return kind << CLASS_SHIFT | ord(folded)


@cache
def _replacements() -> dict[str, str]:
    """Map case-folded characters to those that they stand for.

    Where a capital and its small letter pass for different Latin letters, as Greek Ν and ν do, the capital's holds
    here, and the small letter is `AMBIGUOUS`.
    """
    twins = sorted(_latin_twins().items(), key=lambda pair: pair[0].isupper())
    return {letter.casefold(): twin for letter, twin in twins} | _simplified()


@cache
def _latin_twins() -> dict[str, str]:
    from confusable_homoglyphs.confusables import confusables_data

    twins = {}
    for latin in "ABCDEFGHJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz":
        for letter in (homoglyph["c"] for homoglyph in confusables_data.get(latin, [])):
            if len(letter) > 1 or letter.isascii() or not letter.isalpha() or unicodedata.decomposition(letter):
                continue
            if unicodedata.name(letter).startswith(LOOK_ALIKE_SCRIPTS):
                # Unicode files capitals that look like I under l.
                twins[letter] = "i" if latin == "l" and letter.isupper() else latin.lower()
    return twins


@cache
def _simplified() -> dict[str, str]:
    from opencc import OpenCC

    original = [character for character in _characters() if _is_ideograph(character)]
    converted = original
    # Twice over, so that what a character folds to folds no further.
    for convert in [OpenCC(variant).convert for variant in ("t2s", "tw2s", "hk2s")] * 2:
        converted = [MERGED_HAN.get(line, line) for line in convert("\n".join(converted)).split("\n")]
    return {old: new for old, new in zip(original, converted, strict=True) if old != new}
