"""Whatever is done to a file, reading it gives documents and problems, and never an exception."""

import gzip
import io
import json
import lzma
import random
import zipfile
from contextlib import suppress
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from simlib import extract_records
from simlib.dates import find_date, parse_match
from simlib.document import Document
from simlib.extract.records.dates import DateContext, match_date, parse_exact_date, to_iso
from simlib.readers.dates import parse_date
from tests import files
from tests.extremes.mutating import SEEDS, mutated
from tests.readers.reading import items, saved
from tests.samples import EN, ZH

ROWS = [{"id": "a", "text": EN, "published": "2021-03-04"}, {"id": "b", "text": ZH, "published": "4 March 2021"}] * 3
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS).encode()
CSV = "id;text;published\r\n" + "".join('{id};"{text}";{published}\r\n'.format(**row) for row in ROWS)
POST = '<li class="comment"><a class="author" href="/u/{0}">Ann {0}</a><time>{0} days ago</time><p>{1}</p>{0}/5</li>'
PAGE = (
    '<html lang="en"><head><title>Bread | News</title><link rel="canonical" href="https://example.org/a">'
    '<script type="application/ld+json">{"@type": "Article", "author": [{"name": "Bo"}], "datePublished": "2021-03-04"}'
    f"</script></head><body><article><h1>Bread</h1><p>By Bo, March 4, 2021 5:06 pm EST</p><p>{EN}</p><p>{ZH}</p>"
    f"</article><ol>{''.join(POST.format(number, EN[number:]) for number in range(1, 5))}</ol></body></html>"
)
BYTES = [*(bytes([byte]) for byte in b'\0\1\x7f\x80\xe4\xff\r\n"\\,;\t[{}<>&9'), b"\xef\xbb\xbf", b"\\ud800", b"1e999"]
MARKUP = ["<", ">", '"', "<div>", "</div>", "<li>", "</li>", "<table><td>", "<!--", "&#0;", "[", "null", "²", "9", "İ"]
WORD_MARKUP = ["<w:p/>", "<w:tab/>", '<w:fldChar w:fldCharType="end"/>', "<w:t/>", "<a/>", "&amp;", "<"]
DATES = [
    *("2021-03-04T05:06:07+08:00", "Thu, 4 Mar 2021 05:06:07 GMT", "2021年3月4日 星期四 下午5时06分", "1614834367000"),
    *("25/12/24 5:06 pm", "September 4th, 2021 at 5:06 EST", "3 days ago", "昨天 05:06", "vor 2 Stunden", "4 août '21"),
]
DATE_PIECES = [*"0129-/.:+ TZ年月²٣İſ\0", "99", "pm", "e9", "nan", "UTC"]


def sample(suffix, path):
    if suffix == "docx":
        return files.docx_with_notes(path).read_bytes()
    if suffix == "pdf":
        return files.pdf_with_ligatures(path).read_bytes()
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(ROWS), path, row_group_size=4)
        return path.read_bytes()
    packed = {"jsonl.gz": gzip.compress(JSONL, mtime=0), "jsonl.xz": lzma.compress(JSONL, preset=0)}
    texts = {"csv": CSV.encode("gbk"), "tsv": CSV.replace(";", "\t").encode("utf-16"), "txt": (ZH + EN).encode()}
    return {"jsonl": JSONL, "jsonl.zst": zstandard.compress(JSONL), **packed, **texts}[suffix]


def flipped(content, chance):
    """With its length kept, so that a format's offsets still lead to the damage."""
    changed = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        changed[chance.randrange(len(changed))] = chance.randrange(256)
    return bytes(changed)


def assert_readable(path):
    for item in items(path):
        assert isinstance(item.text.encode(), bytes) if isinstance(item, Document) else item.cause


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "suffix", ["txt", "csv", "tsv", "jsonl", "jsonl.gz", "jsonl.xz", "jsonl.zst", "docx", "pdf", "parquet"]
)
def test_a_damaged_file_is_read_or_reported(tmp_path, suffix, seed):
    path, chance = tmp_path / f"a.{suffix}", random.Random(seed)
    content = sample(suffix, path)
    for _ in range(20):
        assert_readable(saved(path, mutated(content, chance, BYTES)))
        assert_readable(saved(path, flipped(content, chance)))


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_word_markup_is_read_or_reported(tmp_path, seed):
    path, chance = tmp_path / "a.docx", random.Random(seed)
    for build in [files.docx_with_tables, files.docx_with_text_box, files.docx_with_tracked_changes] * 10:
        with zipfile.ZipFile(io.BytesIO(build(path).read_bytes())) as sound, zipfile.ZipFile(path, "w") as damaged:
            tags = sound.read("word/document.xml").decode().replace("><", ">\0<").split("\0")
            damaged.writestr("word/document.xml", "".join(mutated(tags, chance, [[each] for each in WORD_MARKUP])))
        assert_readable(path)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_markup_gives_an_article_and_records(tmp_path, seed):
    chance = random.Random(seed)
    assert len(extract_records(PAGE)) == 4
    for _ in range(40):
        page = mutated(PAGE, chance, MARKUP)
        assert_readable(saved(tmp_path / "a.html", page))
        assert all(isinstance(record.text, str) for record in extract_records(page))


@pytest.mark.parametrize("seed", SEEDS)
def test_anything_like_a_date_is_read_as_one_or_refused(seed):
    chance, reading = random.Random(seed), DateContext(datetime(2024, 2, 29, tzinfo=UTC))
    for _ in range(500):
        text = mutated(chance.choice(DATES), chance, DATE_PIECES)
        found = [parse_exact_date(text, reading), (written := match_date(text)) and to_iso(written, reading)]
        with suppress(ValueError):
            found.append(parse_date(text, chance.choice([None, "dmy", "mdy"])))
        if (match := find_date(text)) and (moment := parse_match(match)):
            found.append(moment.isoformat())
        assert all(datetime.fromisoformat(each) for each in found if each)
