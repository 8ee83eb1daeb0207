import random
from itertools import combinations

import pytest

import simlib
from tests.samples import han, prose

QUESTION = prose("question", 80)


def compared(texts, **options):
    return simlib.compare_all([{"id": name, "text": text} for name, text in texts.items()], **options)


def named(pairs):
    return [{pair.a.id, pair.b.id} for pair in pairs]


def test_pairs_come_once_and_ranked_with_each_sides_share():
    texts = {
        "long": f"{prose(1, 150)} {prose('taken', 50)}",
        "short": f"{prose('taken', 50)} {prose(2, 50)}",
        "own": prose(3),
        "甲": han(1),
        "乙": han(1),
    }
    twins, partly = compared(texts).pairs
    assert (named([twins]), twins.score, twins.words) == ([{"甲", "乙"}], 1, 60)
    assert (partly.a.id, partly.a.shares, partly.b.id, partly.b.score) == ("short", {"verbatim": 0.5}, "long", 0.25)
    [passage] = partly.passages
    assert texts["short"][passage.start : passage.end] == texts["long"][passage.source_start : passage.source_end]


@pytest.mark.parametrize("seed", range(3))
def test_the_pairs_are_those_that_comparing_each_with_each_finds(seed):
    chance = random.Random(seed)
    texts = {at: " ".join(prose(part, 30) for part in chance.sample(range(60), 3)) for at in range(16)}
    slowly = {(a, b): simlib.compare(texts[a], texts[b]).score for a, b in combinations(texts, 2)}
    sides = [sorted((pair.a, pair.b), key=lambda side: side.id) for pair in compared(texts).pairs]
    assert {(a.id, b.id): a.score for a, b in sides} == {both: score for both, score in slowly.items() if score}


def test_rows_with_one_id_or_none_are_submissions_of_their_own():
    rows = [{"id": 7, "text": prose(1)}, {"id": 7, "text": f"{prose(1)} {prose(2)}"}]
    for given in (rows, [prose(3), prose(3)]):
        [pair] = simlib.compare_all(given).pairs
        assert pair.score == 1
        assert pair.a.name != pair.b.name


def test_a_question_that_all_have_copied_pushes_no_real_pair_down():
    texts = {at: f"{QUESTION} {prose(at, 20)}" for at in range(60)}
    texts |= {name: f"{QUESTION} {prose('crib', 20)} {prose(name, 400)}" for name in ("late", "later")}
    real, *rest = pairs = compared(texts).pairs
    assert (named([real]), real.widely_shared, real.rare_score) == ([{"late", "later"}], False, 20 / 500)
    assert all(pair.widely_shared for pair in rest)
    assert len(pairs) <= len(texts)
    assert set().union(*named(pairs)) == set(texts)
    assert named(compared(texts, templates=[QUESTION]).pairs) == [{"late", "later"}]


def test_everyone_who_hands_in_one_text_is_listed():
    pairs = compared(dict.fromkeys(range(50), prose(1)) | {"own": prose(2)}).pairs
    assert set().union(*named(pairs)) == set(range(50))
    assert {(pair.a.score, pair.b.score) for pair in pairs} == {(1, 1)}


def test_what_is_left_out_counts_for_neither_side():
    texts = {"a": f'"{prose(1)}" {prose(2)}', "b": f'{prose(3)} "{prose(1)}"', "c": prose(4), "d": prose(4)}
    assert named(compared(texts, exclude=["quotations"]).pairs) == [{"c", "d"}]
    assert named(compared(texts, exclude_sources=["c"]).pairs) == [{"a", "b"}]
    assert named(compared(texts, min_words=61).pairs) == []
