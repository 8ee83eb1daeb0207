import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib import SimlibError, dedup
from simlib.duplicates.method import MISS_RATE, SIMHASH_DISTANCE, make_method
from simlib.duplicates.sketches import sketch
from simlib.fingerprint.simhash import block_keys
from simlib.store import scratch
from simlib.text.tokens import pack_texts
from tests.samples import han, prose, words


def rows_of(texts):
    return [{"id": number, "text": text} for number, text in enumerate(texts)]


def removed(texts, *arguments, **options):
    return [(removal.id, removal.kept_id) for removal in dedup(rows_of(texts), *arguments, **options).removed]


def plain_dedup(texts, threshold):
    """Every document against every kept one."""
    kept, removals = {}, []
    for number, text in enumerate(texts):
        tokens = text.split()
        own = set(zip(*(tokens[at:] for at in range(5)), strict=False)) or {text}
        alike, best = max(((len(own & other) / len(own | other), -at) for at, other in kept.items()), default=(0, 0))
        if alike >= threshold:
            removals.append((number, -best, alike))
        else:
            kept[number] = own
    return removals


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.3, 0.5, 0.8, 0.9, 1]))
def test_the_result_is_that_of_comparing_every_pair(seed, threshold):
    chance = random.Random(seed)
    texts = [words((seed, n), chance.choice([2, 6, 20, 150])) for n in range(6)]
    for _ in range(40):
        rate = chance.choice([0, 0.005, 0.02, 0.1])
        texts.append([chance.choice(["a", "b"]) if chance.random() < rate else word for word in chance.choice(texts)])
    texts = [" ".join(text) for text in chance.sample(texts, len(texts))]
    found = [(each.id, each.kept_id, each.similarity) for each in dedup(rows_of(texts), threshold).removed]
    assert found == plain_dedup(texts, threshold)


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.7, 0.8, 0.95, 0.999, 1])
def test_bands_follow_from_the_threshold(threshold):
    method = make_method("jaccard", threshold)
    assert (1 - threshold**method.rows) ** method.tables <= MISS_RATE
    assert method.rows * method.tables <= method.bins <= 256


@pytest.mark.parametrize("shingles", [9, 45, 900])
def test_pairs_just_at_the_threshold_are_found_at_any_length(shingles):
    texts = [words(seed, shingles + shingles // 9 + 4) for seed in range(300)]
    pairs = [" ".join(part) for text in texts for part in (text[: shingles + 4], text[shingles // 9 :])]
    assert {removal.similarity for removal in dedup(rows_of(pairs)).removed} == {0.8}
    assert len(removed(pairs)) == 300


def test_ten_thousand_near_copies_all_go_for_the_first():
    assert removed([f"{prose(1, 100)} visitor {n}" for n in range(10_000)]) == [(n, 0) for n in range(1, 10_000)]


def test_a_giant_component_spills_to_disk_and_its_duplicates_are_still_found(monkeypatch):
    monkeypatch.setattr(scratch, "SPILL_BYTES", 1000)
    pages = [f"{prose('template', 140)} {prose(n, 40)}" for n in range(1500)]
    assert removed([*pages, f"{pages[1400]} more"]) == [(1500, 1400)]


@given(st.integers(0, 2**64 - 1), st.sets(st.integers(0, 63), max_size=SIMHASH_DISTANCE))
def test_fingerprints_within_the_distance_share_a_key(fingerprint, flipped):
    keys = np.empty((2, make_method("paragraphs", 0.8).tables), np.uint32)
    for own, value in zip(keys, [fingerprint, fingerprint ^ sum(1 << bit for bit in flipped)], strict=True):
        block_keys(np.uint64(value), SIMHASH_DISTANCE, True, own)
    assert (keys[0] == keys[1]).any()


def test_short_sentences_hardly_move_a_paragraphs_simhash(folding):
    def distance(seed, added):
        texts = [f"{prose(seed, 50)}.", f"{prose(seed, 50)}{added}."]
        tags = sketch(pack_texts([text.encode() for text in texts]), make_method("paragraphs", 0.8), folding).tags
        return int(tags[1, 0] ^ tags[3, 0]).bit_count()

    apart = sum(distance(seed, ". Staff photo. Read more. Click here") for seed in range(30))
    assert apart < sum(distance(seed, " staff photo read more click here") for seed in range(30)) / 3


@pytest.mark.parametrize(("paragraph", "stop"), [(prose, ".\n\n"), (han, "。\n")])
def test_paragraphs_finds_an_excerpt_in_other_text_and_jaccard_does_not(paragraph, stop):
    article = [paragraph(n, 100) for n in range(10)]
    texts = [stop.join(article), stop.join([paragraph("intro", 20), *article[3:6], paragraph("credit", 30)])]
    assert removed(texts) == []
    [removal] = dedup(rows_of(texts), method="paragraphs").removed
    assert (removal.id, removal.kept_id, removal.similarity) == (1, 0, 300 / 350)
    assert removed(texts[::-1], method="paragraphs") == []


def test_paragraphs_removes_no_page_for_a_shared_footer_but_does_remove_a_crowd_of_copies():
    pages = [f"{prose(n)}.\n\n{prose('footer', 40)}." for n in range(400)]
    assert removed(pages + [pages[7]] * 400, method="paragraphs") == [(n, 7) for n in range(400, 800)]


def test_the_earliest_published_is_kept_then_the_first_read():
    dates = [None, "2021-01-01T07:00:00+00:00", "2021-01-01T14:00:00+08:00", "2021-01-01T06:00:00Z"]
    rows = [{"id": n, "text": prose(1), "published": date, "extra": [n]} for n, date in enumerate(dates)]
    assert dedup(rows).kept == [rows[2]]


def test_a_threshold_out_of_range_is_refused():
    with pytest.raises(SimlibError, match="threshold"):
        dedup([], 80)
