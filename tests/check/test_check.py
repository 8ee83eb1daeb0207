import pytest

from simlib import SimlibError, compare
from tests.samples import EN, ZH, han, ids, passages, prose


def left_out(report):
    return [(exclusion.kind, report.text[exclusion.start : exclusion.end]) for exclusion in report.excluded]


def test_the_score_counts_each_token_once_and_sources_come_best_first_then_earliest(corpus):
    a, b = prose("a", 30), prose("b", 20)
    dated = [("late", b, "2022-01-01"), ("early", b, "2021-01-01"), ("best", a, "2023-01-01")]
    corpus.ingest({"id": id, "text": text, "published": date} for id, text, date in dated)
    report = corpus.check(f"{a} {prose('own', 50)} {b}")
    assert [(source.id, source.score) for source in report.sources] == [("best", 0.3), ("early", 0.2), ("late", 0.2)]
    assert (report.status, report.score, report.searched, report.order_uncertain) == ("checked", 0.5, 3, False)


def test_the_order_is_uncertain_when_a_later_arrival_claims_an_earlier_date(corpus):
    corpus.ingest([{"id": 1, "text": EN, "published": "2024-01-01"}])
    corpus.ingest([{"id": 2, "text": EN, "published": "2020-01-01"}])
    report = corpus.check(EN)
    assert (ids(report), report.order_uncertain) == ([2, 1], True)


def test_a_document_is_not_its_own_source_but_its_namesake_elsewhere_is(corpus):
    corpus.ingest([{"id": 1, "text": EN}], collection="ours")
    alone = corpus.check({"id": 1, "text": EN}, collection="ours")
    assert (alone.status, alone.score, alone.searched) == ("unchecked", None, 0)
    corpus.ingest([{"id": 1, "text": EN}], collection="theirs")
    report = corpus.check({"id": 1, "text": EN}, collection="ours")
    assert ([source.collection for source in report.sources], report.searched) == (["theirs"], 1)


def test_a_file_is_not_its_own_source_in_any_collection(corpus, tmp_path):
    (draft := tmp_path / "draft.txt").write_text(EN)
    corpus.ingest([draft, prose(1)], collection="archive")
    assert (corpus.check(draft).score, corpus.check(EN).score) == (0, 1)


def test_a_files_name_is_not_taken_for_a_text(corpus, tmp_path):
    (draft := tmp_path / "draft.txt").write_text(EN)
    with pytest.raises(SimlibError, match="pass Path"):
        corpus.check(str(draft))


@pytest.mark.parametrize("text", ["", " ?! \u200b"])
def test_a_text_without_words_never_looks_original(corpus, text):
    corpus.ingest([EN])
    assert [(report.status, report.score) for report in (corpus.check(text), compare(EN, text))] == [
        ("unchecked", None)
    ] * 2


def test_sources_can_be_narrowed_by_date_and_site(corpus):
    sites = {"old": "https://a.example/1", "own": "http://news.b.example/2", "new": "https://notb.example/3"}
    corpus.ingest(
        {"id": id, "text": EN, "url": url, "published": f"202{n}-06-01"} for n, (id, url) in enumerate(sites.items())
    )
    draft = {"id": "d", "text": EN, "url": "https://www.b.example/d"}
    for options, expected in [
        ({"before": "2021-06-01"}, ["old"]),
        ({"exclude_sites": ["B.example"]}, ["old", "new"]),
        ({"exclude_own_site": True}, ["old", "new"]),
    ]:
        report = corpus.check(draft, **options)
        assert (ids(report), report.searched) == (expected, len(expected))
    assert corpus.check(draft, before="1999-01-01").status == "unchecked"


def test_quotations_leave_the_score_and_its_denominator():
    report = compare(f"{prose(1, 20)} “{EN}” {prose(2, 20)}", f"{EN} {prose(2, 20)}", exclude=["quotations"])
    assert (report.score, left_out(report)) == (0.5, [("quotation", EN[:-1])])


def test_a_wholly_excluded_text_is_unchecked():
    report = compare(f"“{EN}”", EN, exclude=["quotations"])
    assert (report.status, report.score, report.reason) == ("unchecked", None, "all of its text is left out")


def test_small_matches_and_chosen_sources_are_left_out_unless_another_source_holds_them(corpus):
    small, mine, both = prose("small", 15), prose("mine", 40), prose("both", 30)
    corpus.ingest([{"id": 1, "text": small}, {"id": 2, "text": f"{mine} {both}"}, {"id": 3, "text": both}])
    report = corpus.check(f"{small} {prose('own', 30)} {mine} {both}", min_words=16, exclude_sources=[2])
    assert (report.score, ids(report), left_out(report)) == (0.5, [3], [("small-match", small), ("source", mine)])


@pytest.mark.parametrize(("heading", "body"), [("References", prose), ("参考文献", han)])
def test_theses_that_share_only_set_wording_score_nothing_once_it_is_left_out(heading, body):
    declaration = f"Declaration\n\n{body('declaration', 50)}."
    entries = "\n".join(f"[{n}] {body(('entry', n), 14)}, {2000 + n}." for n in range(1, 11))
    a, b = (f"{declaration}\n\n{body(seed, 300)}.\n\n{heading}\n{entries}\n" for seed in "ab")
    options = {"exclude": ["references"], "templates": [declaration]}
    assert compare(a, b).score > 0.3
    report = compare(a, b, **options)
    assert (report.score, left_out(report)) == (
        0,
        [("template", declaration[:-1]), ("references", f"{heading}\n{entries}"[:-1])],
    )
    assert compare(a, a, **options).score == 1


def test_a_footer_on_many_pages_is_labelled_boilerplate_and_names_few_sources(corpus):
    corpus.ingest({"id": n, "text": f"{prose(n)} {EN}"} for n in range(500))
    text = f"{prose(499, 40)} {prose('own', 40)} {EN}"
    report = corpus.check(text)
    assert ids(report)[0] == 499
    assert len(report.sources) <= 20
    assert {(passage.text, passage.boilerplate) for passage in passages(report)} == {
        (prose(499, 40), False),
        (EN[:-1], True),
    }
    without = corpus.check(text, exclude=["boilerplate"])
    assert (without.score, ids(without), left_out(without)) == (0.5, [499], [("boilerplate", EN[:-1])])


def test_a_story_that_many_have_reprinted_is_not_boilerplate(corpus):
    corpus.ingest({"id": n, "text": f"paper{n} {prose('wire', 400)} {ZH}"} for n in range(50))
    assert corpus.check(ZH, exclude=["boilerplate"]).score == 1


def test_a_heavily_edited_passage_is_found_without_any_guaranteed_run(corpus):
    corpus.ingest({"id": n, "text": prose(n, 200)} for n in range(30))
    edited = " ".join("other" if at % 6 == 5 else word for at, word in enumerate(prose(7, 119).split()))
    [passage] = passages(corpus.check(f"{prose('own')} {edited}"))
    assert (passage.kind, passage.text, passage.source_text) == ("edited", edited, prose(7, 119))


def test_a_very_long_document_is_searched_to_its_end_and_disturbs_nothing(corpus):
    long = f"{prose('long', 200_000)} {EN}"
    corpus.ingest([{"id": "long", "text": long}, {"id": "short", "text": ZH}])
    [passage] = passages(corpus.check(EN))
    assert (passage.source_start, passage.source_text) == (1_200_000, EN[:-1])
    assert ids(corpus.check(ZH)) == ["short"]
    assert ids(corpus.check(f"{long} {ZH}")) == ["long", "short"]
