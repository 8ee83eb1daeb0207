import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simlib.fingerprint.keys import EXACT, HOT, KIND_MASK, PLACE_MASK, WINNOWED
from simlib.fingerprint.postings import keyed, postings_of
from simlib.fingerprint.shingles import GUARANTEE, SHINGLE, sums_of, winnow
from simlib.text.tokens import joined, tokenize
from tests.samples import EN, prose

mixed_texts = st.lists(st.sampled_from(["oak", "ash", "elm", "图", "书", "馆"]), max_size=70).map(" ".join)


def keys_of(text, kind, folding):
    keys = keyed(joined([text.encode()]), folding).keys
    return set(keys[keys & KIND_MASK == kind].tolist())


@given(mixed_texts)
def test_each_window_chooses_the_least_shingle_that_is_sure_to_lie_in_it(folding, text):
    tokens = tokenize([text.encode()], folding).of(0)
    weights = tokens.weights.tolist()
    shingles, chosen = winnow(sums_of(tokens))
    expected = [
        min(
            (at for at in range(first, len(weights)) if sum(weights[first:at]) <= GUARANTEE - SHINGLE),
            key=lambda at: shingles[at] >> 32,
        )
        for first in range(len(weights))
        if sum(weights[first:]) >= GUARANTEE
    ]
    assert chosen.tolist() == expected


def test_the_article_its_paragraphs_and_its_sentences_each_have_an_exact_key(folding):
    article = f"Bread\n{EN} It rises.\n\nSold out."
    for unit in (article, f"Bread\n{EN} It rises.", "It rises", "SOLD OUT!", "bread"):
        assert keys_of(unit, EXACT, folding) <= keys_of(article, EXACT, folding)
    assert not keys_of("It rises. Sold", EXACT, folding) <= keys_of(article, EXACT, folding)


def test_only_shingles_with_more_holders_than_the_cap_are_hot(folding):
    texts = [EN, EN, EN, prose(1), prose(1)]
    part = keyed(joined([text.encode() for text in texts]), folding)
    postings = postings_of([part], np.arange(5), np.empty(0, np.uint64), 2, folding)
    assert (np.diff(postings.astype(object)) > 0).all()
    holders = {kind: set((postings[postings & KIND_MASK == kind] & PLACE_MASK).tolist()) for kind in (HOT, WINNOWED)}
    assert holders == {HOT: {0, 1, 2}, WINNOWED: {3, 4}}
