import itertools
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib.text.characters import hash_token
from simlib.text.folding import CODE_POINTS
from simlib.text.tokens import MAX_TOKENS_PER_BYTE, PARAGRAPH, SENTENCE, tokenize
from simlib.text.units import unit_bounds
from tests.samples import EN, TRADITIONAL, ZH

TRICKY = "abXY09 \n\r\t-.,'\u00ad\u200bé\u0301ﬂ図書２ｱﾞ㍿½νо🎉𠮷\0"
texts = st.text(TRICKY, max_size=60) | st.text(st.characters(codec="utf-8"), max_size=40)


def tokens_of(text, folding):
    return tokenize([text.encode()], folding).of(0)


def hashes(text, folding):
    return tokens_of(text, folding).hashes.tolist()


def units(text, level, folding):
    tokens = tokens_of(text, folding)
    bounds = unit_bounds(tokens, level)
    return [text[tokens.starts[a] : tokens.ends[b - 1]] for a, b in itertools.pairwise(bounds)]


@given(st.text("abcXYZ019 \n-.,_图书", max_size=80) | st.text("aZ3 -", max_size=120) | st.text("aZ3"))
def test_tokens_are_those_of_a_plain_statement_of_the_rule(folding, text):
    hyphen = r"(?<=[a-z])-(?:\n *)?(?=[a-z])"
    expected = list(re.finditer(rf"[图书]|[a-z0-9]+(?:{hyphen}[a-z0-9]+)*", text.lower()))
    tokens = tokens_of(text, folding)
    assert list(zip(tokens.starts, tokens.ends, strict=True)) == [found.span() for found in expected]
    assert tokens.hashes.tolist() == [hash_token(re.sub(hyphen, "", found[0])) for found in expected]


@given(texts)
def test_offsets_cut_out_text_that_folds_to_the_same_token(folding, text):
    tokens = tokens_of(text, folding)
    spans = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    assert spans == sorted(spans)
    for at, (start, end) in enumerate(spans):
        assert 0 <= start < end <= len(text)
        shares_a_character = any(a < end and start < b for a, b in spans[:at] + spans[at + 1 :])  # as in ½
        assert shares_a_character or hashes(text[start:end], folding) == [tokens.hashes[at]]


@given(st.lists(texts, max_size=5))
def test_a_text_gives_the_same_tokens_in_any_batch(folding, batch):
    together = tokenize([text.encode() for text in batch], folding)
    for number, text in enumerate(batch):
        assert all(map(np.array_equal, together.of(number), tokens_of(text, folding)))


@given(st.text("ab1 -\n图.", max_size=30), st.data())
def test_invisible_characters_change_nothing(folding, text, data):
    hidden = "".join(c + data.draw(st.sampled_from(["", "\u200b", "\u2060", "\ufeff", "\U000e0041"])) for c in text)
    assert hashes(hidden, folding) == hashes(text, folding)


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        (TRADITIONAL, ZH),
        ("沿著裡面走，乾淨", "沿着里面走，干净"),
        (EN.upper().translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}), EN),
        (EN.translate(str.maketrans("aeopxcTB", "аеорхсТВ")), EN),
        ("eνery 𝐛𝐨𝐥𝐝 Ιdea", "every bold idea"),
        ("ﬂour ﬁrst STRASSE", "flour first straße"),
        ("be-\r\n   cause morn\u00ad\ning", "because morning"),
        (unicodedata.normalize("NFD", "café が 한국"), "café が 한국"),
        ("ПРИВЕТ МИР ΝΥΝ", "привет мир νυν"),
        ("٢٠٢١", "2021"),
    ],
)
def test_disguises_fold_away(folding, disguised, plain):
    assert hashes(disguised, folding) == hashes(plain, folding)


@pytest.mark.parametrize(("a", "b"), [("310", "875"), ("5|17", "51|7"), ("3-4", "34"), ("10", "lo"), ("か", "が")])
def test_different_things_stay_different(folding, a, b):
    assert hashes(a, folding) != hashes(b, folding)


def test_no_character_gives_more_tokens_than_there_is_room_for(folding):
    characters = [chr(code).encode() for code in range(CODE_POINTS) if not 0xD800 <= code < 0xE000]
    counts = np.diff(tokenize(characters, folding).bounds)
    assert (counts <= MAX_TOKENS_PER_BYTE * np.array(list(map(len, characters)))).all()


def test_sentences_end_at_stops_but_not_at_wraps_titles_or_decimals(folding):
    text = 'Dr. Oak paid 3.50 for\nthe bread. "Why?" 很好。再见'
    assert units(text, SENTENCE, folding) == ["Dr. Oak paid 3.50 for\nthe bread", "Why", "很好", "再见"]


def test_paragraphs_end_at_blank_lines_and_at_lines_that_end_a_sentence(folding):
    assert units("Title\r\n\r\nOne. Two\nwraps.\n第三段。", PARAGRAPH, folding) == [
        "Title",
        "One. Two\nwraps",
        "第三段",
    ]
