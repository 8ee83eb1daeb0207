import re
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib import SimlibError
from simlib.language.lexicon import load_lexicon
from simlib.readers.dictionary import read_dictionary
from simlib.text.bags import ABSENT, Vocabulary, count_words
from simlib.text.words import hash_words, spell_word, split_words
from tests.samples import ZH

PIECES = [*re.findall("[\u4e00-\u9fff]{1,3}", ZH), *"王小明李的了是在云算喆堃", "研究生", "生命起源", "，", " "]


def words_of(text, user_words=""):
    lexicon = load_lexicon(user_words)
    words = split_words([text.encode()], lexicon).words
    found = [spell_word(text, *span, lexicon.folding) for span in zip(words.starts, words.ends, strict=True)]
    assert list(hash_words(found, lexicon.folding)) == list(words.hashes)
    return found


@pytest.fixture(scope="module")
def jieba():
    with warnings.catch_warnings(action="ignore"):
        import jieba
    return jieba


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_chinese_is_cut_as_jieba_cuts_it(jieba, text):
    assert words_of(text) == [word for word in jieba.cut(text) if word.isalnum()]


@pytest.mark.parametrize(
    "variant",
    [
        "圖書館從2021年起延長開放時間，讀者可以在晚上借閱舊報紙，也可以預約三樓的安靜書房。",
        ZH.replace("2021", "２０２１").replace("，", ","),
        "\r\n".join(re.findall(".{1,10}", ZH)),
        "\u200b".join(ZH),
    ],
)
def test_script_width_wrapping_and_hidden_characters_change_no_word(variant):
    assert words_of(variant) == words_of(ZH)
    assert "图书馆" in words_of(variant)


def test_words_of_alphabets_are_tokens_unless_the_dictionary_joins_them():
    assert words_of("Ｔ恤 for Café-goers，著名 Москва") == ["t恤", "for", "cafégoers", "著名", "москва"]


@given(st.lists(st.text(max_size=40), max_size=5))
def test_any_texts_are_cut_alike_alone_and_together(texts):
    together = split_words([text.encode() for text in texts], load_lexicon())
    for number, text in enumerate(texts):
        assert all(map(np.array_equal, together.of(number), split_words([text.encode()], load_lexicon()).words))


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        ("安静书房\n图书馆 0\n延长开放 9000 v\n", "utf-8"),
        ("安靜書房 n\r\n\r\n圖書館\t0\r\n延長開放\t9000\tv\r\n", "utf-16"),
        ("安静书房,,\n,,\n图书馆,0,\n延长开放,9000,v\n", "gbk"),
    ],
)
def test_a_users_dictionary_joins_and_forbids_words_however_it_is_saved(tmp_path, saved, encoding):
    (tmp_path / "words.txt").write_text(saved, encoding)
    found = words_of(ZH, read_dictionary(tmp_path / "words.txt"))
    assert {"安静书房", "延长开放"} <= set(found)
    assert "图书馆" not in found


def test_a_file_that_is_no_dictionary_is_refused(tmp_path):
    (tmp_path / "essay.txt").write_text(ZH * 3, "utf-8")
    with pytest.raises(SimlibError, match="line 1 has more than 64 characters"):
        read_dictionary(tmp_path / "essay.txt")
    (tmp_path / "picture.txt").write_bytes(bytes(range(1, 9)) * 100)
    with pytest.raises(SimlibError, match="holds binary data"):
        read_dictionary(tmp_path / "picture.txt")
    with pytest.raises(SimlibError, match="No such file"):
        read_dictionary(tmp_path / "absent.txt")


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 2**32, 2**63, 2**64 - 1]), max_size=9), max_size=5))
def test_a_bag_counts_each_distinct_word_and_a_vocabulary_numbers_them_in_order(texts):
    flat = [word for text in texts for word in text]
    bags, known = count_words(np.array(flat, np.uint64), np.cumsum([0, *map(len, texts)])), Vocabulary()
    for text, start, end in zip(texts, bags.bounds, bags.bounds[1:], strict=False):
        counted = zip(bags.hashes[start:end].tolist(), bags.counts[start:end], strict=True)
        assert list(counted) == [(word, text.count(word)) for word in dict.fromkeys(text)]
        numbers = known.add(np.array(text, np.uint64))
        assert known.hashes[numbers].tolist() == text
    assert [flat[at] for at in bags.firsts] == bags.hashes.tolist()
    assert known.hashes.tolist() == list(dict.fromkeys(flat))
    assert known.find(np.array([7], np.uint64)).tolist() == [ABSENT]
