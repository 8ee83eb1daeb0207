import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib.fingerprint.sorting import sort_hashes


def is_sorted_as_by_numpy(values):
    expected = np.sort(values)
    sort_hashes(values)
    return np.array_equal(values, expected)


@given(st.lists(st.integers(0, 2**64 - 1) | st.sampled_from([0, 1, 2**63, 2**64 - 1])), st.integers(1, 40))
def test_any_values_are_sorted(values, copies):
    assert is_sorted_as_by_numpy(np.array(values * copies, np.uint64))


@pytest.mark.parametrize("keys", [1, 3, 5000, 200_000])
def test_postings_are_sorted_however_many_share_a_key(keys):
    chance = np.random.default_rng(keys)
    hashes = chance.integers(0, 2**44, keys, np.uint64) << np.uint64(20)
    assert is_sorted_as_by_numpy(chance.choice(hashes, 200_000) | chance.integers(0, 2**20, 200_000, np.uint64))


def test_values_of_every_magnitude_are_sorted():
    chance = np.random.default_rng(0)
    assert is_sorted_as_by_numpy(
        chance.integers(0, 2**64, 50_000, np.uint64) >> chance.integers(0, 64, 50_000, np.uint64)
    )
