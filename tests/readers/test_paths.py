import gzip
import os
import subprocess
import sys

import pytest

from simlib.document import Document
from simlib.errors import SimlibError
from simlib.identity import content_id
from simlib.readers.options import ReadOptions
from simlib.readers.paths import read
from tests.readers.reading import documents, items, refusal, saved, split, texts
from tests.samples import EN, ZH


def python(code, stdin=b""):
    program = f"import sys; from simlib.readers.paths import *; {code}"
    return subprocess.run([sys.executable, "-c", program], input=stdin, capture_output=True, check=True).stdout.decode()


def test_a_file_is_known_by_its_absolute_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path / "A.TXT", EN)
    assert items("./A.TXT") == [Document(str(path), EN, "files", file="./A.TXT", is_file=True)]
    assert documents(path, collection="essays")[0].collection == "essays"


def test_a_wrong_path_is_refused_at_the_call(tmp_path):
    with pytest.raises(SimlibError, match="absent does not exist"):
        read([saved(tmp_path / "a.txt", EN), tmp_path / "absent"])


@pytest.mark.parametrize("option", ["encoding", "input_format", "date_order"])
def test_a_wrong_option_is_refused_at_the_call(option):
    with pytest.raises(SimlibError, match=option.replace("_", "-")):
        read([], ReadOptions(**{option: "hex"}))


def test_a_folder_is_read_in_order_without_its_clutter(tmp_path):
    for name in ("c.md", "b/z.txt", "a.txt", ".hidden.txt", ".git/x.txt", "~$a.docx", "a.PNG", "a.css", "_SUCCESS"):
        saved(tmp_path / name, name)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.txt")
    found, [warning] = split(tmp_path)
    assert [document.text for document in found] == ["a.txt", "b/z.txt", "c.md"]
    assert (warning.file, warning.unread, "like 1 more" in warning.cause) == (str(tmp_path / "a.PNG"), False, True)


def test_documents_in_a_folder_that_cannot_be_read_are_reported(tmp_path):
    paths = [saved(tmp_path / name, EN) for name in ("a.doc", "b.json", "c.xlsx", "essay")]
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    assert [problem.id for problem in split(tmp_path)[1]] == [*map(str, paths), str(tmp_path / "gone.txt")]


def test_a_file_of_another_type_is_reported_unless_its_format_is_named(tmp_path):
    path = saved(tmp_path / "a.png", EN)
    assert "--input-format" in refusal(path).cause
    assert texts(path, input_format="txt") == [EN]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_undecodable_names_become_valid_and_stay_distinct(tmp_path):
    for name in (b"\xb5.txt", b"\xb6.txt"):
        saved(tmp_path / os.fsdecode(name), EN)
    assert len({(document.id + document.file).encode() for document in documents(tmp_path)}) == 2


def test_a_page_gives_its_metadata(tmp_path):
    head = '<title>Bread</title><link rel="canonical" href="https://example.org/bread">'
    head += '<meta property="article:published_time" content="2021-03-04">'
    (page,) = documents(saved(tmp_path / "a.htm", f"<html><head>{head}</head><body><p>{EN}</p></body></html>"))
    assert (page.text, page.title, page.url, page.published) == (EN, "Bread", "https://example.org/bread", "2021-03-04")


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        (b'\n{"id": 1, "text": "a"}\n{"id": 2, "text": "b"}', [1, 2]),
        (gzip.compress(b'{"id": 1, "text": "a"}', mtime=0), [1]),
        (b"{braces} in prose\n", [content_id("{braces} in prose\n")]),
        (ZH.encode("gbk"), [content_id(ZH)]),
    ],
)
def test_standard_input_is_rows_or_one_text(content, ids):
    printed = python("print([(d.id, d.collection, d.file) for d in read(['-'])])", content)
    assert printed.strip() == str([(each, "default", "-") for each in ids])


def test_progress_is_told_now_and_then_and_reaches_the_total(tmp_path):
    path = saved(tmp_path / "a.jsonl", f'{{"text": "{EN}"}}\n' * 20_000)
    calls = []
    list(read([path], progress=lambda *call: calls.append(call)))
    assert 2 < len(calls) < 10
    assert calls[-1] == ("Reading", path.stat().st_size, path.stat().st_size)


def test_plain_input_loads_no_heavy_library(tmp_path):
    saved(tmp_path / "a.txt", ZH)
    saved(tmp_path / "b.jsonl", f'{{"text": "{ZH}", "published": "2021-03-04"}}')
    loaded = python(f"list(read([{str(tmp_path)!r}])); print(*sys.modules)").split()
    assert not {"chardet", "lxml", "pyarrow", "trafilatura", "pypdfium2", "dateutil"} & set(loaded)
