"""On vectors made here, so these need no model."""

from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simlib.semantic.links import Side
from simlib.semantic.sentences import MAX_WEIGHT, MIN_WEIGHT, EmbeddedText, find_extents, quantize, split_sentences
from simlib.semantic.spans import find_spans
from simlib.text.tokens import tokenize
from tests.samples import prose

MEANINGS = np.random.default_rng(0).normal(size=(100, 384))


def side(meanings, folding, figure=""):
    """A sentence for each meaning, or for each tuple of them, with 20 words a meaning."""
    groups = [np.atleast_1d(each) for each in meanings]
    text = " ".join(f"{figure} {prose(at, 20 * len(each)).capitalize()}." for at, each in enumerate(groups))
    tokens = tokenize([text.encode()], folding).of(0)
    sentences = split_sentences(text, tokens)
    vectors = np.array([quantize(MEANINGS[each].sum(0)) for each in groups])
    assert len(sentences) == len(groups)
    return Side(text, EmbeddedText(find_extents(tokens, sentences), vectors)), sentences, tokens


def found(ours, theirs, folding, taken=slice(0), figures=("", "")):
    draft, sentences, tokens = side(ours, folding, figures[0])
    is_free = np.ones(len(tokens.hashes), bool)
    is_free[taken] = False
    spans = find_spans(draft, sentences, tokens, is_free, side(theirs, folding, figures[1])[0])
    return [(span.first, span.last) for span in spans]


def test_a_run_is_evidence_and_single_sentences_are_not(folding):
    assert found([50, 1, 2, 3, 51], range(10), folding) == [(20, 80)]
    assert found([50, 1, 51, 52, 53, 54, 8, 55], range(10), folding) == []
    assert found([1], [1], folding) == []


def test_a_run_goes_on_across_splits_merges_and_insertions(folding):
    assert found([(1, 2), 3, 4, 50, 5], [1, 2, (3, 4), 5], folding) == [(0, 80), (100, 120)]


def test_a_short_text_is_found_in_any_order_and_a_long_one_is_not(folding):
    assert found([3, 2, 1], [1, 2, 3], folding) == [(0, 60)]
    assert found(range(8, 0, -1), range(1, 9), folding) == []


def test_one_form_with_other_figures_is_no_copy(folding):
    assert found([1, 2, 3], [1, 2, 3], folding, figures=("12 and 34 of 56", "78 and 91 of 23")) == []
    assert found([1, 2, 3], [1, 2, 3], folding, figures=("12 and 34 of 56", "12 and 34 of 56"))


@given(
    st.lists(st.integers(0, 4), min_size=1, max_size=14),
    st.lists(st.integers(0, 4), min_size=1, max_size=14),
    st.slices(200),
)
def test_passages_are_in_order_apart_and_on_free_tokens(folding, ours, theirs, taken):
    spans = found(ours, theirs, folding, taken)
    assert all(a[1] <= b[0] for a, b in pairwise(spans))
    assert not set(range(20 * len(ours))[taken]) & {at for span in spans for at in range(*span)}


@given(st.lists(st.sampled_from(["word ", "字", "many more words " * 9, ". The ", "。", ", ", "\n\n", "1,000", "㌖"])))
def test_sentences_cover_the_text_and_are_of_a_size_to_embed(folding, parts):
    tokens = tokenize([(text := "".join(parts)).encode()], folding).of(0)
    sentences = split_sentences(text, tokens).tolist()
    assert [at for sentence in sentences for at in range(*sentence)] == list(range(len(tokens.hashes)))
    weights = [tokens.weights[first:last].sum() for first, last in sentences]
    assert all(weight <= MAX_WEIGHT and (weight >= MIN_WEIGHT or len(weights) == 1) for weight in weights)
