import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.readers.reading import documents, refusal, saved, split
from tests.samples import EN, ZH


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows.parquet"


def test_rows_of_every_group_keep_their_ids_cells_and_positions(path):
    rows = [{"id": 2**53 + n, "Text": f"{ZH}{n}", "tags": ["a"]} for n in range(700)]
    pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=300)
    expected = [(row["id"], row["Text"], row, line) for line, row in enumerate(rows, 1)]
    assert [(d.id, d.text, d.row, d.line) for d in documents(path)] == expected


def test_nanosecond_timestamps_become_utc(path):
    published = pa.array([1614834367123456789], pa.timestamp("ns", "Asia/Shanghai"))
    pq.write_table(pa.table({"text": [EN], "published": published}), path)
    assert documents(path)[0].published == "2021-03-04T05:06:07+00:00"


def test_a_null_or_undecodable_text_costs_only_its_row(path):
    pq.write_table(pa.table({"id": [1, 2, 3], "text": [None, b"\xff", ZH.encode()]}), path)
    found, problems = split(path)
    assert [document.text for document in found] == [ZH]
    assert [(problem.id, problem.line) for problem in problems] == [(1, 1), (2, 2)]


def test_a_table_with_no_text_column_is_one_problem(path):
    pq.write_table(pa.table({"body": [EN, ZH]}), path)
    assert "--text-column" in refusal(path).cause


def test_a_file_cut_short_is_named(path):
    pq.write_table(pa.table({"text": [EN]}), path)
    assert "Parquet" in refusal(saved(path, path.read_bytes()[:-20])).cause
