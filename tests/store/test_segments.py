from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib import Corpus, SimlibError
from simlib.fingerprint.keys import DOC_BITS, KEY_BITS
from simlib.progress import no_progress
from simlib.store import merging
from simlib.store.segments import add_segment, list_segments, look_up
from tests.samples import ids, prose


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 3000), st.integers(1, 4), st.sampled_from([1, 2**20, 2**33]))
def test_a_segment_gives_back_each_keys_holders_the_first_few_apart(corpus, seed, size, cap, spread):
    chance, database = np.random.default_rng(seed), corpus.database
    keys = (
        np.unique(np.append(chance.integers(0, 2**KEY_BITS, size), [0, 2**KEY_BITS - 1])).astype(np.uint64) << DOC_BITS
    )
    documents = chance.permutation(9) * spread + 1
    postings = np.unique(chance.choice(keys, 2 * size) | chance.integers(0, 9, 2 * size).astype(np.uint64))
    holders = defaultdict(list)
    for posting in postings.tolist():
        holders[posting >> DOC_BITS << DOC_BITS].append(documents[posting % 2**DOC_BITS])
    with database.writing():
        add_segment(database, "test", postings, documents, cap)
        segments = list_segments(database, "test")
        for overflow, part in ((False, slice(cap)), (True, slice(cap, None))):
            hits = look_up(database, segments, keys, overflow)
            expected = [(key, document) for key in keys.tolist() for document in holders[key][part]]
            assert list(zip(keys[hits.keys].tolist(), hits.documents.tolist(), strict=True)) == expected
        merging.drop_segments(database, segments)


@pytest.mark.parametrize("slice_postings", [64, merging.SLICE_POSTINGS])
def test_segments_are_merged_as_they_pile_up_and_lose_nothing(corpus, monkeypatch, slice_postings):
    monkeypatch.setattr(merging, "SLICE_POSTINGS", slice_postings)
    texts = [prose(n, 30 + n % 7 * 90) for n in range(70)]
    for n, text in enumerate(texts):
        corpus.ingest([{"id": n, "text": text}])
    assert corpus.status().segments < 2 * merging.FAN_IN
    with Corpus.open("sqlite:///:memory:") as at_once:
        at_once.ingest(texts)
        assert corpus.status().postings == at_once.status().postings
    assert [ids(report) for report in corpus.check_all(texts)] == [[n] for n in range(70)]


def test_no_merge_makes_a_segment_that_the_next_would_merge_again(corpus, monkeypatch):
    merged, merge = [], merging._merge
    monkeypatch.setattr(merging, "_merge", lambda *given: merged.append(len(given[2])) or merge(*given))
    database, chance = corpus.database, np.random.default_rng(0)
    corpus.ingest([prose(0)])
    for _ in range(16):
        with database.writing():
            keys = np.sort(chance.integers(0, 2**KEY_BITS, 1000, np.uint64)) << np.uint64(DOC_BITS)
            add_segment(database, "test", keys, np.array([1]), 16)
        merging.merge_due(database, "test", no_progress)
    with database.reading():
        assert (merged, [segment.postings for segment in list_segments(database, "test")]) == ([4, 4, 4, 7], [16_000])


def test_a_store_from_a_newer_release_is_refused(url, corpus):
    with corpus.database.writing():
        corpus.database.insert("migrations", {"number": [99]})
    with pytest.raises(SimlibError, match="newer simlib"):
        Corpus.open(url)
