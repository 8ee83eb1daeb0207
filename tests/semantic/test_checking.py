import pytest

import simlib as library
from simlib import Corpus
from simlib.errors import SimlibError
from simlib.semantic import search
from tests.samples import ids, passages
from tests.semantic.texts import BRIEF, FRENCH, OTHER, REWORDED, SAME_EVENT, STORY, TRANSLATION

pytestmark = pytest.mark.usefixtures("model")


def use(report):
    return next(((m.status, m.covered) for m in report.methods if m.name == "embeddings"), None)


def test_a_check_embeds_what_waits_and_finds_a_translation_with_exact_offsets(stocked):
    draft = f"😀 今天天气很好，我们一家人去公园里散步放风筝。{TRANSLATION}"
    report = stocked.check(draft)
    assert (report.status, use(report), ids(report)) == ("checked", ("used", 2), ["story"])
    [passage] = report.sources[0].passages
    assert (passage.kind, draft[passage.start : passage.end]) == ("translated", TRANSLATION[:-1])
    assert STORY[passage.source_start : passage.source_end] == STORY[:-1]
    without = stocked.check(draft, semantic=False)
    assert (without.status, without.score, use(without)) == ("checked", 0, None)


@pytest.mark.parametrize(
    ("draft", "source", "kind"),
    [(TRANSLATION, STORY, "translated"), (FRENCH, STORY, "translated"), (REWORDED, BRIEF, "paraphrased")],
)
def test_what_words_miss_is_found_and_its_kind_goes_by_the_two_languages(draft, source, kind):
    assert library.compare(draft, source).score == 0
    assert library.compare(draft, source, semantic=True).shares.get(kind, 0) > 0.7


def test_another_report_of_the_event_is_no_translation_though_one_sentence_agrees():
    assert library.compare(SAME_EVENT, STORY, semantic=True).score == 0


def test_disguises_do_not_hide_a_translation():
    disguised = "\u200b".join(STORY.translate(str.maketrans("aeoH", "аеоН")))
    assert library.compare(disguised, TRANSLATION, semantic=True).score > 0.9


def test_passages_by_words_stay_and_are_not_overlapped():
    draft = f"{TRANSLATION}\n\n{OTHER}"
    found = library.compare(draft, f"{STORY} {OTHER}", semantic=True).sources[0].passages
    assert [passage.kind for passage in found] == ["translated", "verbatim"] and found[0].end <= found[1].start


def test_sources_are_ruled_out_and_text_is_left_out_as_for_any_match(stocked):
    assert ids(stocked.check({"id": "story", "text": TRANSLATION})) == []
    assert ids(stocked.check(TRANSLATION, before="2021-01-01")) == []
    assert ids(stocked.check(TRANSLATION, exclude_sites=["town.example"])) == []
    ignoring = stocked.check(f"{TRANSLATION}{SAME_EVENT}", exclude_sources=["story"])
    assert (ignoring.score, [each.kind for each in ignoring.excluded]) == (0, ["source"])
    assert passages(stocked.check(f"他在会上是这样说的：“{TRANSLATION}”", exclude=["quotations"])) == []


def test_sources_that_are_ruled_out_do_not_crowd_out_the_others(stocked):
    stocked.ingest({"id": n, "text": TRANSLATION, "url": f"https://{n}.mirror.example/"} for n in range(150))
    assert ids(stocked.check(TRANSLATION, exclude_sites=["mirror.example"])) == ["story"]


def test_a_long_backlog_makes_the_report_partial_until_the_daily_job_has_run(stocked, monkeypatch):
    monkeypatch.setattr(search, "MAX_CATCH_UP", 1)
    report = stocked.check(TRANSLATION)
    assert (report.status, use(report)) == ("partial", ("partial", 0)) and "2 stored documents" in report.reason
    assert stocked.run().stages["embed"]["documents"] == 2
    assert (stocked.check(TRANSLATION).status, ids(stocked.check(TRANSLATION))) == ("checked", ["story"])


def test_texts_without_sentences_fail_nothing():
    with Corpus.open("sqlite:///:memory:") as corpus:
        corpus.ingest([{"id": n, "text": text} for n, text in enumerate(["one", "x" * 9000, "字" * 500, STORY])])
        assert corpus.enable_semantic() == 4
        reports = list(corpus.check_all([{"id": f"d{n}", "text": t} for n, t in enumerate(["?", "two", TRANSLATION])]))
    assert [report.score for report in reports] == [None, 0, 1]


def test_asking_for_embeddings_that_the_corpus_lacks_says_how_to_get_them(corpus):
    with pytest.raises(SimlibError, match="simlib semantic enable"):
        corpus.check(STORY, semantic=True)


def test_compare_follows_the_users_corpus_and_makes_none(url, monkeypatch, tmp_path):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    assert use(library.compare(TRANSLATION, STORY)) is None and not list(tmp_path.iterdir())
    with Corpus.open() as corpus:
        corpus.enable_semantic()
    assert library.compare(TRANSLATION, STORY).score == 1
    assert library.compare(TRANSLATION, STORY, semantic=False).score == 0
