import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib import Corpus
from simlib.related.explanation import AnalysedText, Query
from simlib.related.keys import make_index_keys
from simlib.related.keyword_index import KeywordIndex
from simlib.related.keywords import match_levels
from simlib.related.results import LEVELS
from simlib.related.vectors import top_terms
from simlib.text.bags import count_words
from tests.samples import EN, TRADITIONAL, ZH, prose, words


@pytest.fixture(scope="module")
def analyse():
    with Corpus.open("sqlite:///:memory:") as corpus:
        index = KeywordIndex(corpus.database)

    def analysed(*texts):
        batch = index.find_keywords([text.encode() for text in texts])
        return [Query(AnalysedText(text, batch, np.empty(0), at), index.folding) for at, text in enumerate(texts)]

    return analysed


@given(st.lists(st.lists(st.integers(0, 12), max_size=30), max_size=4), st.integers(1, 6))
def test_the_heaviest_terms_are_those_of_a_plain_sort(texts, most):
    bags = count_words(np.array([word for text in texts for word in text], np.uint64), np.cumsum([0, *map(len, texts)]))
    best = top_terms(bags, bags.counts * (bags.hashes % 3).astype(np.float64), most)
    for text, row in zip(texts, best, strict=True):
        expected = sorted((-count * (word % 3), word) for word, count in Counter(text).items() if word % 3)
        assert bags.hashes[row[row >= 0]].tolist() == [word for _, word in expected[:most]]


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from(["zqaa", "zqbb", "zqab", "zqba", *words(0, 3)])), min_size=2, max_size=2))
def test_two_texts_share_a_key_just_where_their_first_keywords_are_the_same_set(analyse, texts):
    one, other = analyse(*map(" ".join, texts))
    same = [n for n in range(1, len(one.keywords()) + 1) if sorted(one.keywords()[:n]) == sorted(other.keywords()[:n])]
    same = [n for n in same if n <= len(other.keywords())]
    assert [n + 1 for n in range(LEVELS) if one.own.keys[0, n] == other.own.keys[0, n] != 0] == same
    assert match_levels(one.own.keys, other.own.keys)[0, 0] == max(same, default=0)


def test_a_texts_keys_depend_on_no_other_text_and_on_no_order_of_words(analyse):
    def keys(query):
        found, owners = make_index_keys(query.own.batch)
        return sorted(found[owners == query.own.number].tolist())

    text = words(1, 50) + words(1, 9)
    shuffled = " ".join(random.Random(0).sample(text, len(text)))
    assert keys(analyse(" ".join(text))[0]) == keys(analyse(EN, "", shuffled, ZH, "")[2])


def test_keys_are_those_that_stores_already_hold(analyse):
    """If this fails, raise `VERSION` in related/keys.py."""
    digests = [int(np.bitwise_xor.reduce(make_index_keys(analyse(text)[0].own.batch)[0])) >> 32 for text in (EN, ZH)]
    assert digests == [0x9FE61FB3, 0xB828AE62]


def test_common_words_figures_and_single_characters_are_no_keywords(analyse):
    english, chinese = analyse("It isn't the wheat of 1987 that we'll have: it is the bank.", "我在2021年的图书馆")
    assert (english.keywords(), chinese.keywords()) == (["wheat", "bank"], ["图书馆"])


def test_script_width_and_case_change_no_key(analyse):
    plain, disguised = analyse(f"{ZH} wheat", f"{TRADITIONAL.replace('2021', '２０２１')} ＷＨＥＡＴ")
    assert plain.keywords() == disguised.keywords()
    assert (plain.own.keys == disguised.own.keys).all()


def test_each_paragraph_but_a_short_one_has_the_keys_that_it_would_have_alone(analyse):
    first, second = prose(1, 20), prose(2, 10)
    whole, *alone = analyse(f"{first}.\nBy our reporter.\n\n{second}", first, second)
    assert [whole.own.span(unit)[2] for unit in range(1, len(whole.own.keys))] == [first, second]
    assert (whole.own.keys[1:] == np.concatenate([each.own.keys for each in alone])).all()
