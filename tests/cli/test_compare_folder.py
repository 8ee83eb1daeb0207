import lxml.html
import pytest

from tests.samples import prose


@pytest.fixture
def essays(saved):
    saved("essays/ann.txt", f"{prose(1)} {prose(2)}")
    saved("essays/bo.txt", f"{prose(2)} {prose(3)}")
    return saved("essays/cy.txt", prose(4)).parent


def test_a_folder_gives_its_pairs_and_leaves_nothing_behind(simlib, essays, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMLIB_HOME", str(tmp_path / "untouched"))
    before = set(tmp_path.rglob("*"))
    outcome = simlib("compare", "essays")
    assert outcome.status == 0
    assert outcome.out.splitlines()[1].split() == ["1", "50%", "ann.txt", "50%", "bo.txt", "60", "50%", "verbatim"]
    assert "can't tell who copied whom" in outcome.out
    assert set(tmp_path.rglob("*")) == before


def test_json_has_an_object_for_each_pair_and_a_limit_sets_the_status(simlib, essays):
    outcome = simlib("compare", "essays", "--json", "--fail-above", "40%")
    [pair] = outcome.rows
    assert (outcome.status, pair["a"]["id"], pair["b"]["collection"]) == (1, str(essays / "ann.txt"), "files")
    assert simlib("compare", "essays", "--fail-above", "50%").status == 0


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_what_cannot_be_read_or_has_no_words_is_named(simlib, essays, saved, flags):
    saved("essays/broken.pdf", "%PDF-1.4 and no more")
    saved("essays/dots.txt", "...")
    outcome = simlib("compare", "essays", *flags)
    assert outcome.status == 3
    assert all(f"{name}  Not checked" in outcome.out + outcome.err for name in ("broken.pdf", "dots.txt"))


def test_one_document_or_none_is_never_called_original(simlib, saved, tmp_path):
    saved("one/ann.txt", prose(1))
    (tmp_path / "none").mkdir()
    one, none = simlib("compare", "one"), simlib("compare", "none")
    assert (one.status, none.status) == (3, 3)
    assert "no other submission" in one.out
    assert "no document" in none.err


def test_the_template_and_the_last_report_in_the_folder_are_no_submissions(simlib, essays, saved):
    saved("essays/question.txt", prose("question"))
    for _ in range(2):
        outcome = simlib("compare", "essays", "--template", "essays/question.txt", "--html", "essays/report.html")
        assert outcome.status == 0
        assert "3 submissions: 2 with shared text, in 1 pair." in outcome.out


def test_each_pair_opens_side_by_side_and_names_stay_text(simlib, saved, tmp_path):
    name = "<img src=x>\x1b[2J"
    saved("rows.jsonl", [{"id": name, "text": f"{prose(1)} {prose(2)}"}, {"id": "bo", "text": prose(2)}])
    assert "\x1b" not in simlib("compare", "rows.jsonl", "--html", "out.html").out
    page = lxml.html.parse(tmp_path / "out.html").getroot()
    assert page.xpath("//details//mark/text()") == [prose(2)] * 2
    assert "<img src=x>" in page.find(".//summary").text_content()
    assert not page.xpath("//img")


def test_a_flag_may_stand_between_two_documents(simlib, essays):
    assert simlib("compare", "essays/ann.txt", "--json", "essays/bo.txt").rows[0]["score"] == 0.5
