import gzip
import lzma
import random
import tracemalloc

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib.readers.limits import MAX_BYTES
from simlib.readers.paths import read
from simlib.readers.streams import split_lines
from tests.readers.reading import refusal, saved, split, texts

COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "zst": zstandard.compress}
TEXTS = [random.Random(n).randbytes(100).hex() for n in range(2000)]
ROWS = "".join(f'{{"text": "{text}"}}\n' for text in TEXTS).encode()


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("a\r\n", max_size=5).map(str.encode)))
def test_lines_do_not_depend_on_where_blocks_end(blocks):
    assert list(split_lines(blocks)) == b"".join(blocks).splitlines(keepends=True)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_every_member_of_a_compressed_file_is_read(tmp_path, suffix):
    assert texts(saved(tmp_path / f"a.jsonl.{suffix}".upper(), COMPRESSORS[suffix](ROWS) * 2)) == TEXTS * 2


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_file_cut_short_is_reported_after_the_rows_that_could_be_read(tmp_path, suffix):
    found, (problem,) = split(saved(tmp_path / f"a.jsonl.{suffix}", COMPRESSORS[suffix](ROWS)[:-5000]))
    assert len(found) > 1500
    assert [document.text for document in found] == TEXTS[: len(found)]
    assert ("cut short" in problem.cause, problem.line) == (True, len(found) + 1)


def test_a_skippable_zstd_frame_is_passed_over(tmp_path):
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size"
    assert texts(saved(tmp_path / "a.jsonl.zst", (skippable + zstandard.compress(ROWS)) * 2)) == TEXTS * 2


def test_a_giant_row_is_skipped_without_being_held(tmp_path):
    megabyte = gzip.compress(b"a" * 2**20)
    path = saved(tmp_path / "a.jsonl.gz", megabyte * 200 + gzip.compress(b'\n{"text": "next"}'))
    tracemalloc.start()
    (document,), (problem,) = split(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (document.text, document.line, problem.line) == ("next", 2, 1)
    assert "64 MB" in problem.cause
    assert peak < 1.2 * MAX_BYTES


def test_a_compression_bomb_is_refused(tmp_path):
    bomb = zstandard.compress(b"a" * 2**24) * 10_000
    assert "times its size" in refusal(saved(tmp_path / "a.jsonl.zst", bomb)).cause
    assert "64 MB" in refusal(saved(tmp_path / "a.txt.zst", bomb)).cause


def test_memory_does_not_grow_with_the_file(tmp_path):
    path = saved(tmp_path / "a.jsonl", ROWS * 25)
    tracemalloc.start()
    count = sum(1 for _ in read([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 50_000
    assert peak < path.stat().st_size / 3
