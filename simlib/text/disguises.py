"""Finds the characters that people use to hide a copy, and tells them from their honest uses."""

import re
import unicodedata
from collections.abc import Iterator

from simlib.jit import Array
from simlib.text.flags import Flag
from simlib.text.folding import AMBIGUOUS, CLASS_SHIFT, IDEOGRAPHS, INVISIBLES, LETTER, VALUE_MASK

_HIDDEN = re.compile(f"[{INVISIBLES}]+")
_WORD = re.compile(f"(?:[^\\W\\d_{IDEOGRAPHS}][{INVISIBLES}]*+)++")  # Possessive, or a long word fills memory.
_OTHER_ALPHABET = re.compile("[\u0250-\u058f\u13a0-\u13fd\u1d00-\u1d2b\u2c80-\u2cff\ua4d0-\ua4f7\uab30-\uabbf]")
_JOINERS = re.compile("[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e01ef]+")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_IDEOGRAPH_VARIANT = re.compile(f"[{IDEOGRAPHS}][\ufe00-\ufe02\U000e0100-\U000e01ef]")
_SHAPED_SCRIPTS = ("\u0590", "\u1aff")  # Hebrew to Tai Tham, where joiners and zero-width spaces are spelling
_SCIENTIFIC_SYMBOLS = "αγνρσ"  # as in TNFα, or the angle α


def find_disguises(text: str, folding: Array) -> list[Flag]:
    """Return a flag for each run of hidden characters or look-alike letters, in order of offset."""
    if text.isascii():
        return []
    return sorted([*_find_hidden(text), *_find_look_alikes(text, folding)], key=lambda flag: flag.start)


def _find_hidden(text: str) -> Iterator[Flag]:
    mixes_directions = bool(_RIGHT_TO_LEFT.search(text))
    for found in _HIDDEN.finditer(text):
        (start, end), run = found.span(), found[0]
        before, after = text[start - 1 : start], text[end : end + 1]
        in_emoji = after == "\u20e3" or (before > "\x7f" and not before.isalnum() and not _is_cjk_punctuation(before))
        honest = (
            (start == 0 and run == "\ufeff")
            or (run == "\u00ad" and after in ("\n", "\r"))
            or (_JOINERS.fullmatch(run) and (in_emoji or before == "ℹ"))
            or _IDEOGRAPH_VARIANT.fullmatch(before + run)
            or (mixes_directions and _DIRECTION_MARKS.fullmatch(run))
            or _SHAPED_SCRIPTS[0] <= before <= _SHAPED_SCRIPTS[1]
        )
        if not honest:
            yield Flag("hidden-characters", start, end)


def _is_cjk_punctuation(character: str) -> bool:
    return character >= "\u3000" and unicodedata.category(character)[0] == "P"


def _find_look_alikes(text: str, folding: Array) -> Iterator[Flag]:
    """Flag foreign letters in a Latin word, and words made only of such letters between Latin words."""
    if not _OTHER_ALPHABET.search(text):
        return
    twins = {letter for letter in set(_OTHER_ALPHABET.findall(text)) if _passes_for_latin(letter, folding)}
    if not twins:
        return
    disguised = re.compile(f"[{''.join(twins)}]+")
    doubtful: list[re.Match[str]] = []
    last_script = None
    for word in _WORD.finditer(text):
        rest = disguised.sub("", word[0])
        script = "other" if _OTHER_ALPHABET.search(rest) else "latin" if any(map(str.isalpha, rest)) else None
        runs = list(disguised.finditer(text, *word.span())) if script != "other" else []
        if len(runs) == 1 and runs[0][0] in _SCIENTIFIC_SYMBOLS and _is_symbol(runs[0], word):
            runs = []
        doubtful += runs
        if script:
            flagged = doubtful if script == "latin" and last_script != "other" else runs
            yield from (Flag("look-alike-letters", *run.span()) for run in flagged)
            doubtful, last_script = [], script
    if last_script == "latin":
        yield from (Flag("look-alike-letters", *run.span()) for run in doubtful)


def _is_symbol(letter: re.Match[str], word: re.Match[str]) -> bool:
    rest = word[0].replace(letter[0], "")
    return len(rest) < 2 or rest.isupper()


def _passes_for_latin(letter: str, folding: Array) -> bool:
    entry = int(folding[ord(letter)])
    if entry >> CLASS_SHIFT == AMBIGUOUS:
        return True
    compatible = unicodedata.normalize("NFKC", letter).isascii()
    return entry >> CLASS_SHIFT == LETTER and entry & VALUE_MASK < 0x80 and not compatible
