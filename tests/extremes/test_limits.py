"""What is past a limit is refused with the limit's name, and the rest is read."""

import gzip
import json
import lzma
import os
import subprocess
import sys
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from simlib.readers.limits import MAX_VALUES
from tests import files
from tests.readers.reading import refusal, saved, split, texts
from tests.samples import EN

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the caps on memory are Linux's")


@pytest.mark.parametrize(
    ("name", "start", "unit", "end"),
    [
        ("a.jsonl", '{"text": "a", "x": [', "0,", '0]}\n{"text": "next"}'),
        ("a.csv", "id,text\n", "a,", "\n2,next"),
    ],
)
def test_a_row_of_too_many_values_is_left_out(tmp_path, name, start, unit, end):
    (document,), (problem,) = split(saved(tmp_path / name, start + unit * MAX_VALUES + end))
    assert document.text == "next"
    assert "limit of 4,000,000" in problem.cause


@pytest.mark.parametrize(
    ("name", "unit", "count", "cause"),
    [
        ("a.csv", ",", 2 << 20, "header is larger than the limit of 1 MB"),
        ("a.html", "<p>", 500_001, "limit of 500,000 tags"),
        ("a.html", "<div>", 3000, "limit of 2,048 levels"),
        ("a.txt", "㌖", 1 << 20, "limit of 16 MB"),
    ],
)
def test_a_file_past_a_limit_names_it(tmp_path, name, unit, count, cause):
    assert cause in refusal(saved(tmp_path / name, unit * count)).cause


def test_a_long_run_of_digits_is_no_date(tmp_path):
    (_,), (problem,) = split(saved(tmp_path / "a.jsonl", json.dumps({"text": EN, "published": "1" * 10**6 + "x"})))
    assert "is not a date" in problem.cause


def test_a_huge_compression_window_is_refused(tmp_path):
    packed = bytearray(lzma.compress(b"text"))
    end = 12 + 4 * packed[12]  # of the block's header, before its checksum
    packed[packed.index(b"\x21\x01", 12) + 2] = 40  # 4 GB
    packed[end : end + 4] = zlib.crc32(packed[12:end]).to_bytes(4, "little")
    for name, content in [("a.txt.xz", bytes(packed)), ("a.txt.zst", b"\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x00text")]:
        assert "window is larger than the limit of 128 MB" in refusal(saved(tmp_path / name, content)).cause


def test_zeros_may_pad_the_members_of_an_xz_file(tmp_path):
    assert texts(saved(tmp_path / "a.txt.xz", (lzma.compress(b"text") + bytes(10_000)) * 2)) == ["texttext"]


def test_a_word_part_of_too_many_elements_is_refused(tmp_path):
    body = "".join(f'<a b="{number**3}"/>' + "<a/>" * 100 for number in range(MAX_VALUES // 100))
    assert "limit of 4,000,000" in refusal(files.docx_of_xml(tmp_path / "a.docx", body)).cause


def test_a_parquet_row_is_refused_before_it_is_unpacked(tmp_path):
    pq.write_table(pa.table({"text": ["a" * (65 << 20)]}), tmp_path / "a.parquet", write_statistics=False)
    assert "limit of 64 MB" in refusal(tmp_path / "a.parquet").cause


@on_linux
def test_a_pdf_that_unpacks_without_end_is_refused_and_the_next_is_read(tmp_path):
    assert "limit of 768 MB" in refusal(files.pdf_of_spaces(tmp_path / "a.pdf", megabytes=900)).cause
    assert texts(files.pdf(tmp_path / "b.pdf", [EN])) == [EN]


@on_linux
def test_a_long_document_is_compared_under_a_cap_of_two_gigabytes(tmp_path):
    saved(tmp_path / "sources/a.txt", f"{EN}\n" * 130_000)
    saved(tmp_path / "sources/b.txt.gz", gzip.compress(b"a" * 2**20) * 2000)
    command = f'ulimit -v {2 << 20}; exec "$0" -m simlib compare sources/a.txt sources --json'
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(["sh", "-c", command, sys.executable], cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["score"]) == (3, 1)
    assert b"limit of 64 MB" in done.stderr
