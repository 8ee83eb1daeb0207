import zlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simlib.fingerprint.keys import DOC_MASK, EXACT, HOT, KIND_MASK, PROBE, WINNOWED
from simlib.fingerprint.postings import build_postings, compute_keys
from simlib.fingerprint.shingles import GUARANTEE, SHINGLE, prefix_sums, winnow
from simlib.text.terms import look_up_terms
from simlib.text.tokens import pack_texts, tokenize
from tests.samples import EN, ZH, prose

mixed_texts = st.lists(st.sampled_from(["oak", "ash", "elm", "图", "书", "馆"]), max_size=70).map(" ".join)


def keys_of(text, kind, language):
    keys = compute_keys(pack_texts([text.encode()]), language).keys
    return set(keys[keys & KIND_MASK == kind].tolist())


@given(mixed_texts)
def test_each_window_chooses_the_least_shingle_that_is_sure_to_lie_in_it(folding, text):
    tokens = tokenize([text.encode()], folding).of(0)
    weights = tokens.weights.tolist()
    shingles, chosen = winnow(prefix_sums(tokens))
    expected = [
        min(
            (at for at in range(first, len(weights)) if sum(weights[first:at]) <= GUARANTEE - SHINGLE),
            key=lambda at: shingles[at] >> 32,
        )
        for first in range(len(weights))
        if sum(weights[first:]) >= GUARANTEE
    ]
    assert chosen.tolist() == expected


def test_the_article_its_paragraphs_and_its_sentences_each_have_an_exact_key(language):
    article = f"Bread\n{EN} It rises.\n\nSold out."
    for unit in (article, f"Bread\n{EN} It rises.", "It rises", "SOLD OUT!", "bread"):
        assert keys_of(unit, EXACT, language) <= keys_of(article, EXACT, language)
    assert not keys_of("It rises. Sold", EXACT, language) <= keys_of(article, EXACT, language)


def test_only_shingles_with_more_holders_than_the_cap_are_hot(language):
    texts = [EN, EN, EN, prose(1), prose(1)]
    part = compute_keys(pack_texts([text.encode() for text in texts]), language)
    postings = build_postings([part], np.arange(5), np.empty(0, np.uint64), 2, language.folding)
    assert (np.diff(postings.astype(object)) > 0).all()
    holders = {kind: set((postings[postings & KIND_MASK == kind] & DOC_MASK).tolist()) for kind in (HOT, WINNOWED)}
    assert holders == {HOT: {0, 1, 2}, WINNOWED: {3, 4}}


def test_probes_outlast_changes_of_ending_order_and_small_words(language):
    assert keys_of("the baker weighed", PROBE, language) == keys_of("weighing by a baker", PROBE, language) != set()
    assert keys_of("借阅的报纸", PROBE, language) == keys_of("報紙可以借閱", PROBE, language) != set()
    assert not keys_of("it was one of them", PROBE, language)


def test_the_table_of_terms_is_the_one_that_stored_indexes_were_made_with(language):
    """If a new jieba, SymSpell or PyStemmer fails this, raise the first number of SCHEME."""
    terms = look_up_terms(
        tokenize([f"{EN} {ZH} generously dying news".encode()], language.folding).tokens, language.table
    )
    assert zlib.crc32(b"".join(column.tobytes() for column in terms)) == 3750993052
