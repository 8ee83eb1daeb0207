"""Inputs on which tools of this kind go wrong, from the file to the report."""

import csv
import json

import pytest

from tests import files
from tests.samples import EN, TRADITIONAL, ZH, prose


@pytest.fixture
def checked(simlib, saved, url, monkeypatch):
    """The report on a file, against a corpus of the two samples."""
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)
    simlib("ingest", saved("corpus.jsonl", [{"id": "en", "text": EN}, {"id": "zh", "text": ZH}]))

    def check(path, status=0):
        outcome = simlib("check", path, "--json")
        assert outcome.status == status
        [report] = outcome.rows
        for passage in passages(report):
            assert report["text"][passage["start"] : passage["end"]] == passage["text"]
        return report

    return check


def passages(report):
    return [passage for source in report["sources"] for passage in source["passages"]]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(TRADITIONAL, id="6 traditional script"),
        pytest.param(ZH.replace("2021", "２０２１").replace("，", ","), id="7 full-width forms"),
        pytest.param("\n".join(ZH[at : at + 10] for at in range(0, len(ZH), 10)), id="8 wrapped lines"),
        pytest.param(EN.replace("fl", "ﬂ").replace("fi", "ﬁ"), id="17 ligatures"),
        pytest.param(EN.replace("because", "be-\ncause").replace("morning", "morn-\ning"), id="18 broken words"),
    ],
)
def test_another_way_to_write_a_text_scores_1_and_is_shown_as_written(checked, saved, text):
    report = checked(saved("draft.txt", text))
    assert (report["score"], report["flags"], report["copied_whole"]["article"]) == (1, [], True)
    assert [(passage["kind"], passage["text"]) for passage in passages(report)] == [("verbatim", text[:-1])]


@pytest.mark.parametrize(
    "build",
    [
        pytest.param(files.pdf_with_wrapped_chinese, id="8 wrapped lines"),
        pytest.param(files.docx_with_tracked_changes, id="13 tracked changes"),
        pytest.param(files.pdf_with_ligatures, id="17 ligatures"),
        pytest.param(files.pdf_with_broken_words, id="18 broken words"),
    ],
)
def test_a_files_format_does_not_lower_the_score(checked, tmp_path, build):
    report = checked(build(tmp_path / f"draft.{build.__name__.partition('_')[0]}"))
    assert (report["score"], len(passages(report))) == (1, 1)


@pytest.mark.parametrize(
    ("build", "found"),
    [
        pytest.param(files.docx_with_tables, [EN, ZH], id="14 tables"),
        pytest.param(files.docx_with_text_box, [EN], id="15 text boxes"),
        pytest.param(files.docx_with_notes, [EN, ZH], id="16 notes"),
    ],
)
def test_every_part_of_a_word_file_is_found_once(checked, tmp_path, build, found):
    report = checked(build(tmp_path / "draft.docx"))
    assert sorted(passage["text"] for passage in passages(report)) == [text[:-1] for text in found]


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "{}"), ("a.html", '<html><meta charset="gb2312"><body><p>{}</p></body></html>')]
)
def test_gbk_scores_1_against_its_utf8_twin(simlib, saved, name, form):
    text = ZH + "这本书由喆堃书屋捐赠。"
    [report] = simlib("compare", saved(name, form.format(text), "gbk"), saved("b.txt", text), "--json").rows
    assert (report["text"], report["score"]) == (text, 1)


@pytest.mark.parametrize(
    ("text", "kind", "characters"),
    [
        (" ".join(w[:3] + "\u200b" + w[3:] if len(w) > 5 else w for w in EN.split()), "hidden-characters", "\u200b"),
        (EN.translate(str.maketrans("aeo", "аео")), "look-alike-letters", "аео"),
    ],
)
def test_disguises_are_seen_through_and_flagged_at_their_places(checked, saved, text, kind, characters):
    report = checked(saved("draft.txt", text))
    assert (report["score"], {flag["kind"] for flag in report["flags"]}) == (1, {kind})
    flagged = [at for flag in report["flags"] for at in range(flag["start"], flag["end"])]
    assert flagged == [at for at, character in enumerate(text) if character in characters]


def test_offsets_count_code_points(checked, saved, simlib):
    draft = saved("draft.txt", f"🎉🎉 𠮷 Notes. {EN}")
    assert [passage["start"] for passage in passages(checked(draft))] == [12]
    assert f"Notes. [[1: {EN[:-1]}]]." in simlib("check", draft).out


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (files.scanned_pdf, "no text layer"),
        (files.pdf_with_unreadable_fonts, "font"),
        (files.pdf_of_glyph_numbers, "font"),
    ],
)
def test_a_pdf_without_readable_text_is_unchecked(checked, tmp_path, build, reason):
    report = checked(build(tmp_path / "draft.pdf"), status=3)
    assert (report["id"], report["status"], report["score"]) == (str(tmp_path / "draft.pdf"), "unchecked", None)
    assert reason in report["reason"]


def test_two_scans_are_not_copies_of_each_other(simlib, tmp_path):
    scans = files.scanned_pdf(tmp_path / "a.pdf"), files.scanned_pdf(tmp_path / "b.pdf", "Other words")
    outcome = simlib("compare", *scans, "--json")
    assert (outcome.status, outcome.rows[0]["score"]) == (3, None)


def test_a_partly_scanned_pdf_is_partial_and_says_which_pages_were_missed(checked, tmp_path):
    report = checked(files.partly_scanned_pdf(tmp_path / "draft.pdf"), status=3)
    assert (report["status"], "page" in report["reason"], report["score"] is None) == ("partial", True, False)


def test_nul_is_stored_and_shifts_no_highlight(checked, simlib, saved):
    texts = [prose(1), f"{prose(2, 5)}\0{prose(3)}", prose(4)]
    assert simlib("ingest", saved("rows.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)])).status == 0
    assert [checked(saved("draft.txt", prose(seed)))["sources"][0]["id"] for seed in (1, 3, 4)] == [0, 1, 2]
    [passage] = passages(checked(saved("draft.txt", prose(3))))
    assert texts[1][passage["source_start"] : passage["source_end"]] == prose(3)


def test_a_repeated_id_is_told_with_file_and_line_and_both_texts_stay(simlib, saved):
    outcome = simlib("ingest", saved("rows.jsonl", [{"id": "p7", "text": EN}, {"id": "p7", "text": ZH}]))
    assert "rows.jsonl, line 2: id 'p7'" in outcome.err
    assert [row["text"] for row in simlib("export").rows] == [EN, ZH]


def test_ids_come_out_as_they_went_in(simlib, saved):
    numbers = [0, 9007199254740992, 9007199254740993]
    simlib("ingest", saved("a.jsonl", [{"id": n, "text": prose(n)} for n in numbers]))
    simlib("ingest", saved("b.csv", f"id,text\n007,{prose('x')}\n7,{prose('y')}\n"))
    assert json.dumps([row["id"] for row in simlib("export").rows]) == json.dumps([*numbers, "007", "7"])


def test_long_cells_are_read_in_full_and_an_unreadable_file_is_no_success(simlib, saved, tmp_path):
    texts = [EN, f'"{prose(1, 33_333)}"\n', ZH]
    with (tmp_path / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["text"], *([text] for text in texts)])
    assert simlib("ingest", "rows.csv").status == 0
    assert [row["text"] for row in simlib("export").rows] == texts
    outcome = simlib("ingest", saved("other.csv", "name,body\na,b\n"))
    assert (outcome.status, "--text-column" in outcome.err) == (3, True)
