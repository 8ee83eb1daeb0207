import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib import Corpus, SimlibError
from simlib.daily.run import STAGES
from simlib.matches.match_index import MatchIndex
from simlib.progress import no_progress
from tests.samples import EN, TRADITIONAL, ZH, prose

A, B = prose("a"), prose("b")


def row(id, text, year=None):
    return {"id": id, "text": text, "published": year and f"{year}-01-01"}


def pairs(corpus, *rows):
    corpus.ingest(rows, collection="all")
    assert not corpus.run().errors
    return sorted((match.copy.id, match.source.id) for match in corpus.matches())


def test_each_passage_is_credited_to_whoever_had_it_first(corpus):
    rows = [row("a", A, 2001), row("b", f"{A} {B}", 2002), row("c", f"🎉 {B}\n\n{A}", 2003), row("own", EN, 2000)]
    assert pairs(corpus, *rows) == [("b", "a"), ("c", "a"), ("c", "b")]
    by_source = {match.source.id: match for match in corpus.matches() if match.copy.id == "c"}
    assert [(p.text, p.source_text, p.start) for p in by_source["b"].passages] == [(B, B, 2)]
    assert (by_source["a"].score, by_source["a"].words, by_source["a"].order_uncertain) == (0.5, 60, False)
    report = corpus.report(by_source["a"].copy.number)
    assert (report.id, report.score, [source.text for source in report.sources]) == ("c", 1, [A, f"{A} {B}"])


def test_an_earlier_text_revises_the_matches_and_its_deletion_restores_them(corpus):
    copies = [row(f"copy{n:02}", f"{ZH} {n}", 2010 + n) for n in range(30)]
    before = pairs(corpus, *copies)
    assert before == [(copy["id"], "copy00") for copy in copies[1:]]
    assert pairs(corpus, row("old", TRADITIONAL, 1990)) == [(copy["id"], "old") for copy in copies]
    assert all(match.order_uncertain for match in corpus.matches())
    corpus.delete("old")
    assert not list(corpus.matches())
    assert pairs(corpus) == before


def test_a_bare_day_does_not_prove_that_it_came_before_a_time_of_that_day(corpus):
    pairs(
        corpus, row("day", A, 2001), {"id": "time", "text": A, "published": "2001-01-01T09:00"}, row("later", A, 2002)
    )
    assert {match.copy.id: match.order_uncertain for match in corpus.matches()} == {"time": True, "later": False}


def test_a_corrected_date_turns_a_match_around(corpus):
    assert pairs(corpus, row("a", A, 2001), row("b", A, 2002)) == [("b", "a")]
    corpus.ingest([row("a", A, 2003)], collection="all", replace=True)
    assert pairs(corpus) == [("a", "b")]


def test_a_match_keeps_the_versions_it_cites_and_an_update_accuses_nobody(corpus):
    pairs(corpus, row("original", A))
    pairs(corpus, row("thief", A))
    assert pairs(corpus, row("original", f"{A} {B}"), row("thief", EN)) == [("thief", "original")]
    [match] = corpus.matches()
    assert (match.copy.version, match.source.version, match.passages[0].text) == (1, 1, A)


def test_a_nameless_text_is_no_copy_of_itself(corpus):
    corpus.ingest([A, B])
    assert (corpus.unmatched(), corpus.report(1).status) == (2, "unchecked")
    assert (corpus.run().matches_today, corpus.unmatched(), corpus.report(1).score) == (0, 0, 0)
    with pytest.raises(SimlibError, match="no stored document has the number"):
        corpus.report(10**30)


def test_a_file_or_page_is_no_copy_of_itself_in_another_collection_nor_a_record_of_its_page(corpus, tmp_path):
    (tmp_path / "a.txt").write_text(A)
    thread = {"id": "http://example.org/t", "url": "http://example.org/t", "text": f"{B}\n\n{EN}"}
    for collection in ("one", "two"):
        corpus.ingest([tmp_path / "a.txt", thread], collection=collection)
    assert pairs(corpus, {"id": "example.org#p1000", "url": "http://example.org/t#p1000", "text": B}) == []


def test_a_short_review_can_be_a_copy_but_a_greeting_cannot(corpus):
    review, greeting = prose("review", 8), "Thanks, very helpful!"
    assert pairs(corpus, *(row(n, text) for n, text in enumerate([review, review, greeting, greeting]))) == [(1, 0)]


def test_a_footer_is_no_match_but_a_much_reprinted_article_is(corpus):
    assert pairs(corpus, *(row(n, f"{prose(n)}\n\n{EN}", 2000 + n) for n in range(12))) == []
    reprints = [row(100 + n, f"{prose(100 + n, 15)}\n\n{A}", 2000 + n) for n in range(12)]
    assert pairs(corpus, *reprints) == [(100 + n, 100) for n in range(1, 12)]


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_matches_do_not_depend_on_the_order_or_the_days_of_arrival(seed):
    chance = random.Random(seed)
    texts = ["\n\n".join(prose(part, 30) for part in chance.sample(range(9), 2)) for _ in range(7)]
    rows = [row(n, text, 2000 + n) for n, text in enumerate(texts)]
    with Corpus.open("sqlite:///:memory:") as at_once, Corpus.open("sqlite:///:memory:") as by_day:
        for each in chance.sample(rows, len(rows)):
            found = pairs(by_day, each)
        assert found == pairs(at_once, *rows)


def test_an_earlier_text_that_arrives_during_a_search_is_not_missed(url, corpus, monkeypatch):
    corpus.ingest([row("late", A, 2020)])
    index, search = MatchIndex(corpus.index), MatchIndex._outcomes

    def overtaken(batch):
        outcomes = search(index, batch)
        monkeypatch.undo()
        with Corpus.open(url) as other:
            other.ingest([row("early", A, 2010)])
            MatchIndex(other.index).catch_up(no_progress, range(2, 3))
        return outcomes

    monkeypatch.setattr(index, "_outcomes", overtaken)
    index.catch_up(no_progress, range(2))
    assert [(match.copy.id, match.source.id) for match in corpus.matches()] == [("late", "early")]


def test_batches_in_any_order_give_the_matches_of_one_run(corpus, monkeypatch):
    monkeypatch.setattr("simlib.daily.stages.MATCHED_PER_BATCH", 2)
    pairs(corpus, row("first seen", A, 2020))
    corpus.ingest([row(n, A, 2010 - n) for n in range(5)], collection="all")
    [stage] = [stage for stage in STAGES if stage.name == "match"]
    first, *others = stage.plan(corpus)
    for batch in (first, *others, first):
        stage.work(corpus, batch)
    assert (len(others), corpus.unmatched(), [m.source.id for m in corpus.matches()]) == (2, 0, [4] * 5)


def test_one_bad_document_is_set_aside_until_it_is_retried(corpus, monkeypatch):
    search = MatchIndex._outcomes

    def failing(index, batch):
        if any(stored.id == "bad" for stored, _ in batch):
            raise MemoryError("too much")
        return search(index, batch)

    with monkeypatch.context() as patched:
        patched.setattr(MatchIndex, "_outcomes", failing)
        assert pairs(corpus, row("a", A), row("bad", A), row("c", A)) == [("c", "a")]
    assert [(each.stage, each.name, each.reason) for each in corpus.set_aside()] == [
        ("matches", "bad (all)", "MemoryError('too much')")
    ]
    assert (corpus.run(retry=True).set_aside, len(list(corpus.matches()))) == (0, 2)


def test_a_passage_that_becomes_common_revises_its_holders_and_not_all_who_share_their_footer(corpus):
    notices = [row(n, f"{prose(n, 200)}\n\n{A if n < 7 else ''}\n\n{EN}", 2000) for n in range(40)]
    assert pairs(corpus, *notices) == [(n, 0) for n in range(1, 7)]
    corpus.ingest([row(40, f"{prose(40, 200)}\n\n{A}\n\n{EN}", 2020)], collection="all")
    assert corpus.run().stages["match"]["documents"] == 1 + 7
    assert pairs(corpus) == []


def test_an_original_that_arrives_after_many_reprints_is_credited_with_them_all(corpus):
    pairs(corpus, *(row(n, f"{prose(n, 15)}\n\n{A}", 1960 + n) for n in range(1, 60)))
    assert pairs(corpus, row(0, A, 1950)) == [(n, 0) for n in range(1, 60)]
