"""Every kernel, with its bounds checked, on texts that nobody would write."""

import itertools
import random

import numpy as np
import pytest

from simlib import Corpus, compare, dedup
from simlib.align import chains
from simlib.fingerprint.keys import max_keys, write_keys
from simlib.fingerprint.minhash import write_signature
from simlib.language.lexicon import load_lexicon
from simlib.text import tokens
from simlib.text.folding import CODE_POINTS
from simlib.text.terms import look_up_terms
from simlib.text.words import split_words
from tests.extremes.mutating import SEEDS, mutated
from tests.files import ORIGINAL
from tests.samples import EN, ZH, passages, prose

PIECES = [
    *"aZ7 \n.!-\"“'的。\u00ad\u200b\u0301\0㌖ﷺ½ν한🎉",
    "\n\n",
    "a. ",
    "Mr. ",
    "zyxqwv ",
    "-\n",
    "References\n[1] ",
]
TEXT = f"{EN} {ORIGINAL}\n\n{ZH}\n{prose(1, 30)}"
UNITS = ["a", "的", " ", "7", '"', ".", "\u200b", "\u0301", "\u0301\u0323", "а", "ferry ", "a\n\n", f"{EN} "]


def odd_texts(seed, count):
    chance = random.Random(seed)
    bases = [TEXT, TEXT, ZH, ""]
    return [mutated(mutated(chance.choice(bases), chance, PIECES), chance, PIECES) for _ in range(count)]


def assert_sound(report, text, source_of):
    assert report.score is None or 0 <= report.score <= 1
    for source in report.sources:
        assert all(a.end <= b.start for a, b in itertools.pairwise(source.passages))
        for passage in source.passages:
            assert passage.text == text[passage.start : passage.end] != ""
            assert passage.source_text == source_of(source)[passage.source_start : passage.source_end] != ""


@pytest.mark.parametrize("seed", SEEDS)
def test_tokens_keys_and_words_fit_the_room_that_is_made_for_them(language, seed):
    for text in odd_texts(seed, 300):
        encoded = tokens.pack_texts([text.encode()])
        found = tokens.tokenize([text.encode()], language.folding).of(0)
        assert len(found.hashes) <= tokens._count_tokens(encoded.data, language.folding)
        terms = look_up_terms(found, language.table)
        keys, firsts, lasts = (np.empty(max_keys(found, terms), kind) for kind in (np.uint64, np.int32, np.int32))
        count = write_keys(found, terms, keys, firsts, lasts)
        assert ((firsts[:count] >= 0) & (firsts[:count] < lasts[:count]) & (lasts[:count] <= len(found.hashes))).all()
        words = split_words([text.encode()], load_lexicon()).of(0)
        assert ((words.starts < words.ends) & (words.ends <= len(text))).all()


def test_counting_a_long_texts_tokens_leaves_room_for_every_character(folding):
    text = " ".join(chr(point) for point in range(CODE_POINTS) if not 0xD800 <= point < 0xE000).encode()
    assert len(text) > tokens.MAX_UNCOUNTED_BYTES
    found = tokens.tokenize([text], folding).tokens
    assert len(found.hashes) <= tokens.max_tokens(tokens.pack_texts([text]), folding) < len(text) / 4


@pytest.mark.parametrize("seed", SEEDS)
def test_odd_texts_are_stored_checked_related_and_deduplicated(seed):
    stored, drafts = odd_texts(seed, 60), odd_texts(f"drafts {seed}", 30)
    rows = [{"id": number, "text": text} for number, text in enumerate(stored)]
    with Corpus.open("sqlite:///:memory:") as corpus:
        corpus.index.cap = 4
        assert corpus.ingest(rows).added == len(rows)
        asked = [{"text": text} for text in drafts]
        reports = list(corpus.check_all(asked, exclude=["quotations", "references"][: seed % 3]))
        assert len(list(corpus.related_all(asked))) == len(drafts)
        corpus.run()
        assert corpus.set_aside() == []
    assert any(report.sources for report in reports)
    for report, text in zip(reports, drafts, strict=True):
        assert_sound(report, text, lambda source: stored[source.id])
    for method in ("jaccard", "paragraphs"):
        result = dedup(rows, method=method)
        assert len(result.kept) + len(result.removed) == len(rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_both_aligners_give_exact_offsets_for_any_pair(seed):
    for text, source in itertools.pairwise(odd_texts(seed, 60)):
        assert_sound(compare({"text": text}, {"text": source}), text, lambda _, source=source: source)


@pytest.mark.parametrize("unit", UNITS)
def test_one_thing_repeated_matches_itself_unless_it_has_no_words(unit):
    text = unit * (100_000 // len(unit))
    with Corpus.open("sqlite:///:memory:") as corpus:
        corpus.ingest({"id": 1, "text": text})
        report = corpus.check({"id": 2, "text": text}, exclude=["quotations", "references"])
        related = corpus.related({"id": 2, "text": text})
    assert report.reason == "it has no words" if unit in ' ".\u200b' else report.score == 1
    assert related.id == 2


@pytest.mark.parametrize("distinct", [1, 3, 200])
def test_repeats_do_not_change_a_signature(distinct):
    shingles = np.random.default_rng(distinct).integers(2**63, size=distinct, dtype=np.uint64)
    once, repeated = np.empty((2, 128), np.uint64)
    write_signature(shingles, once)
    write_signature(np.tile(shingles, 10_000 // distinct), repeated)
    assert once.tolist() == repeated.tolist()


def test_rewording_is_found_past_the_first_stretch_of_a_long_text():
    original = prose(2, 40).split()
    reworded = " ".join(word if at % 3 else f"{word} the" for at, word in enumerate(original) if at % 3 != 2)
    alone = passages(compare(reworded, " ".join(original)))
    late = passages(compare("a " * (chains.BLOCK_TOKENS + 100) + ".\n\n" + reworded, " ".join(original)))
    assert [(each.kind, each.text) for each in late] == [(each.kind, each.text) for each in alone]
    assert alone[0].kind == "paraphrased"
