import pytest

from tests.readers.reading import documents, refusal, saved, split, texts
from tests.samples import EN, ZH

PLAIN = f'id,text\n007,"{EN}"\n7,{ZH}\n'
SEMICOLONS = f"id;text\n007;{EN}\n7;{ZH}\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows.csv"


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,\n", ",,\n")),
        *(SEMICOLONS.replace(";", delimiter) for delimiter in (";", "\t", "|")),
        "sep=;\n" + SEMICOLONS,
        "Essays, spring term\nExported by,me\n\n" + PLAIN,
        "Text\n" + PLAIN,
        f'ID, Text\n007, "{EN}"\n7, {ZH}',
    ],
    ids=lambda content: ascii(content[:16]),
)
def test_a_table_reads_the_same_however_it_was_saved(path, content):
    assert [(d.id, d.text) for d in documents(saved(path, content))] == [("007", EN), ("7", ZH)]


def test_a_cell_is_kept_exactly_and_a_row_knows_its_first_line(path):
    long = "word " * 40_000
    found = documents(saved(path, f'Text,Note\n" a\r\n""b""\0",x\n"{long}",y\n,z\n'))
    assert [(d.text, d.line) for d in found] == [(' a\r\n"b"\0', 2), (long, 4), ("", 5)]
    assert found[2].row == {"Text": "", "Note": "z"}


def test_a_table_of_one_column_is_read(path):
    assert texts(saved(path, 'Essays\ntext\na; b\n\n""\ntext\n')) == ["a; b", "", "text"]


def test_a_row_with_too_many_cells_is_reported(path):
    found, (problem,) = split(saved(path, "id,text\n1,a, b\n2,c\n"))
    assert [d.id for d in found] == ["2"]
    assert (problem.line, problem.id, problem.raw, problem.lost) == (2, "1", b"1,a, b", True)


def test_a_short_row_is_reported_and_read_if_it_has_its_text(path):
    found, problems = split(saved(path, "id,text,label\n1,a\n2\n"))
    assert [d.text for d in found] == ["a"]
    assert [(problem.line, problem.lost) for problem in problems] == [(2, False), (3, True)]


@pytest.mark.parametrize("last", ["c", '"c"'])
def test_an_unclosed_quote_does_not_swallow_later_rows(path, last):
    found, (problem,) = split(saved(path, f'id,text\n1,"a\n2,b\n3,{last}\n'))
    assert [(d.text, d.line) for d in found] == [("b", 3), ("c", 4)]
    assert (problem.line, problem.id) == (2, "1")


def test_stray_quotes_in_a_tsv_file_are_text(tmp_path):
    cells = ['"Yes," he said', '"open', 'shut"']
    assert texts(saved(tmp_path / "a.tsv", "id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells))) == cells


def test_a_cell_that_says_text_is_not_taken_for_the_header(path):
    assert "'key', 'body', 'kind'" in refusal(saved(path, "key,body,kind\n1,a,text\n2,b,text\n")).cause


def test_a_named_column_that_is_absent_stops_the_file(path):
    assert "--id-column" in refusal(saved(path, PLAIN), id_column="key").cause


def test_two_text_columns_are_not_chosen_between(path):
    assert "several columns" in refusal(saved(path, "text,text\na,b\n")).cause
