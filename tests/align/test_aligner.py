import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib import compare
from tests.samples import EN, ZH, han, passages, prose, words

ALPHABET = ["oak", "Ash", "ｅｌｍ", "yew,", "fir.\n", "图", "書", "🎉", "𠮷", "ﬂax", "o\u200bak", "\0", "re-\nmix"]
pieces = st.lists(st.sampled_from(ALPHABET), max_size=60).map(" ".join)


def sentence(seed, count=15):
    return prose(seed, count) + "."


@given(pieces, pieces, pieces, pieces, pieces)
def test_offsets_are_exact_on_both_sides_and_passages_begin_and_end_on_shared_words(before, shared, after, left, right):
    text, source = f"{before} {shared} {EN} {after}", f"{left} {shared} {EN} {right}"
    report = compare(text, source)
    found = passages(report)
    assert any(EN[:-1] in passage.text for passage in found)
    assert all(a.end <= b.start for a, b in itertools.pairwise(found))
    for passage in found:
        assert text[passage.start : passage.end] == passage.text
        assert source[passage.source_start : passage.source_end] == passage.source_text
        if passage.kind == "verbatim":
            assert compare(passage.text, passage.source_text).copied_whole.article


@pytest.mark.parametrize("copied", [EN[:-1], ZH[:-1]])
def test_a_verbatim_passage_has_exact_ends(copied):
    [passage] = passages(compare(f"{prose(1)} {copied} so the {prose(2)}", f"{prose(3)} {copied} of the {prose(4)}"))
    assert (passage.kind, passage.text, passage.source_text) == ("verbatim", copied, copied)


def test_light_edits_leave_one_passage():
    edited = EN.replace("weighs", "always checks").replace("damp ", "").replace("first", "earliest")
    [passage] = passages(compare(f"{prose(1)} {edited} {prose(2)}", f"{prose(3)} {EN} {prose(4)}"))
    assert (passage.kind, passage.text, passage.source_text) == ("edited", edited[:-1], EN[:-1])


def test_moved_sentences_leave_one_passage():
    sentences = [sentence(seed, count) for seed, count in enumerate([9, 7, 10, 4, 8])]
    moved = " ".join(random.Random(1).sample(sentences, 5))
    [passage] = passages(compare(f"{prose(8)} {moved} {prose(9)}", " ".join([prose(6), *sentences, prose(7)])))
    assert (passage.kind, passage.text, passage.source_text) == ("edited", moved[:-1], " ".join(sentences)[:-1])


def test_a_sentence_of_ones_own_between_two_copied_ones_is_not_marked():
    report = compare(f"{sentence(1)} {sentence(5, 11)} {sentence(2)}", f"{sentence(1)} {sentence(2)}")
    assert [passage.text for passage in passages(report)] == [prose(1, 15), prose(2, 15)]
    assert report.score == 30 / 41


def test_sentences_from_far_apart_each_get_their_own_place_in_the_source():
    report = compare(f"{sentence(2)} {sentence(1)}", f"{sentence(1)} {prose(3, 300)} {sentence(2)}")
    assert [(p.kind, p.source_text) for p in passages(report)] == [
        ("verbatim", prose(2, 15)),
        ("verbatim", prose(1, 15)),
    ]


def test_shared_stock_phrases_are_no_copy():
    phrases = ["on the other hand", "at the end of the day", "as a result of this", "it is important to note that"]
    a, b = (" ".join(f"{prose((side, phrase), 9)} {phrase}" for phrase in phrases) for side in "ab")
    assert compare(a, b).score == 0


def test_a_name_that_a_text_repeats_is_no_copy():
    name = "Royal Society Northern Millers Association"
    assert compare(" ".join(f"{prose(seed, 12)} {name}" for seed in range(9)), f"{prose(20)} {name}").score == 0


def test_the_report_counts_what_is_copied_whole():
    source = f"{sentence(1)} {sentence(2)}\n\n{sentence(3)} {sentence(4)}"
    text = f"{sentence(1)}\n{sentence(2)}".replace("\n", " ") + f"\n\n{sentence(3)} {' '.join(words(4, 14))} own."
    whole = compare(text, source).copied_whole
    assert (whole.article, whole.paragraphs, whole.of_paragraphs, whole.sentences, whole.of_sentences) == (
        False,
        1,
        2,
        3,
        4,
    )
    assert compare(source.upper(), source).copied_whole.article


@pytest.mark.parametrize("unit", ["啊", "la ", "tra la ", han(1, 30)])
def test_endless_repetition_is_aligned_whole(unit):
    assert compare(unit * 30_000, unit * 9_000).score == 1
