"""Every shared run of 12 words or 24 Han characters is found, however common its parts are."""

import random
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib import Corpus
from tests.samples import EN, ids, passages, prose

VOCABULARIES = [["oak", "ash"], ["oak", "ash", "elm", "yew", "fir"], ["图", "书"], ["图", "书", "馆", "oak", "7"]]


def windows(tokens):
    """The plain statement: from each token on, the shortest run of weight 24."""
    for first in range(len(tokens)):
        weight = 0
        for last in range(first, len(tokens)):
            weight += 2 if tokens[last].isascii() else 1
            if weight >= 24:
                yield first, tuple(tokens[first : last + 1])
                break


def assert_guarantee(corpus, stored, query):
    known = {window for tokens in stored for _, window in windows(tokens)}
    text = " ".join(query)
    starts = [0, *(at + 1 for at, character in enumerate(text) if character == " ")]
    marked = {at for passage in passages(corpus.check(text)) for at in range(passage.start, passage.end)}
    shared = {first + at for first, window in windows(query) if window in known for at in range(len(window))}
    assert {at for at in shared if starts[at] not in marked} == set()


@settings(max_examples=40)
@given(st.sampled_from(VOCABULARIES), st.integers(0, 10**6), st.integers(1, 12))
def test_every_shared_window_is_found_with_a_cap_of_two(corpus, vocabulary, seed, batches):
    chance, numbers = random.Random(seed), count()
    corpus.index.cap = 2
    phrases = [chance.choices(vocabulary, k=chance.randint(7, 22)) for _ in range(3)]

    def composed():
        parts = (chance.choice([*phrases, [f"w{next(numbers)}"], chance.choices(vocabulary, k=4)]) for _ in range(9))
        return [token for part in parts for token in part]

    stored = {}
    for _ in range(batches):
        batch = {next(numbers): composed() for _ in range(chance.randint(1, 5))}
        corpus.ingest([{"id": id, "text": " ".join(tokens)} for id, tokens in batch.items()], collection="c")
        stored |= batch
    if gone := list(stored)[: chance.randrange(len(stored))]:
        corpus.delete(*gone)
    left = [tokens for id, tokens in stored.items() if id not in gone]
    for _ in range(4):
        query = []
        for source in chance.choices(left, k=3):
            if found := list(windows(source)):
                query += [*chance.choice(found)[1], *prose(chance.random(), 12).split()]
        assert_guarantee(corpus, left, query or ["nothing"])
    corpus.delete(collection="c")


@pytest.mark.parametrize("per_batch", [1, 60])
def test_a_unique_run_is_found_though_all_but_one_of_its_words_are_a_common_phrase(corpus, per_batch):
    corpus.index.cap, phrase = 2, prose("phrase", 11)
    rows = [{"id": n, "text": f"{prose(n, 20)} {phrase} end{n} {prose(-n - 1, 20)}"} for n in range(60)]
    for at in range(0, 60, per_batch):
        corpus.ingest(rows[at : at + per_batch])
    for n in range(60):
        report = corpus.check(f"{prose('mine')} {phrase} end{n} {prose('too')}")
        assert (ids(report)[0], report.sources[0].passages[0].text) == (n, f"{phrase} end{n}")


def test_later_holders_are_found_when_the_earliest_are_ruled_out(corpus):
    corpus.index.cap = 2
    rows = [
        {"id": n, "text": f"{prose(n)} {EN}", "url": f"https://www.{'ab'[n == 149]}.example/{n}"} for n in range(150)
    ]
    corpus.ingest(rows)
    assert ids(corpus.check(f"{prose('mine')} {EN}", exclude_sites=["a.example"])) == [149]


def test_the_earliest_holders_survive_the_cap_and_merging(corpus):
    corpus.index.cap = 2
    for n in range(20):
        corpus.ingest([{"id": n, "text": f"{prose(n)} {EN}", "published": f"{2000 + abs(n - 11)}-01-01"}])
    assert corpus.status().segments < 8
    assert ids(corpus.check(f"{prose('mine')} {EN}"))[0] == 11


@pytest.mark.parametrize("short", ["Sold out", "It rises overnight", "Mr. Oak left early", "谢谢大家", "Opening hours"])
def test_a_shorter_text_is_found_where_it_equals_a_stored_unit(corpus, short):
    article = f"Opening hours\n{EN} It rises\novernight. Mr. Oak left early. {prose(1)}。谢谢大家！"
    corpus.ingest([{"id": 1, "text": article}, {"id": 2, "text": "SOLD OUT!"}])
    assert corpus.check(short).score == 1


def test_a_short_sentence_within_a_longer_text_accuses_nobody(corpus):
    corpus.ingest([{"id": 1, "text": f"Thank you very much. {prose(1)}"}])
    assert corpus.check(f"{prose(2)}. Thank you very much.").score == 0


def test_what_one_process_stores_another_finds(url):
    with Corpus.open(url) as reader, Corpus.open(url) as writer:
        assert reader.check(EN).status == "unchecked"
        writer.ingest([{"id": 1, "text": EN}])
        assert reader.check(EN).score == 1
