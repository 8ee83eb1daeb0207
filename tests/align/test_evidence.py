from simlib.align import evidence


def test_no_common_token_takes_the_slot_of_another():
    assert set(evidence._COMMON_HASHES.tolist()) <= set(evidence._SLOTS.tolist())
